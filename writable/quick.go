package writable

import (
	"encoding/binary"
	"math"

	"github.com/hfmt/hfmt/record"
)

// quickForm picks out the common scalars, which need no walk through a shape.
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

func quickFormOf(s shape) quickForm {
	switch s {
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
		return quickText
	default:
		return notQuick
	}
}

// add adds the values in spans of data, which is lent to t, and returns the place of the first.
// It adds none, and returns -1, if the class's shape must read any of them.
func (f quickForm) add(t *record.Tree, data []byte, spans []record.Span) record.Ref {
	if f == notQuick {
		return -1
	}
	first := t.Next()
	if !f.fill(t.AddColumn(len(spans)), data, spans) {
		t.Rewind(first)
		return -1
	}
	return first
}

func (f quickForm) fill(column record.Column, data []byte, spans []record.Span) bool {
	if f == quickText {
		return fillTexts(column, data, spans)
	}
	for i, s := range spans {
		switch b := data[s.Start:s.End]; {
		case f == quickInt && len(b) == 4:
			column.SetInt(i, record.Int32, int64(int32(binary.BigEndian.Uint32(b))))
		case f == quickLong && len(b) == 8:
			column.SetInt(i, record.Int64, int64(binary.BigEndian.Uint64(b)))
		case f == quickDouble && len(b) == 8:
			column.SetFloat(i, record.Plain, math.Float64frombits(binary.BigEndian.Uint64(b)))
		case f == quickBytes && len(b) >= 4 && int(int32(binary.BigEndian.Uint32(b))) == len(b)-4:
			column.SetLent(i, record.Bytes, record.Plain, record.Span{Start: s.Start + 4, End: s.End})
		case f == quickNull && len(b) == 0:
			column.SetNull(i)
		case f == quickOpaque:
			column.SetLent(i, record.Bytes, record.Opaque, s)
		default:
			return false
		}
	}
	return true
}

func fillTexts(column record.Column, data []byte, spans []record.Span) bool {
	for i, s := range spans {
		b, size := data[s.Start:s.End], 1
		if len(b) == 0 || int(int8(b[0])) != len(b)-1 {
			var n int64
			if n, size = ReadVInt(b); size <= 0 || n != int64(len(b)-size) {
				return false
			}
		}
		column.SetLent(i, record.String, record.Plain, record.Span{Start: s.Start + uint32(size), End: s.End})
	}
	return true
}

// append appends v if it needs no conversion, and reports whether it did.
func (f quickForm) append(dst []byte, v record.Value) ([]byte, bool) {
	switch kind := v.Kind(); {
	case f == quickText && kind == record.String:
		b := v.Bytes()
		return append(AppendVInt(dst, int64(len(b))), b...), true
	case f == quickInt && kind == record.Int && v.Int() == int64(int32(v.Int())):
		return binary.BigEndian.AppendUint32(dst, uint32(v.Int())), true
	case f == quickLong && kind == record.Int:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Int())), true
	case f == quickDouble && kind == record.Float:
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(v.Float())), true
	default:
		return dst, f == quickNull && kind == record.Null
	}
}
