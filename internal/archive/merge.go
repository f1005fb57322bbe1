package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hfmt/hfmt/internal/crc"
	"github.com/hfmt/hfmt/record"
)

// merge moves the files in a staged directory up into root, which no link can lead it out of.
type merge struct {
	root      *os.Root
	staged    string
	overwrite bool

	moves []string
	stale []string // the sidecars of files that are replaced
}

func (m *merge) run() error {
	if err := m.plan("."); err != nil {
		return err
	}
	for _, name := range m.stale {
		if err := m.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range m.moves {
		if err := m.root.Rename(filepath.Join(m.staged, name), name); err != nil {
			return err
		}
	}
	return nil
}

// plan lists the moves for the entries of dir, which exists on both sides.
func (m *merge) plan(dir string) error {
	entries, err := fs.ReadDir(m.root.FS(), filepath.ToSlash(filepath.Join(m.staged, dir)))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		old, err := m.root.Lstat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			m.moves, err = append(m.moves, name), nil
		case err == nil && entry.IsDir() && old.IsDir():
			err = m.plan(name)
		case err == nil:
			err = m.planReplace(name, entry, old)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *merge) planReplace(name string, entry fs.DirEntry, old fs.FileInfo) (err error) {
	switch {
	case old.Mode()&fs.ModeSymlink != 0:
		err = errors.New("a symbolic link is in the way, and could lead outside the directory; remove it, or unpack elsewhere")
	case entry.IsDir() || !old.Mode().IsRegular():
		err = errors.New("something of another kind is in the way; remove it, or unpack elsewhere")
	case !m.overwrite:
		err = record.Errorf(fs.ErrExist, "already exists: pass --overwrite to replace it")
	default:
		m.moves, m.stale = append(m.moves, name), append(m.stale, crc.Sidecar(name))
		return m.root.Chmod(filepath.Join(m.staged, name), old.Mode().Perm()) // what was private stays so
	}
	return fmt.Errorf("%s: %w", filepath.Join(m.root.Name(), name), err)
}
