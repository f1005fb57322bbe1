//go:build unix

package storage

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const openDirectory = unix.O_DIRECTORY

// lockFile takes a lock that the kernel drops when the process ends.
func lockFile(path string) (release func(), err error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	release = func() { _ = f.Close() }
	switch err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); {
	case errors.Is(err, unix.EWOULDBLOCK), err == nil && !exists(path):
		release()
		return nil, errHeld
	case err != nil:
		release()
		return nil, errors.ErrUnsupported
	}
	return release, nil
}

func isRunning(pid int) bool { return !errors.Is(unix.Kill(pid, 0), unix.ESRCH) }

// keepOwner gives path the owner of another file if it may, and reports whether it has its group.
func keepOwner(path string, like fs.FileInfo) bool {
	old, ok := like.Sys().(*syscall.Stat_t)
	return !ok || os.Chown(path, int(old.Uid), int(old.Gid)) == nil || os.Chown(path, -1, int(old.Gid)) == nil
}

func haveOneOwner(a, b fs.FileInfo) bool {
	first, firstKnown := a.Sys().(*syscall.Stat_t)
	second, secondKnown := b.Sys().(*syscall.Stat_t)
	return firstKnown && secondKnown && first.Uid == second.Uid && first.Gid == second.Gid
}

// syncFile is a plain fsync. On macOS, File.Sync would also empty the drive's cache, which syncDir does once.
func syncFile(f *os.File) error {
	for {
		if err := unix.Fsync(int(f.Fd())); !errors.Is(err, unix.EINTR) {
			return unlessUnsupported(err)
		}
	}
}

func syncDir(dir string, all bool) error {
	f, err := os.Open(dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil // a drop box: it can be written, but not opened
	} else if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if all && syncsAll {
		return syncFileSystem(f)
	}
	return unlessUnsupported(f.Sync())
}

func unlessUnsupported(err error) error {
	if isUnsupported(err) {
		return nil
	}
	return err
}

func isUnsupported(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}
