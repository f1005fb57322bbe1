package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/hfmt/hfmt/internal/short"
	"github.com/hfmt/hfmt/record"
)

// stretch reads a range of keys as batches.
type stretch struct {
	ctx    context.Context
	store  *store
	merger *merger
	entry  *entry // the next one; nil after the last
	group  []byte // the start of the keys of the group being read
	fill   filler
	err    error

	schema *record.Schema
	format string
}

// filler adds to an empty batch about as many records as it should hold. It adds none only at the end.
type filler func(b *record.Batch) error

func (s *stretch) ReadBatch(b *record.Batch) error {
	b.Reset()
	b.Schema, b.Format = s.schema, s.format
	if s.err == nil {
		s.err = cmp.Or(s.fill(b), s.merger.err)
	}
	if b.Len() > 0 && s.merger.err == nil {
		return nil
	}
	return cmp.Or(s.err, io.EOF)
}

func (s *stretch) Close() error {
	s.store.done(s.merger)
	return nil
}

func (s *stretch) advance() { s.entry = s.merger.next() }

// beginGroup starts on the group of the next entry.
func (s *stretch) beginGroup() { s.group = append(s.group[:0], groupOf(s.entry.key)...) }

// inGroup reports whether the next entry still belongs to the group.
func (s *stretch) inGroup() bool { return s.entry != nil && bytes.HasPrefix(s.entry.key, s.group) }

func (s *stretch) skipGroup() {
	for s.inGroup() {
		s.advance()
	}
}

func hasRoom(b *record.Batch) bool { return len(b.Data)+b.Rows.Size() < record.BatchSize }

// fillPacked leaves the records packed, for another core to decode.
func (s *stretch) fillPacked(b *record.Batch) error {
	for ; s.entry != nil && len(b.Data) < record.BatchSize; s.advance() {
		addPacked(b, s.entry.payload)
	}
	return nil
}

func addPacked(b *record.Batch, payload []byte) {
	start := len(b.Data)
	b.Data, b.Encoding = short.Append(b.Data, payload), packing{}
	b.Values = append(b.Values, record.Span{Start: uint32(start), End: uint32(len(b.Data))})
}

// packing is the encoding of a batch whose values are packed records.
type packing struct{}

func (packing) Decode(b *record.Batch) error {
	for i := range b.Values {
		if err := b.Rows.AddPackedRecord(b.Value(i)); err != nil {
			return b.Fail(i, err)
		}
	}
	return nil
}

// combining makes one record of the partial results of each group.
type combining struct {
	*stretch
	combiner Combiner
	partial  record.Rows
}

func (r *Result) newCombining(s *stretch) filler {
	if r.op.Group == Distinct {
		return s.fillDistinct
	}
	return (&combining{stretch: s, combiner: r.op.Combiner()}).fillCombined
}

func (r *Result) groupSchema() *record.Schema {
	if r.op.Group == Distinct {
		return r.input.schema
	}
	key, value := r.input.schema.Halves()
	combined := r.op.Combiner().Type(value)
	switch r.op.Group {
	case EachValue:
		key = value
	case All:
		key = nil
	}
	return &record.Schema{Key: key, Value: combined}
}

func (s *stretch) fillDistinct(b *record.Batch) error {
	for s.entry != nil && hasRoom(b) {
		addPacked(b, s.entry.payload)
		s.beginGroup()
		s.skipGroup()
	}
	return nil
}

func (c *combining) fillCombined(b *record.Batch) error {
	for c.entry != nil && hasRoom(b) {
		if err := c.addGroup(&b.Rows); err != nil {
			return err
		}
	}
	return nil
}

func (c *combining) addGroup(out *record.Rows) error {
	key := record.NoKey
	c.combiner.Reset()
	for c.beginGroup(); c.inGroup(); c.advance() {
		rec, err := unpack(&c.partial, c.entry.payload)
		if err != nil {
			return err
		}
		if key == record.NoKey && rec.IsPair() {
			key = out.Add(rec.Key)
		}
		if err := c.combiner.Merge(0, rec.Value); err != nil {
			return err
		}
	}
	value, err := c.combiner.Result(&out.Tree, 0)
	if err == nil {
		out.AddRecord(key, value)
	}
	return err
}

// unpack returns the record in payload, valid for as long as payload is and scratch is left alone.
func unpack(scratch *record.Rows, payload []byte) (record.Record, error) {
	scratch.Reset(payload)
	if err := scratch.AddPackedRecord(payload); err != nil {
		return record.Record{}, err
	}
	return scratch.At(0), nil
}
