//go:build !linux && !darwin

package storage

import (
	"errors"
	"os"
)

const syncsAll = false

func syncFileSystem(*os.File) error     { return errors.ErrUnsupported }
func renameNoReplace(_, _ string) error { return errors.ErrUnsupported }
func renameExchange(_, _ string) error  { return errors.ErrUnsupported }
