// Package batches holds what the packages that wrap a reader, or rework its batches, have in common.
package batches

import (
	"cmp"
	"io"

	"github.com/hfmt/hfmt/record"
)

// Close closes r, if it is a reader that needs closing.
func Close(r record.Reader) error {
	if closer, ok := r.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// AfterDecode has rework change b's rows once they are decoded, which for a batch
// with no stored bytes is at once. The records before a fault are reworked too.
func AfterDecode(b *record.Batch, rework func(*record.Batch) error) error {
	if b.Encoding == nil {
		return rework(b)
	}
	b.Encoding = &reworked{b.Encoding, rework}
	return nil
}

type reworked struct {
	stored record.Encoding
	rework func(*record.Batch) error
}

func (e *reworked) Decode(b *record.Batch) error {
	fault := e.stored.Decode(b)
	return cmp.Or(e.rework(b), fault)
}

// PairAsRow empties t, lends it data, and returns pair there as the columns key and value.
func PairAsRow(t *record.Tree, data []byte, pair record.Record) record.Value {
	t.Reset(data)
	row := t.Begin(record.Struct, record.Row)
	t.AddString(record.Plain, "key")
	t.Add(pair.Key)
	t.AddString(record.Plain, "value")
	t.Add(pair.Value)
	return t.Value(t.End(row, 2))
}

// StandIn makes short hold b's record i with text for its value, and returns the string that text stands for.
// It returns nil for a value that a line does not hold as it is: no string, or one that a note wraps.
func StandIn(short, b *record.Batch, i int, text string) []byte {
	rec := b.Rows.At(i)
	if rec.Value.Kind() != record.String || rec.Value.Note() != nil {
		return nil
	}
	short.Derive(b)
	short.Trace(i)
	short.Rows.Copy(record.Record{Key: rec.Key, Value: short.Rows.Value(short.Rows.AddString(record.Plain, text))})
	return rec.Value.Bytes()
}
