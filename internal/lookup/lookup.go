// Package lookup finds the records of one key in MapFiles, wherever they are stored.
package lookup

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

// Search looks for a key as a user types it.
type Search struct {
	Store   *storage.Store
	Options *format.ReadOptions
	Key     string

	found atomic.Bool
}

// Found reports whether a run of the source has given a record.
func (s *Search) Found() bool { return s.found.Load() }

// Source returns the key's records. Every part is searched, since only its writer knows how the keys were placed.
func (s *Search) Source(parts []storage.File, schema *record.Schema) *engine.Source {
	partition := func(yield func(engine.Piece) bool) {
		for _, data := range parts {
			open := func(ctx context.Context) (record.Reader, error) {
				r := &reader{search: s, path: data.Path}
				if err := r.open(ctx, data); err != nil {
					return nil, errors.Join(record.Locate(data.Path, record.NoOffset, err), r.Close())
				}
				return r, nil
			}
			if !yield(engine.Piece{Open: open}) {
				return
			}
		}
	}
	return &engine.Source{Partitions: []engine.Partition{partition}, Schema: schema}
}

// reader gives the records that one part has for the key.
type reader struct {
	search   *Search
	path     string
	encoding *writable.Encoding
	schema   *record.Schema
	next     func() (sequencefile.Record, error, bool)
	stop     func()
	files    []io.Closer
	err      error
}

func (r *reader) open(ctx context.Context, stored storage.File) error {
	data, err := r.openFile(ctx, stored)
	if err != nil {
		return err
	}
	index, err := r.openIndex(ctx, stored)
	if err != nil {
		return err
	}
	if r.encoding, err = r.search.Options.Writables(data.Header()); err != nil {
		return err
	}
	keys, err := serialize(r.search.Key, r.encoding.Key)
	if err == nil {
		r.schema = r.encoding.Schema()
		r.next, r.stop = iter.Pull2(firstFound(sequencefile.NewMap(data, index, nil), keys))
	}
	return err
}

func (r *reader) openFile(ctx context.Context, f storage.File) (*sequencefile.File, error) {
	if f.Size == storage.PipeSize {
		return nil, record.Errorf(record.ErrUsage, "a pipe has no index; filter it with cat --where")
	}
	at, err := r.search.Store.Open(ctx, f)
	if err != nil {
		return nil, err
	}
	r.files = append(r.files, at)
	return sequencefile.NewFile(at, f.Size, &sequencefile.ReaderOptions{Path: f.Path, Limits: r.search.Options.Limits})
}

// IsData reports whether a file has the name of a MapFile's data.
func IsData(name string) bool { return path.Base(filepath.ToSlash(name)) == sequencefile.MapDataName }

// openIndex returns nil if the data has none.
func (r *reader) openIndex(ctx context.Context, data storage.File) (*sequencefile.File, error) {
	if !IsData(data.Path) {
		return nil, nil
	}
	dir := strings.TrimSuffix(data.Path, sequencefile.MapDataName)
	listed, err := r.search.Store.List(ctx, dir+sequencefile.MapIndexName, storage.ListOptions{})
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(listed) != 1 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return r.openFile(ctx, listed[0])
}

// firstFound gives the records of the first of keys that has any.
func firstFound(m *sequencefile.Map, keys [][]byte) iter.Seq2[sequencefile.Record, error] {
	return func(yield func(sequencefile.Record, error) bool) {
		for found := false; !found && len(keys) > 0; keys = keys[1:] {
			for rec, err := range m.Lookup(keys[0]) {
				if found = true; !yield(rec, err) {
					return
				}
			}
		}
	}
}

func (r *reader) ReadBatch(b *record.Batch) error {
	b.Reset()
	b.Encoding, b.Schema, b.Format, b.Path = r.encoding, r.schema, format.MapFile.Name, r.path
	for r.err == nil && len(b.Data)+len(b.Values) < record.BatchSize {
		rec, err, more := r.next()
		if r.err = err; !more {
			r.err = io.EOF
		} else if err == nil {
			b.Keys, b.Values = append(b.Keys, add(b, rec.Key)), append(b.Values, add(b, rec.Value))
		}
	}
	if len(b.Values) == 0 {
		return r.err
	}
	r.search.found.Store(true)
	return nil
}

func add(b *record.Batch, stored []byte) record.Span {
	start := len(b.Data)
	b.Data = append(b.Data, stored...)
	return record.Span{Start: uint32(start), End: uint32(len(b.Data))}
}

func (r *reader) Close() (err error) {
	if r.stop != nil {
		r.stop()
	}
	for _, f := range r.files {
		err = errors.Join(err, f.Close())
	}
	return err
}
