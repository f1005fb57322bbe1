package transform

import (
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// keyClass is the class that keys will be written as. Hadoop sorts and places
// the text "10" differently from the IntWritable that it becomes.
type keyClass struct {
	class  *writable.Class
	limits record.Limits
}

// applyTo makes op see keys as the class will hold them. The records stay as they are.
func (k keyClass) applyTo(op *shuffle.Op, byKey bool) {
	if byKey {
		op.Order = func() shuffle.KeyFunc {
			convert, order := k.newConverter(), shuffle.ByKey()
			return func(dst []byte, rec record.Record) ([]byte, error) {
				rec.Key = convert(rec.Key)
				return order(dst, rec)
			}
		}
	}
	if rule := op.Hash; rule != 0 {
		op.Place = func() shuffle.PlaceFunc {
			convert := k.newConverter()
			return func(key record.Value, parts int) (int, error) { return rule.Place(convert(key), 0, parts) }
		}
	}
}

// newConverter returns a function whose result is valid until its next call.
// It leaves alone a key that does not fit, which the writer will explain.
func (k keyClass) newConverter() func(record.Value) record.Value {
	var tree record.Tree
	var stored []byte
	return func(key record.Value) record.Value {
		var err error
		if stored, err = k.class.Append(stored[:0], key); err != nil || !key.Present() {
			return key
		}
		tree.Reset(stored)
		ref, err := k.class.Decode(&tree, stored, k.limits)
		if err != nil {
			return key
		}
		return tree.Value(ref)
	}
}
