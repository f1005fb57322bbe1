package writable

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/hfmt/hfmt/record"
)

// Encoder turns batches into the bytes of Writables. One goroutine uses it at a
// time. If the classes hold maps, its results go through [MapIDs] in file order.
type Encoder struct {
	Key, Value *Class
	// Lossy writes what does not fit as Java's casts would, a null as zero or
	// empty, and what no Writable holds as Text.
	Lossy  bool
	Limits record.Limits

	state encoder
	out   record.Batch
}

// Encode returns a batch whose Data, Keys and Values hold b's records, a single
// value under a null key. It is b itself if b's stored bytes are of these classes
// already. Otherwise it is valid until the next call, and its Fail names places in b.
func (enc *Encoder) Encode(b *record.Batch) (*record.Batch, error) {
	var copyKeys, copyValues bool
	if from, ok := b.Encoding.(*Encoding); ok && from.Transcode == nil {
		copyKeys, copyValues = enc.Key.takesBytesOf(from.Key), enc.Value.takesBytesOf(from.Value)
	}
	if copyKeys && copyValues {
		return b, nil
	}
	if err := b.Decode(); err != nil {
		return nil, err
	}
	enc.state.lossy, enc.state.limits = enc.Lossy, enc.Limits
	out := &enc.out
	out.Derive(b)
	for i := range b.Rows.Len() {
		var err error
		rec, start := b.Rows.At(i), len(out.Data)
		if copyKeys {
			out.Data = append(out.Data, b.Key(i)...)
		} else if out.Data, err = enc.state.encode(out.Data, enc.Key, rec.Key); err != nil {
			return nil, b.Fail(i, enc.wayOut("key", enc.Key, rec.Key, err))
		}
		middle := len(out.Data)
		if copyValues {
			out.Data = append(out.Data, b.Value(i)...)
		} else if out.Data, err = enc.state.encode(out.Data, enc.Value, rec.Value); err != nil {
			return nil, b.Fail(i, enc.wayOut("value", enc.Value, rec.Value, err))
		}
		if len(out.Data) > math.MaxInt32 {
			return nil, b.Fail(i, record.Errorf(record.ErrLimit, "the record takes more than 2 GiB as Writables"))
		}
		out.Keys = append(out.Keys, record.Span{Start: uint32(start), End: uint32(middle)})
		out.Values = append(out.Values, record.Span{Start: uint32(middle), End: uint32(len(out.Data))})
	}
	return out, nil
}

// takesBytesOf reports whether from's stored bytes are c's too: it is the same class, or the same under a new name.
func (c *Class) takesBytesOf(from *Class) bool {
	switch {
	case c.Opaque():
		return from.Opaque() || c.name == from.name
	case c.layout != "":
		return c.layout == from.layout
	default:
		return c.name == from.name || c.shape == from.shape
	}
}

// wayOut offers --lossy only if that would write the value.
func (enc *Encoder) wayOut(role string, c *Class, v record.Value, err error) error {
	if !errors.Is(err, record.ErrLossy) {
		return fmt.Errorf("%s %w", role, err)
	}
	advice := "name another class with --" + role + "-class"
	switch {
	case !v.Present():
		err, advice = record.Errorf(record.ErrLossy, "%s: the record is a single value", c.shortName()), "give it a key with --key"
	case v.Kind() == record.Null:
		advice = "write a pickle file, or leave nulls out with --where '" + role + " != nil'"
	case isJSONString(v) && c.kind >= record.List && bytes.IndexAny(v.Bytes(), "[{") == 0:
		advice = "if it is JSON text in a cell, give its type with --columns and --header"
	case isJSONString(v) && c.kind == record.Bytes && !c.Opaque():
		advice = "to store the text itself, make it a string with --columns"
	case c.layout != "" || c.Opaque():
		advice = "give fields that fit with --" + role + "-layout"
	}
	enc.state.lossy = true
	if _, again := enc.state.encode(nil, c, v); again == nil {
		advice += ", or accept a loss with --lossy"
	}
	return fmt.Errorf("%s %w; %s", role, err, advice)
}
