package textformat

import (
	"bytes"
	"cmp"

	"github.com/hfmt/hfmt/record"
)

// Text is the [record.Encoding] in which each line is a single String.
type Text struct{}

// Decode implements [record.Encoding].
func (Text) Decode(b *record.Batch) error {
	for _, line := range b.Values {
		b.Rows.AddRecord(record.NoKey, b.Rows.AddLent(record.String, record.Plain, line))
	}
	return nil
}

// KeyValue is the [record.Encoding] in which each line is a pair of Strings; see [Line.Cut].
type KeyValue struct {
	Separator string // empty: a tab
}

// Decode implements [record.Encoding].
func (e KeyValue) Decode(b *record.Batch) error {
	separator := []byte(cmp.Or(e.Separator, "\t"))
	for _, line := range b.Values {
		key, value := line, record.Span{Start: line.End, End: line.End}
		if at := bytes.Index(b.Data[line.Start:line.End], separator); at >= 0 {
			key.End = line.Start + uint32(at)
			value.Start = key.End + uint32(len(separator))
		}
		b.Rows.AddRecord(b.Rows.AddLent(record.String, record.Plain, key), b.Rows.AddLent(record.String, record.Plain, value))
	}
	return nil
}
