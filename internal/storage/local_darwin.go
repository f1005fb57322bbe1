package storage

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const syncsAll = false

func syncFileSystem(*os.File) error { return errors.ErrUnsupported }

func renameNoReplace(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
func renameExchange(a, b string) error      { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }
