package storage

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const openDirectory = 0

// lockFile relies on Windows not removing a file that a process has open.
func lockFile(path string) (release func(), err error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errHeld
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, errHeld
	} else if err != nil {
		return nil, err
	}
	return func() { _ = f.Close() }, nil
}

func isRunning(pid int) bool {
	p, err := os.FindProcess(pid)
	if err == nil {
		_ = p.Release()
	}
	return !errors.Is(err, windows.ERROR_INVALID_PARAMETER)
}

func keepOwner(string, fs.FileInfo) bool { return true }
func haveOneOwner(_, _ fs.FileInfo) bool { return true }
func syncFile(f *os.File) error          { return f.Sync() }
func syncDir(string, bool) error         { return nil }
