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
