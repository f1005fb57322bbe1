package writable

import (
	"errors"
	"fmt"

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
	rows := &b.Rows
	keys, values := record.Ref(-1), record.Ref(-1)
	if enc.Transcode == nil {
		keys, values = enc.Key.quick.add(&rows.Tree, b.Data, b.Keys), enc.Value.quick.add(&rows.Tree, b.Data, b.Values)
	}
	if keys >= 0 && values >= 0 {
		rows.AddRecords(keys, values, len(b.Values))
		return nil
	}
	d := newDecoder(&rows.Tree, enc.Limits)
	defer d.release()
	d.transcode = enc.Transcode
	var err error
	for i := range b.Values {
		key, value := keys+record.Ref(i), values+record.Ref(i)
		if keys < 0 {
			if key, err = d.decode(enc.Key, b.Key(i)); err != nil {
				return b.Fail(i, explain("key", enc.Key, err))
			}
		}
		if values < 0 {
			if value, err = d.decode(enc.Value, b.Value(i)); err != nil {
				return b.Fail(i, explain("value", enc.Value, err))
			}
		}
		rows.AddRecord(key, value)
	}
	return nil
}

// Check returns the number of sound records at the start of b, and the fault that
// [record.Batch.Decode] would find. It leaves b undecoded if its classes are simple enough.
func (enc *Encoding) Check(b *record.Batch) (int, error) {
	if enc.Transcode == nil && enc.Key.quick.fits(b.Data, b.Keys) && enc.Value.quick.fits(b.Data, b.Values) {
		return len(b.Values), nil
	}
	err := b.Decode()
	return b.Len(), err
}

func explain(role string, c *Class, err error) error {
	switch corrupt := errors.Is(err, record.ErrCorrupt); {
	case corrupt && c.layout != "":
		return fmt.Errorf("%s %w; check --%s-layout, or see the bytes with --raw", role, err, role)
	case corrupt && hadoopClass(c.name) == nil:
		return fmt.Errorf("%s %w; if another release of the class wrote this, give its fields with --%s-layout, or pass --raw", role, err, role)
	default:
		return fmt.Errorf("%s %w", role, err)
	}
}
