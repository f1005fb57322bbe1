package sequencefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hfmt/hfmt/internal/crc"
	"github.com/hfmt/hfmt/record"
)

// Open opens a local SequenceFile, or a MapFile's directory, to be read in order.
// As in Hadoop, the bytes are checked against a .crc sidecar if there is one.
func Open(path string) (*Reader, error) {
	f, err := OpenFile(path, nil)
	if err != nil {
		return nil, err
	}
	r := f.Split(0, f.size)
	r.closer = f
	return r, nil
}

// OpenFile is [Open] with options, for reading by splits. Close the File afterwards.
func OpenFile(path string, opts *ReaderOptions) (*File, error) {
	if isMapFile(path) {
		path = filepath.Join(path, MapDataName)
	}
	stored, err := crc.Open(path)
	if err != nil {
		return nil, err
	}
	var named ReaderOptions
	if opts != nil {
		named = *opts
	}
	named.Path = path
	f, err := NewFile(stored, stored.Size(), &named)
	if err != nil {
		return nil, errors.Join(err, stored.Close())
	}
	f.closer = stored
	return f, nil
}

func isMapFile(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, MapDataName))
	return err == nil && info.Mode().IsRegular()
}

// OpenMap opens a local MapFile, or a job's output directory of them.
func OpenMap(dir string) (*Map, error) {
	parts, err := mapParts(dir)
	m := new(Map)
	for ; err == nil && len(parts) > 0; parts = parts[1:] {
		err = m.openPart(parts[0])
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func mapParts(dir string) (parts []string, err error) {
	if isMapFile(dir) {
		return []string{dir}, nil
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, "_") && !strings.HasPrefix(name, ".") {
			parts = append(parts, filepath.Join(dir, name))
		}
	}
	if err == nil && len(parts) == 0 {
		err = record.Errorf(fs.ErrNotExist, "%s holds no MapFile", dir)
	}
	return parts, err
}

func (m *Map) openPart(dir string) error {
	data, err := OpenFile(filepath.Join(dir, MapDataName), nil)
	if err != nil {
		return err
	}
	m.closers = append(m.closers, data)
	if len(m.parts) > 0 && (data.header.KeyClass != m.Header().KeyClass || data.header.ValueClass != m.Header().ValueClass) {
		return record.Errorf(record.ErrUnsupported, "%s has other classes than the parts before it", dir)
	}
	index, err := OpenFile(filepath.Join(dir, MapIndexName), nil)
	if err == nil {
		m.closers = append(m.closers, index)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	m.parts = append(m.parts, NewMap(data, index, nil).parts...)
	return nil
}
