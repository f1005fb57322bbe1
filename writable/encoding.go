package writable

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/hfmt/hfmt/record"
)

// Encoding is the [record.Encoding] of a batch whose keys and values are Writables.
// Put a pointer to it in the batch.
type Encoding struct {
	Key, Value *Class
	Limits     record.Limits
	// Transcode, if set, appends the bytes of a Text as UTF-8. Many goroutines call it at once.
	Transcode func(dst, src []byte) ([]byte, error)
}

// Schema describes the records.
func (enc *Encoding) Schema() *record.Schema {
	return &record.Schema{Key: enc.Key.Type(), Value: enc.Value.Type()}
}

// Decode adds b's records to its rows.
func (enc *Encoding) Decode(b *record.Batch) error {
	d := newDecoder(&b.Rows.Tree, enc.Limits)
	defer d.release()
	d.transcode = enc.Transcode
	rows := &b.Rows
	keyForm, valueForm := enc.quickForm(enc.Key), enc.quickForm(enc.Value)
	var err error
	for i, span := range b.Values {
		key := keyForm.add(&rows.Tree, b.Data, b.Keys[i])
		if key < 0 {
			if key, err = d.decode(enc.Key, b.Key(i)); err != nil {
				return b.Fail(i, explain("key", enc.Key, err))
			}
		}
		value := valueForm.add(&rows.Tree, b.Data, span)
		if value < 0 {
			if value, err = d.decode(enc.Value, b.Value(i)); err != nil {
				return b.Fail(i, explain("value", enc.Value, err))
			}
		}
		rows.AddRecord(key, value)
	}
	return nil
}

func explain(role string, c *Class, err error) error {
	if c.layout != "" && errors.Is(err, record.ErrCorrupt) {
		return fmt.Errorf("%s %w; check --%s-layout, or see the bytes with --raw", role, err, role)
	}
	return fmt.Errorf("%s %w", role, err)
}

// quickForm picks out the common scalars, which a span's length nearly decodes.
type quickForm uint8

const (
	notQuick quickForm = iota
	quickNull
	quickInt
	quickLong
	quickDouble
	quickText
	quickBytes
	quickOpaque
)

func (enc *Encoding) quickForm(c *Class) quickForm {
	switch c.shape {
	case null{}:
		return quickNull
	case intShape:
		return quickInt
	case longShape:
		return quickLong
	case doubleShape:
		return quickDouble
	case bytesShape:
		return quickBytes
	case opaqueShape:
		return quickOpaque
	case textShape:
		if enc.Transcode == nil {
			return quickText
		}
	}
	return notQuick
}

// add adds the value in a span of data, which is lent to t. It returns -1 for what the class's shape must read.
func (f quickForm) add(t *record.Tree, data []byte, s record.Span) record.Ref {
	b := data[s.Start:s.End]
	switch f {
	case quickText:
		if len(b) > 0 && int(int8(b[0])) == len(b)-1 {
			return t.AddLent(record.String, record.Plain, record.Span{Start: s.Start + 1, End: s.End})
		}
		if n, size := ReadVInt(b); size > 0 && n == int64(len(b)-size) {
			return t.AddLent(record.String, record.Plain, record.Span{Start: s.Start + uint32(size), End: s.End})
		}
	case quickInt:
		if len(b) == 4 {
			return t.AddInt(record.Int32, int64(int32(binary.BigEndian.Uint32(b))))
		}
	case quickLong:
		if len(b) == 8 {
			return t.AddInt(record.Int64, int64(binary.BigEndian.Uint64(b)))
		}
	case quickDouble:
		if len(b) == 8 {
			return t.AddFloat(record.Plain, math.Float64frombits(binary.BigEndian.Uint64(b)))
		}
	case quickBytes:
		if len(b) >= 4 && int(int32(binary.BigEndian.Uint32(b))) == len(b)-4 {
			return t.AddLent(record.Bytes, record.Plain, record.Span{Start: s.Start + 4, End: s.End})
		}
	case quickNull:
		if len(b) == 0 {
			return t.AddNull()
		}
	case quickOpaque:
		return t.AddLent(record.Bytes, record.Opaque, s)
	}
	return -1
}
