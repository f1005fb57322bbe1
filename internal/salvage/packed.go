package salvage

import (
	"errors"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/record"
)

// packedEncoding returns the meaning of a format's stored values, if each holds many records.
func packedEncoding(name string, limits record.Limits) record.Encoding {
	switch name {
	case "pickle":
		return pickle.Encoding{Limits: limits}
	case "objectfile":
		return javaser.Arrays{Limits: limits}
	default:
		return nil
	}
}

// eachPacked checks stored values one at a time, and gives each a row with its number of records. One goroutine uses it.
type eachPacked struct {
	encoding record.Encoding
	one      record.Batch
}

func (e *eachPacked) Decode(b *record.Batch) error {
	for i := range b.Values {
		e.one = record.Batch{Data: b.Data, Values: b.Values[i : i+1], Encoding: e.encoding, Packed: true, Rows: e.one.Rows}
		// A value past a limit, or of a kind that is not supported, may well be sound.
		if err := e.one.Decode(); errors.Is(err, record.ErrCorrupt) || errors.Is(err, record.ErrTruncated) {
			return b.Fail(i, bare(err))
		}
		b.Rows.AddRecord(record.NoKey, b.Rows.AddInt(record.Plain, int64(max(e.one.Rows.Len(), 1))))
	}
	return nil
}
