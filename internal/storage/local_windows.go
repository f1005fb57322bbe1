package storage

import (
	"errors"
	"io/fs"
	"os"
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

func keepOwner(string, fs.FileInfo) bool { return true }
func syncFile(f *os.File) error          { return f.Sync() }
func syncDir(string, bool) error         { return nil }
