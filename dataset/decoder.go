package dataset

import (
	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/record"
)

// sharedText is the most bytes that strings share one allocation for, and so that a short one keeps alive.
const sharedText = 16 << 10

// decoder is one goroutine's state for turning a batch's records into Go values.
type decoder struct {
	data    []byte // the batch's
	text    string // a copy of data from start on
	start   int
	scratch record.Tree
}

func (d *decoder) reset(data []byte) { d.data, d.text = data, "" }

// getValue is binding.Get, without an allocation for each string.
func getValue[T any](d *decoder, binding *bind.Binding[T], v record.Value, dst *T) error {
	if s, ok := any(dst).(*string); ok && v.Kind() == record.String {
		*s = d.stringOf(v.Bytes())
		return nil
	}
	return binding.Get(v, dst)
}

func (d *decoder) stringOf(b []byte) string {
	// A part of a slice ends its capacity where the whole does, which gives its offset.
	at := cap(d.data) - cap(b)
	if len(b) == 0 || len(b) > sharedText/4 || uint(at) >= uint(len(d.data)) || &d.data[at] != &b[0] {
		return string(b)
	}
	if at < d.start || at+len(b) > d.start+len(d.text) {
		d.start, d.text = at, string(d.data[at:min(at+sharedText, len(d.data))])
	}
	return d.text[at-d.start:][:len(b)]
}

// asPair takes a list of two as a pair, and any other value as being under a null key.
func (d *decoder) asPair(v record.Value, key *record.Type) (record.Record, error) {
	switch {
	case v.Kind() == record.List && v.Len() == 2 && key.Kind != record.Null:
		return record.Record{Key: v.First(), Value: v.First().Next()}, nil
	case key.Kind != record.Null:
		return record.Record{}, record.Errorf(record.ErrLossy, "the record is %s, and no pair; read it as a single value", v.Describe())
	}
	d.scratch.Reset(nil)
	return record.Record{Key: d.scratch.Value(d.scratch.AddNull()), Value: v}, nil
}
