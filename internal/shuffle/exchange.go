package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"iter"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/partition"
	"github.com/hfmt/hfmt/record"
)

// Entry is a record, or a group's partial result, on its way between the two sides of a shuffle.
type Entry struct {
	Receiver int
	// Key compares as the result is ordered.
	Key []byte
	// Stored is all that [Receive] needs.
	Stored []byte
}

// Routing says where a sender's entries go. Those of an Op that is Placed go to their parts.
type Routing struct {
	// Bounds are the least keys of the receivers after the first, in order.
	Bounds [][]byte
	// As is the type to hash numbers as, from [partition.Rule.Settle].
	As partition.Numbers
}

// Sent is what senders have seen of their records.
type Sent struct {
	Any     bool
	Schema  *record.Schema // that they all declared
	Numbers partition.Numbers
}

// Add adds what another sender saw.
func (s *Sent) Add(other Sent) {
	all := declaration{any: s.Any, schema: s.Schema}
	if all.add(declaration{any: other.Any, schema: other.Schema}); !all.any {
		all.schema = other.Schema
	}
	*s = Sent{all.any, all.schema, s.Numbers | other.Numbers}
}

// Send is the first side of one of [Op.Exchanges] that several processes share: it combines and
// sorts src, and gives each entry to send, which must not keep its memory. sender
// numbers the processes in the order of their sources.
func Send(ctx context.Context, src *engine.Source, sender int, op Op, route Routing, opts Options, send func(Entry) error) (Sent, error) {
	r := newResult(op, opts)
	defer r.Close() //nolint:errcheck // its files are only read
	r.as = route.As
	if err := r.collect(ctx, src, appendOrdered(nil, sender)); err != nil {
		return Sent{}, err
	}
	if err := r.store.narrow(ctx); err != nil {
		return Sent{}, err
	}
	if op.Placed() {
		route.Bounds = op.partBounds()
	}
	m, receiver := r.store.read(nil, endOfKeys()), 0
	for e := m.next(); e != nil; e = m.next() {
		key := groupOf(e.key)
		for receiver < len(route.Bounds) && bytes.Compare(key, route.Bounds[receiver]) >= 0 {
			receiver++
		}
		if err := send(Entry{receiver, key, e.stored}); err != nil {
			return Sent{}, err
		}
	}
	return Sent{r.input.any, r.input.schema, r.numbers}, m.err
}

// partBounds returns the least key of each part after the first.
func (op *Op) partBounds() (bounds [][]byte) {
	for part := 1; part < op.Partitions; part++ {
		bounds = append(bounds, appendOrdered(nil, part))
	}
	return bounds
}

// Receive is the second side: it takes runs of what [Send] stored, in any order, and gives a result of one part.
func Receive(ctx context.Context, blocks iter.Seq2[[]byte, error], sent Sent, op Op, opts Options) (_ *Result, err error) {
	op.Partitions = 1
	r := newResult(op, opts)
	defer r.closeOnError(&err)
	r.input.schema = sent.Schema
	sorter := r.store.newSorter(ctx, r.store.share*int64(r.store.Jobs))
	for block, err := range blocks {
		for e := (entry{}); err == nil && len(block) > 0; block = block[len(e.stored):] {
			if !e.startsWhole(block) {
				return nil, record.Errorf(record.ErrCorrupt, "shuffled data is damaged")
			}
			err = sorter.addEntry(e.payload, e.key)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(sorter.finish(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	return r, r.open(ctx)
}

// startsWhole parses data, and reports whether it starts with a whole entry.
func (e *entry) startsWhole(data []byte) bool {
	return e.parse(data) == 0 && len(e.key) > 0 && int(e.key[len(e.key)-1]) < len(e.key)
}
