package pickle

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// Reader reads the elements of a pickle file, or of a directory of them, in order. Errors stick.
type Reader struct {
	opts  sequencefile.ReaderOptions
	file  *sequencefile.Reader // nil between files
	split record.Reader        // of file's batches
	owned *os.File
	paths []string // of the files to come

	batch record.Batch
	next  int   // in the batch
	count int64 // of the file's elements before the batch
	err   error // follows the batch
	pair  record.Tree
}

// NewReader reads the header of the pickle file in a stream. opts may be nil.
func NewReader(r io.Reader, opts *sequencefile.ReaderOptions) (*Reader, error) {
	reader := &Reader{opts: *cmp.Or(opts, &sequencefile.ReaderOptions{})}
	if err := reader.start(r); err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	return reader, nil
}

// Open opens a local pickle file, or the directory of parts that saveAsPickleFile wrote. opts may be nil.
func Open(path string, opts *sequencefile.ReaderOptions) (*Reader, error) {
	r := &Reader{opts: *cmp.Or(opts, &sequencefile.ReaderOptions{})}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		r.paths = []string{path}
		return r, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, "_") && !strings.HasPrefix(name, ".") {
			r.paths = append(r.paths, filepath.Join(path, name))
		}
	}
	return r, nil
}

func (r *Reader) start(stream io.Reader) (err error) {
	if r.file, err = sequencefile.NewReader(stream, &r.opts); err != nil {
		return err
	}
	r.split, r.count = Batches(r.file, Encoding{Limits: r.opts.Limits}), 0
	return record.Locate(r.opts.Path, 0, CheckHeader(r.file.Header()))
}

// fill replaces the batch with the next, which may be empty, and returns the error that follows it.
func (r *Reader) fill() (err error) {
	r.count, r.next = r.count+int64(r.batch.Rows.Len()), 0
	r.batch.Reset()
	if r.file == nil {
		if len(r.paths) == 0 {
			return io.EOF
		}
		r.opts.Path, r.paths = r.paths[0], r.paths[1:]
		if r.owned, err = os.Open(r.opts.Path); err != nil {
			return err
		}
		return r.start(r.owned)
	}
	if err = r.split.ReadBatch(&r.batch); err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return r.closeFile()
	} else if err != nil {
		return r.locate(err)
	}
	return r.locate(r.batch.Decode())
}

// locate makes the record's number in err count from the start of the file.
func (r *Reader) locate(err error) error {
	if located, ok := errors.AsType[*record.Error](err); ok && located.Record > 0 {
		located.Record += r.count
	}
	return err
}

// Next returns the next element, or io.EOF at a clean end. A pair is a tuple
// of two. The value is borrowed until the next call.
func (r *Reader) Next() (record.Value, error) {
	for r.next == r.batch.Rows.Len() {
		if r.err != nil {
			return record.Value{}, r.err
		}
		r.err = r.fill()
	}
	rec := r.batch.Rows.At(r.next)
	if r.next++; !rec.IsPair() {
		return rec.Value, nil
	}
	r.pair.Reset(r.batch.Data)
	tuple := r.pair.Begin(record.List, record.Tuple)
	r.pair.Add(rec.Key)
	r.pair.Add(rec.Value)
	return r.pair.Value(r.pair.End(tuple, 2)), nil
}

// Elements ranges over r's remaining elements as values of type T, which are
// made as by [Unmarshal] and are the caller's to keep. A failure is the last pair.
func Elements[T any](r *Reader) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var element, zero T
		get, err := getterOf[T]()
		for err == nil {
			var v record.Value
			if v, err = r.Next(); err != nil {
				break
			}
			if err = get(v, &element); err != nil {
				err = r.locate(r.batch.Fail(r.next-1, err))
			} else if !yield(element, nil) {
				return
			}
		}
		if err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			yield(zero, err)
		}
	}
}

func (r *Reader) closeFile() (err error) {
	if r.file != nil {
		err = r.file.Close()
	}
	if r.owned != nil {
		err = cmp.Or(err, r.owned.Close())
	}
	r.file, r.owned = nil, nil
	return err
}

// Close ends the reading, and closes the file if [Open] opened it.
func (r *Reader) Close() error {
	r.next, r.err = r.batch.Rows.Len(), fs.ErrClosed
	return r.closeFile()
}
