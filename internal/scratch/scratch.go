// Package scratch makes private temporary files that do not outlive the process.
package scratch

import (
	"errors"
	"os"
)

// File is a temporary file that goes away when it is closed. Where the system
// lets an open file be removed, it has no name, so not even kill -9 leaves it behind.
type File struct {
	*os.File
	named bool
}

// Create makes a file in dir or, if dir is empty, in the system's place for them.
func Create(dir string) (*File, error) {
	f, err := os.CreateTemp(dir, "hfmt-")
	if err != nil {
		return nil, err
	}
	return &File{File: f, named: os.Remove(f.Name()) != nil}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	err := f.File.Close()
	if f.named {
		err = errors.Join(err, os.Remove(f.Name()))
	}
	return err
}
