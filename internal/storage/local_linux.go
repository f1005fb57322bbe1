package storage

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncsAll says that one call can put many files on the disk.
const syncsAll = true

func syncFileSystem(f *os.File) error { return unix.Syncfs(int(f.Fd())) }

func renameNoReplace(from, to string) error { return renameWith(from, to, unix.RENAME_NOREPLACE) }
func renameExchange(a, b string) error      { return renameWith(a, b, unix.RENAME_EXCHANGE) }

func renameWith(from, to string, flags uint) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, flags)
	if isUnsupported(err) {
		return errors.ErrUnsupported
	}
	return err
}
