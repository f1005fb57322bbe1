package sequencefile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/hfmt/hfmt/internal/crc"
	"github.com/hfmt/hfmt/record"
)

// Create starts a local SequenceFile, in place of any file at path, with the
// classes that K and V stand for: Text for a string, IntWritable for an int32, and
// so on. For other classes, use [NewWriter] and [NewPairWriter].
func Create[K, V any](path string, opts *WriterOptions) (*PairWriter[K, V], error) {
	keyClass, valueClass, err := classNames[K, V]()
	if err != nil {
		return nil, err
	}
	w, err := NewWriter(nil, keyClass, valueClass, opts)
	if err != nil {
		return nil, err
	}
	return attach[K, V](w, func() error { return w.open(path, os.O_CREATE|os.O_TRUNC) })
}

// CreateMap is [Create] for a MapFile, whose keys must come in order.
func CreateMap[K, V any](dir string, opts *MapOptions) (*PairWriter[K, V], error) {
	keyClass, valueClass, err := classNames[K, V]()
	if err != nil {
		return nil, err
	}
	m, err := NewMapWriter(nil, nil, keyClass, valueClass, opts)
	if err != nil {
		return nil, err
	}
	return attach[K, V](m, func() error {
		if err := os.MkdirAll(dir, fs.ModePerm); err != nil {
			return err
		}
		if err := m.data.open(filepath.Join(dir, MapDataName), os.O_CREATE|os.O_TRUNC); err != nil {
			return err
		}
		if err := m.index.open(filepath.Join(dir, MapIndexName), os.O_CREATE|os.O_TRUNC); err != nil {
			return errors.Join(err, m.data.Close())
		}
		return removeIfThere(filepath.Join(dir, "bloom")) // an old filter would hide the new keys
	})
}

// Append continues a local SequenceFile as [File.Append] does, converting values
// to the file's own classes. It creates a file that is missing, as [Create] does.
func Append[K, V any](path string, opts *WriterOptions) (*PairWriter[K, V], error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return Create[K, V](path, opts)
	}
	f, err := OpenFile(path, nil)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // it is only read
	w, err := f.Append(nil, opts)
	if err != nil {
		return nil, err
	}
	p, err := attach[K, V](w, func() error { return w.open(path, os.O_APPEND) })
	if err == nil {
		if err = p.learnMapIDs(f); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	return p, err
}

// learnMapIDs reads a file of MapWritables, since Hadoop needs their class ids to agree throughout.
func (p *PairWriter[K, V]) learnMapIDs(f *File) (err error) {
	var b record.Batch
	for r := f.Split(0, f.size); p.ids != nil && err == nil; {
		if err = r.ReadBatch(&b); err == nil {
			_, err = p.ids.Reconcile(&b)
		}
	}
	if is(err, io.EOF) {
		return nil
	}
	return err
}

// attach touches the disk only once nothing else can be refused.
func attach[K, V any](w RecordWriter, open func() error) (*PairWriter[K, V], error) {
	p, err := NewPairWriter[K, V](w)
	if err == nil {
		err = open()
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// open gives w its file, and removes that file's sidecar: Hadoop would take the new bytes for damage.
func (w *Writer) open(path string, flag int) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flag, 0o666)
	if err != nil {
		return err
	}
	if err := removeIfThere(crc.Sidecar(path)); err != nil {
		return cmp.Or(err, file.Close())
	}
	w.out.w, w.closer = file, file
	return nil
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENAMETOOLONG) {
		return err
	}
	return nil
}
