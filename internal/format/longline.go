package format

import (
	"bytes"
	"cmp"

	"github.com/hfmt/hfmt/record"
)

// longLines prints text whose lines end in LF. It leaves the string of a batch
// that has just one, and a long one, to be written from where it lies.
type longLines struct {
	print Printer
	long  []byte       // that the last text lacks
	short record.Batch // the same record, with standIn
}

const standIn = "x"

func (l *longLines) appendLines(dst []byte, b *record.Batch) ([]byte, error) {
	fault := b.Decode()
	if l.long = loneLongString(&b.Rows); l.long != nil {
		rec := b.Rows.At(0)
		l.short.Derive(b)
		b, rec.Value = &l.short, l.short.Rows.Value(l.short.Rows.AddString(record.Plain, standIn))
		b.Rows.Copy(rec)
	}
	dst, err := l.print(dst, b)
	return dst, cmp.Or(err, fault)
}

// loneLongString returns nil too for a string that a line would not hold as it is.
func loneLongString(rows *record.Rows) []byte {
	const long = 1 << 20
	if rows.Len() != 1 {
		return nil
	}
	v := rows.At(0).Value
	if v.Kind() != record.String || v.Len() < long || v.Note() != nil || bytes.IndexByte(v.Bytes(), '\n') >= 0 || bytes.IndexByte(v.Bytes(), '\r') >= 0 {
		return nil
	}
	return v.Bytes()
}

func (l *longLines) write(text []byte, write func([]byte) error) error {
	if l.long == nil {
		return write(text)
	}
	at := bytes.LastIndex(text, []byte(standIn))
	for _, part := range [][]byte{text[:at], l.long, text[at+len(standIn):]} {
		if err := write(part); err != nil {
			return err
		}
	}
	return nil
}
