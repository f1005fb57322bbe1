package sequencefile

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"slices"

	"github.com/hfmt/hfmt/internal/sharedtext"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// Pairs ranges over the remaining records of r as Go values. K and V may be any
// types that [writable.Codec] takes, a caller's own [writable.Writable] among them.
// At a fault, or a value that its type cannot hold, the loop ends: check [Reader.Err].
// Short strings share 16 KiB with their neighbours: use strings.Clone to keep a few of very many.
func Pairs[K, V any](r *Reader) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		f := r.file
		keys, keyErr := writable.NewCodec[K](f.encoding.Key, f.opts.Limits)
		values, valueErr := writable.NewCodec[V](f.encoding.Value, f.opts.Limits)
		if err := cmp.Or(keyErr, valueErr); err != nil {
			r.fail(record.NoOffset, err)
			return
		}
		keyText, valueText := r.textOf(f.encoding.Key), r.textOf(f.encoding.Value)
		for r.await() == nil {
			b, i := &r.batch, r.next
			r.next++
			key, keyErr := decodeOwn(keys, b.Key(i), keyText)
			value, valueErr := decodeOwn(values, b.Value(i), valueText)
			if keyErr != nil || valueErr != nil {
				r.fail(Offset(b, i), cmp.Or(keyErr, valueErr))
				return
			}
			if !yield(key, value) {
				return
			}
		}
	}
}

// fail ends the reading at a record that is sound as bytes.
func (r *Reader) fail(offset int64, err error) {
	r.dropBatch()
	r.stop(record.Locate(r.file.opts.Path, offset, err))
}

// textOf returns where the strings of a class come from, or nil if it is not Text.
func (r *Reader) textOf(class *writable.Class) *sharedtext.Window {
	if class.Name() != "org.apache.hadoop.io.Text" || class.Type().Kind != record.String {
		return nil
	}
	return &r.text
}

// decodeOwn gives the caller bytes that it may keep.
func decodeOwn[T any](c *writable.Codec[T], data []byte, text *sharedtext.Window) (value T, err error) {
	if s, ok := any(&value).(*string); ok && text != nil {
		if n, size := writable.ReadVInt(data); size > 0 && n == int64(len(data)-size) {
			*s = text.String(data[size:])
			return value, nil
		}
	}
	value, err = c.Decode(slices.Clip(data))
	if lent, ok := any(&value).(*[]byte); ok {
		*lent = bytes.Clone(*lent)
	}
	return value, err
}

// Get returns the value of every record in m that has the key, as in Get[int32](m, "quince").
func Get[V, K any](m *Map, key K) (values []V, err error) {
	f := m.parts[0].data
	keys, err := writable.NewCodec[K](f.encoding.Key, f.opts.Limits)
	if err != nil {
		return nil, err
	}
	stored, err := keys.Append(nil, key)
	if err != nil {
		return nil, err
	}
	for rec, err := range m.Lookup(stored) {
		if err != nil {
			return nil, err
		}
		// A Codec and a record lend their memory, so each value has its own.
		c, err := writable.NewCodec[V](f.encoding.Value, f.opts.Limits)
		if err != nil {
			return nil, err
		}
		value, err := c.Decode(bytes.Clone(rec.Value))
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// RecordWriter takes serialized records. [Writer] and [MapWriter] are ones.
type RecordWriter interface {
	Header() Header
	WriteBatch(b *record.Batch) error
	io.Closer
}

// PairWriter writes Go values as records.
type PairWriter[K, V any] struct {
	w      RecordWriter
	keys   *writable.Codec[K]
	values *writable.Codec[V]
	ids    *writable.MapIDs
	one    record.Batch
}

// NewPairWriter returns a writer that converts values to the classes in w's header.
func NewPairWriter[K, V any](w RecordWriter) (*PairWriter[K, V], error) {
	classes, err := w.Header().classes(&ReaderOptions{})
	if err != nil {
		return nil, err
	}
	keys, keyErr := writable.NewCodec[K](classes.Key, record.Limits{})
	values, valueErr := writable.NewCodec[V](classes.Value, record.Limits{})
	if err := cmp.Or(keyErr, valueErr); err != nil {
		return nil, err
	}
	return &PairWriter[K, V]{
		w: w, keys: keys, values: values, ids: writable.NewMapIDs(classes.Key, classes.Value, record.Limits{}),
		one: record.Batch{Keys: make([]record.Span, 1), Values: make([]record.Span, 1), Offset: record.NoOffset},
	}, nil
}

// Write adds a record. A key or a value that its class cannot hold is [record.ErrLossy], and adds nothing.
func (p *PairWriter[K, V]) Write(key K, value V) (err error) {
	b := &p.one
	if b.Data, err = p.keys.Append(b.Data[:0], key); err != nil {
		return err
	}
	middle := uint32(len(b.Data))
	if b.Data, err = p.values.Append(b.Data, value); err != nil {
		return err
	}
	if len(b.Data) > maxSize {
		return errTooLarge(len(b.Data))
	}
	b.Keys[0], b.Values[0] = record.Span{End: middle}, record.Span{Start: middle, End: uint32(len(b.Data))}
	if b, err = p.ids.Reconcile(b); err != nil {
		return err
	}
	return p.w.WriteBatch(b)
}

// Close closes the underlying writer, and returns any error that it has had.
func (p *PairWriter[K, V]) Close() error { return p.w.Close() }

// classNames returns the classes that K and V stand for.
func classNames[K, V any]() (key, value string, err error) {
	keys, keyErr := writable.NewCodec[K](nil, record.Limits{})
	values, valueErr := writable.NewCodec[V](nil, record.Limits{})
	if err := cmp.Or(keyErr, valueErr); err != nil {
		return "", "", err
	}
	return keys.Class().Name(), values.Class().Name(), nil
}
