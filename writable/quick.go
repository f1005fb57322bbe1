package writable

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/hfmt/hfmt/internal/short"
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

// fits reports whether each span of data is one whole value of the form.
func (f quickForm) fits(data []byte, spans []record.Span) bool {
	switch f {
	case quickNull:
		return allOfSize(spans, 0)
	case quickInt:
		return allOfSize(spans, 4)
	case quickLong, quickDouble:
		return allOfSize(spans, 8)
	case quickText:
		return allTexts(data, spans)
	case quickBytes:
		return !slices.ContainsFunc(spans, func(s record.Span) bool {
			b := data[s.Start:s.End]
			return len(b) < 4 || int(int32(binary.BigEndian.Uint32(b))) != len(b)-4
		})
	default:
		return f == quickOpaque
	}
}

func allOfSize(spans []record.Span, size uint32) bool {
	var differs uint32
	for _, s := range spans {
		differs |= (s.End - s.Start) ^ size
	}
	return differs == 0
}

func allTexts(data []byte, spans []record.Span) bool {
	for _, s := range spans {
		if s.Start >= s.End || int(int8(data[s.Start])) != int(s.End-s.Start)-1 {
			b := data[s.Start:s.End]
			if n, size := ReadVInt(b); size <= 0 || n != int64(len(b)-size) {
				return false
			}
		}
	}
	return true
}

// add adds the values in spans of data, which is lent to t, and returns the place of the first.
// It adds none, and returns -1, if the class's shape must read any of them.
func (f quickForm) add(t *record.Tree, data []byte, spans []record.Span) record.Ref {
	if !f.fits(data, spans) {
		return -1
	}
	first := t.Next()
	f.fill(t.AddColumn(len(spans)), data, spans)
	return first
}

// fill has a loop for each form, since a test inside one costs as much as the work.
func (f quickForm) fill(column record.Column, data []byte, spans []record.Span) {
	column = column[:len(spans)]
	switch f {
	case quickNull:
		for i := range spans {
			column.SetNull(i)
		}
	case quickInt:
		for i, s := range spans {
			column.SetInt(i, record.Int32, int64(int32(binary.BigEndian.Uint32(data[s.Start:s.End]))))
		}
	case quickLong:
		for i, s := range spans {
			column.SetInt(i, record.Int64, int64(binary.BigEndian.Uint64(data[s.Start:s.End])))
		}
	case quickDouble:
		for i, s := range spans {
			column.SetFloat(i, record.Plain, math.Float64frombits(binary.BigEndian.Uint64(data[s.Start:s.End])))
		}
	case quickText:
		for i, s := range spans {
			column.SetLent(i, record.String, record.Plain, record.Span{Start: s.Start + uint32(vintSize(data[s.Start])), End: s.End})
		}
	case quickBytes:
		for i, s := range spans {
			column.SetLent(i, record.Bytes, record.Plain, record.Span{Start: s.Start + 4, End: s.End})
		}
	default:
		for i, s := range spans {
			column.SetLent(i, record.Bytes, record.Opaque, s)
		}
	}
}

// decode sets a number of the form's own Go type, and reports whether it did.
func (f quickForm) decode(data []byte, to any) bool {
	if n, ok := to.(*int64); ok && f == quickLong && len(data) == 8 {
		*n = int64(binary.BigEndian.Uint64(data))
		return true
	}
	if n, ok := to.(*int32); ok && f == quickInt && len(data) == 4 {
		*n = int32(binary.BigEndian.Uint32(data))
		return true
	}
	return false
}

// append appends v if it needs no conversion, and reports whether it did.
func (f quickForm) append(dst []byte, v record.Value) ([]byte, bool) {
	switch kind := v.Kind(); {
	case f == quickText && kind == record.String:
		b := v.Bytes()
		return short.Append(AppendVInt(dst, int64(len(b))), b), true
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
