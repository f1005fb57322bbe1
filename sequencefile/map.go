package sequencefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"
	"sort"
	"sync"

	"github.com/hfmt/hfmt/record"
)

// Map looks up keys in a MapFile, or in the parts of a job's output. Many goroutines may use it at once.
type Map struct {
	parts   []*mapPart
	closers []io.Closer
}

type mapPart struct {
	data *File
	// index is read when it is first needed.
	index func() (*mapIndex, error)
}

type mapIndex struct {
	compare func(a, b []byte) int
	keys    []byte
	entries []indexEntry
	// ordered says that the entries bear compare out. If not, the data may be in
	// an order of its writer's own, and has to be scanned.
	ordered bool
}

type indexEntry struct {
	keyStart, keyEnd int
	offset           int64
}

// NewMap joins a MapFile's data and its index. compare is as in [MapOptions].
// Without an index, or if the keys are in an unknown order, a lookup scans all the data.
func NewMap(data, index *File, compare func(a, b []byte) int) *Map {
	if compare == nil {
		compare = keyOrder(data.header.KeyClass)
	}
	load := sync.OnceValues(func() (*mapIndex, error) { return readIndex(index, compare) })
	return &Map{parts: []*mapPart{{data, load}}}
}

func readIndex(f *File, compare func(a, b []byte) int) (*mapIndex, error) {
	index := &mapIndex{compare: compare}
	if f == nil || compare == nil {
		return index, nil
	}
	for rec, err := range f.Split(0, f.size).All() {
		if err == nil && len(rec.Value) != 8 {
			err = record.Locate(f.opts.Path, rec.Offset, record.Errorf(record.ErrCorrupt, "not a MapFile's index: its values are not offsets"))
		}
		if err != nil {
			return nil, err
		}
		start := len(index.keys)
		index.keys = append(index.keys, rec.Key...)
		index.entries = append(index.entries, indexEntry{start, len(index.keys), int64(binary.BigEndian.Uint64(rec.Value))})
	}
	order := func(a, b indexEntry) int { return compare(index.key(a), index.key(b)) }
	last := len(index.entries) - 1
	index.ordered = last > 0 && order(index.entries[0], index.entries[last]) < 0 && slices.IsSortedFunc(index.entries, order)
	return index, nil
}

func (x *mapIndex) key(e indexEntry) []byte { return x.keys[e.keyStart:e.keyEnd] }

// Header returns the header of the data, or of the first part's.
func (m *Map) Header() Header { return m.parts[0].data.header }

// Lookup ranges over every record that has the serialized key, borrowed as in
// [Reader.Next]. It searches all parts, since only their writer knows how it
// placed the keys. A failure is the last pair.
func (m *Map) Lookup(key []byte) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for _, part := range m.parts {
			more, err := part.lookup(key, func(rec Record) bool { return yield(rec, nil) })
			if err != nil {
				yield(Record{}, err)
			}
			if !more {
				return
			}
		}
	}
}

func (p *mapPart) lookup(key []byte, yield func(Record) bool) (more bool, err error) {
	index, err := p.index()
	if err != nil {
		return false, err
	}
	r := p.data.Split(0, p.data.size)
	defer r.stop(io.EOF)
	if index.ordered {
		r.in.ahead = 0
		// Equal keys may come before an entry for them, so start at the last entry that is less.
		i := sort.Search(len(index.entries), func(i int) bool { return index.compare(index.key(index.entries[i]), key) >= 0 })
		if i > 0 {
			_ = r.SeekRecord(index.entries[i-1].offset) // the error sticks
		}
	}
	compare := index.compare
	if compare == nil {
		compare = bytes.Compare
	}
	for rec, err := range r.All() {
		if err != nil {
			return false, err
		}
		switch order := compare(rec.Key, key); {
		case order == 0 && !yield(rec):
			return false, nil
		case order > 0 && index.ordered:
			return true, nil
		}
	}
	return true, nil
}

// Close closes the files that [OpenMap] opened.
func (m *Map) Close() (err error) {
	for _, closer := range m.closers {
		err = errors.Join(err, closer.Close())
	}
	m.closers = nil
	return err
}
