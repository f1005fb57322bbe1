package shuffle

import (
	"cmp"
	"context"
	"reflect"

	"golang.org/x/sync/errgroup"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/partition"
	"github.com/hfmt/hfmt/internal/short"
	"github.com/hfmt/hfmt/record"
)

// collect reads src into the store. sender comes first in each record's place.
func (r *Result) collect(ctx context.Context, src *engine.Source, sender []byte) error {
	share := max(r.store.share-r.store.held()/int64(r.store.Jobs), r.store.share/4)
	var workers []*collector
	err := engine.Run(ctx, src, engine.Task{Jobs: r.store.Jobs, NewConsumer: func() engine.Consumer {
		c := r.newCollector(ctx, share)
		if c.sender = sender; src.Uniform {
			c.usual = src.Schema
		}
		workers = append(workers, c)
		return engine.ProcessFunc(c.process)
	}})
	if err != nil {
		return err
	}
	var finishing errgroup.Group
	for _, c := range workers {
		r.input.add(c.input)
		r.numbers |= c.seen
		finishing.Go(c.finish)
	}
	if !r.input.any {
		r.input.schema = src.Schema
	}
	return finishing.Wait()
}

// collector is one worker's side of reading a source.
type collector struct {
	placer
	sorter *sorter
	order  KeyFunc
	table  *table // nil unless records are grouped

	sender, batchPlace []byte
	usual              *record.Schema // of a batch that has none
	input              declaration
}

func (r *Result) newCollector(ctx context.Context, share int64) *collector {
	c := &collector{placer: newPlacer(&r.op, r.as)}
	if r.op.Group != 0 {
		share /= 2
		c.table = newTable(&r.op, int(min(share, mostBuffered)))
	} else if r.op.Order != nil {
		c.order = r.op.Order()
	}
	c.sorter, c.batchPlace = r.store.newSorter(ctx, share), make([]byte, 0, short.Size)
	return c
}

func (c *collector) process(b *record.Batch, at engine.Position) error {
	decodeErr := b.Decode()
	if b.Rows.Len() == 0 {
		return decodeErr
	}
	c.input.add(declaration{true, cmp.Or(b.Schema, c.usual), b.Format})
	c.batchPlace = appendBatchPlace(append(c.batchPlace[:0], c.sender...), at)
	if c.table == nil {
		return cmp.Or(c.addAll(b), decodeErr)
	}
	err := c.table.addAll(b, c.batchPlace)
	if err == nil && c.table.full() {
		err = c.table.flush(c.sorter)
	}
	return cmp.Or(err, decodeErr)
}

func (c *collector) addAll(b *record.Batch) (err error) {
	placed := c.op.Placed()
	for i := range b.Rows.Len() {
		rec, key := b.Rows.At(i), c.sorter.beginKey()
		if placed {
			key, err = c.appendPart(key, rec)
		}
		if start := len(key); c.order != nil && err == nil {
			if key, err = c.order(key, rec); c.op.Descending && err == nil {
				record.InvertKey(key[start:])
			}
		}
		if err != nil {
			return b.Fail(i, err)
		}
		dst, start := c.sorter.beginPayload(appendPlace(key, c.batchPlace, i))
		if err := c.sorter.endEntry(record.AppendPackedRecord(dst, rec), start); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) finish() error {
	if c.table != nil {
		if err := c.table.flush(c.sorter); err != nil {
			return err
		}
	}
	return c.sorter.finish()
}

// placer chooses parts, and notes the types of the keys.
type placer struct {
	op       *Op
	place    PlaceFunc
	as, seen partition.Numbers
}

func newPlacer(op *Op, as partition.Numbers) placer {
	p := placer{op: op, as: as}
	if op.Place != nil {
		p.place = op.Place()
	}
	return p
}

func (p *placer) appendPart(dst []byte, rec record.Record) (_ []byte, err error) {
	key, part, parts := rec.Key, 0, p.op.Partitions
	if !rec.IsPair() {
		key = rec.Value
	}
	if p.place == nil {
		p.seen |= partition.NumbersOf(key)
		part, err = p.op.Hash.Place(key, p.as, parts)
	} else if part, err = p.place(key, parts); err == nil && (part < 0 || part >= parts) {
		err = record.Errorf(record.ErrUsage, "the partitioner chose part %d, but the parts are 0 to %d", part, parts-1)
	}
	return appendOrdered(dst, part), err
}

// settle places every record again if the keys turned out to be numbers of
// several types, which are written, and so must be hashed, as one.
func (r *Result) settle(ctx context.Context) error {
	as := r.op.Hash.Settle(r.numbers)
	if as == 0 {
		return nil
	}
	old := r.store
	defer old.close() //nolint:errcheck // its files are only read
	if err := old.narrow(ctx); err != nil {
		return err
	}
	r.store = newStore(r.Beside(old.Options))
	sorter, placer := r.store.newSorter(ctx, r.store.share), newPlacer(&r.op, as)
	var rows record.Rows
	var part []byte
	m := old.read(nil, endOfKeys())
	for e := m.next(); e != nil; e = m.next() {
		rec, err := unpack(&rows, e.payload)
		if err != nil {
			return err
		}
		part, _ = placer.appendPart(part[:0], rec) // it has been placed before
		if err := sorter.addEntry(e.payload, part, skipOrdered(e.key)); err != nil {
			return err
		}
	}
	return cmp.Or(m.err, sorter.finish())
}

// declaration is what a number of batches all say about their records.
type declaration struct {
	any    bool // there was a batch
	schema *record.Schema
	format string
}

func (d *declaration) add(other declaration) {
	switch {
	case !other.any || *d == other:
	case !d.any:
		*d = other
	default:
		if d.schema = sharedSchema(d.schema, other.schema); d.format != other.format {
			d.format = ""
		}
	}
}

func sharedSchema(a, b *record.Schema) *record.Schema {
	if a == nil || b == nil || (a.Key == nil) != (b.Key == nil) {
		return nil
	}
	return &record.Schema{Key: sharedType(a.Key, b.Key), Value: sharedType(a.Value, b.Value)}
}

func sharedType(a, b *record.Type) *record.Type {
	if reflect.DeepEqual(a, b) {
		return a
	}
	return &record.Type{Open: true}
}
