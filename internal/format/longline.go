package format

import (
	"bytes"
	"cmp"

	"github.com/hfmt/hfmt/internal/batches"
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
	if l.long = nil; b.Rows.Len() == 1 && isLongLine(b.Rows.At(0).Value) {
		l.long = batches.StandIn(&l.short, b, 0, standIn)
	}
	if l.long != nil {
		b = &l.short
	}
	dst, err := l.print(dst, b)
	return dst, cmp.Or(err, fault)
}

// isLongLine leaves out a string with a line break, which the printer must see to refuse it.
func isLongLine(v record.Value) bool {
	const long = 1 << 20
	return v.Kind() == record.String && v.Len() >= long && bytes.IndexByte(v.Bytes(), '\n') < 0 && bytes.IndexByte(v.Bytes(), '\r') < 0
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
