package shuffle

import (
	"cmp"
	"context"
	"iter"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// Entry is a record, or a group's partial result, on its way between the two sides of a shuffle.
type Entry struct {
	// Key compares as the result is ordered. Entries with equal keys must reach the same receiver.
	Key []byte
	// Stored is all that [Receive] needs.
	Stored []byte
}

// Send is the first side of a shuffle that several processes share: it combines
// and sorts src, and gives each entry to send, which must not keep its memory.
// sender numbers the processes in the order of their sources. Parts are left to the caller.
// It returns the types that all of src declared, for Receive.
func Send(ctx context.Context, src *engine.Source, sender int, op Op, opts Options, send func(Entry) error) (*record.Schema, error) {
	op.Partitions = 1
	r := newResult(op, opts)
	defer r.Close() //nolint:errcheck // its files are only read
	if err := r.collect(ctx, src, appendOrdered(nil, sender)); err != nil {
		return nil, err
	}
	if err := r.store.narrow(ctx); err != nil {
		return nil, err
	}
	m := r.store.read(nil, endOfKeys())
	for e := m.next(); e != nil; e = m.next() {
		if err := send(Entry{groupOf(e.key), e.stored}); err != nil {
			return nil, err
		}
	}
	return r.input.schema, m.err
}

// Receive is the second side: it takes what [Send] stored, in any order, and gives a result of one part.
func Receive(ctx context.Context, stored iter.Seq2[[]byte, error], schema *record.Schema, op Op, opts Options) (_ *Result, err error) {
	op.Partitions = 1
	r := newResult(op, opts)
	defer r.closeOnError(&err)
	r.input.schema = schema
	sorter := r.store.newSorter(ctx, r.store.share*int64(r.store.Jobs))
	for data, err := range stored {
		var e entry
		if err == nil && !e.isWhole(data) {
			err = record.Errorf(record.ErrCorrupt, "shuffled data is damaged")
		}
		if err != nil {
			return nil, err
		}
		if err := sorter.addEntry(e.payload, e.key); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(sorter.finish(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	return r, r.open(ctx)
}

// isWhole parses data, and reports whether it is exactly one entry.
func (e *entry) isWhole(data []byte) bool {
	return e.parse(data) == 0 && len(e.stored) == len(data) && len(e.key) > 0 && int(e.key[len(e.key)-1]) < len(e.key)
}
