package dataset

import (
	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/internal/sharedtext"
	"github.com/hfmt/hfmt/record"
)

// decoder is one goroutine's state for turning a batch's records into Go values.
type decoder struct {
	text    sharedtext.Window
	scratch record.Tree
}

// getValue is binding.Get, without an allocation for each string.
func getValue[T any](d *decoder, binding *bind.Binding[T], v record.Value, dst *T) error {
	if s, ok := any(dst).(*string); ok && v.Kind() == record.String {
		*s = d.text.String(v.Bytes())
		return nil
	}
	return binding.Get(v, dst)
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

// asTuple returns a pair as the tuple that it is in Python and Scala.
func (d *decoder) asTuple(pair record.Record) record.Value {
	t := &d.scratch
	t.Reset(nil)
	tuple := t.Begin(record.List, record.Tuple)
	t.Add(pair.Key)
	t.Add(pair.Value)
	return t.Value(t.End(tuple, 2))
}
