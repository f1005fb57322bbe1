package python

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

// appendTyped appends the repr of a value whose type its note gives.
func appendTyped(dst []byte, v record.Value, note Note) []byte {
	switch note.Type {
	case OrderedDict:
		if dst = append(dst, "OrderedDict("...); v.Len() > 0 {
			dst = appendDict(dst, v)
		}
	case Counter:
		dst = appendCounts(append(dst, "Counter("...), v)
	case DefaultDict:
		dst = appendDict(append(appendReference(append(dst, "defaultdict("...), note), ", "...), v)
	case Deque:
		if dst = appendList(append(dst, "deque("...), v); len(note.Detail) > 0 {
			dst = append(append(dst, ", maxlen="...), note.Detail...)
		}
	case Array:
		if dst = appendQuoted(append(dst, "array("...), note.Detail, true); v.Len() > 0 {
			dst = appendList(append(dst, ", "...), v)
		}
	case ResultIterable:
		return appendList(dst, v)
	case NamelessRow:
		return append(appendJoined(append(dst, "<Row("...), v), ")>"...)
	case DenseVector:
		dst = appendList(append(dst, "DenseVector("...), v)
	case SparseVector:
		dst = appendSparse(append(dst, "SparseVector("...), v)
	case LabeledPoint:
		dst = appendCompact(append(AppendRepr(append(dst, "LabeledPoint("...), v.Field("label")), ", "...), v.Field("features"))
	case NamedTuple:
		dst = appendKeywords(append(append(dst, note.Detail...), '('), v, "")
	case NumPyArray, NumPyScalar:
		return appendNumPy(dst, v, note)
	case Reference:
		return appendReference(dst, note)
	default:
		return appendObject(dst, v, note)
	}
	return append(dst, ')')
}

// appendCounts appends a Counter's entries, the most common first.
func appendCounts(dst []byte, v record.Value) []byte {
	if v.Len() == 0 {
		return dst
	}
	entries := make([]record.Record, 0, 16)
	for key, count := range v.Entries() {
		if count.Kind() != record.Int && count.Kind() != record.Float {
			return appendDict(dst, v)
		}
		entries = append(entries, record.Record{Key: key, Value: count})
	}
	amount := func(count record.Value) float64 {
		if count.Kind() == record.Int {
			return float64(count.Int())
		}
		return count.Float()
	}
	slices.SortStableFunc(entries, func(a, b record.Record) int { return cmp.Compare(amount(b.Value), amount(a.Value)) })
	before := "{"
	for _, entry := range entries {
		dst, before = appendEntry(append(dst, before...), entry.Key, entry.Value), ", "
	}
	return append(dst, '}')
}

func appendSparse(dst []byte, v record.Value) []byte {
	dst = append(AppendRepr(dst, v.Field("size")), ", {"...)
	comma, value := "", v.Field("values").First()
	for index := range v.Field("indices").Elements() {
		dst = appendEntry(append(dst, comma...), index, value)
		comma, value = ", ", value.Next()
	}
	return append(dst, '}')
}

// appendCompact appends the str of a vector or a LabeledPoint, which has no spaces.
func appendCompact(dst []byte, v record.Value) []byte {
	comma := ""
	switch v.Kind() {
	case record.List:
		dst = append(dst, '[')
		for element := range v.Elements() {
			dst, comma = appendCompact(append(dst, comma...), element), ","
		}
		return append(dst, ']')
	case record.Struct:
		dst = append(dst, '(')
		for _, field := range v.Entries() {
			dst, comma = appendCompact(append(dst, comma...), field), ","
		}
		return append(dst, ')')
	default:
		return appendUntyped(dst, v)
	}
}

// appendNumPy prints an array on one line and with all its digits, where NumPy would wrap, round and abridge.
func appendNumPy(dst []byte, v record.Value, note Note) []byte {
	dtype, shape := note.ArrayLayout(make([]int, 0, 8))
	switch {
	case note.Type == NumPyArray:
		dst = appendElements(append(dst, "array("...), v, dtype, len(shape))
		if isDefault := dtype.Kind == 'b' || dtype.Size == 8 && (dtype.Kind == 'i' || dtype.Kind == 'f'); !isDefault {
			dst = dtype.appendName(append(dst, ", dtype="...))
		}
	case dtype.Kind == 'b':
		return append(appendUntyped(append(dst, "np."...), v), '_')
	default:
		dst = appendElements(append(dtype.appendScalarName(append(dst, "np."...)), '('), v, dtype, 0)
	}
	return append(dst, ')')
}

// appendElements appends what lies rank lists deep in v.
func appendElements(dst []byte, v record.Value, dtype DType, rank int) []byte {
	switch {
	case rank > 0:
		dst = append(dst, '[')
		comma := ""
		for row := range v.Elements() {
			dst, comma = appendElements(append(dst, comma...), row, dtype, rank-1), ", "
		}
		return append(dst, ']')
	case dtype.Kind == 'O' || dtype.Kind == 'c':
		return AppendRepr(dst, v)
	case dtype.Kind == 'f':
		return appendFloat(dst, v.Float(), v.Tag().Bits())
	case dtype.Kind == 'M' && v.Kind() == record.Null:
		return append(dst, "'NaT'"...)
	case dtype.Kind == 'M':
		return append(record.AppendISO(append(dst, '\''), v), '\'')
	default:
		return appendUntyped(dst, v)
	}
}

var scalarNames = [...]struct {
	kind byte
	name string
}{{'i', "int"}, {'u', "uint"}, {'f', "float"}, {'c', "complex"}, {'M', "datetime"}, {'U', "str_"}, {'S', "bytes_"}, {'O', "object"}}

func (d DType) appendScalarName(dst []byte) []byte {
	for _, scalar := range scalarNames {
		if scalar.kind == d.Kind {
			dst = append(dst, scalar.name...)
		}
	}
	if d.Kind == 'U' || d.Kind == 'S' || d.Kind == 'O' {
		return dst
	}
	return strconv.AppendInt(dst, int64(8*d.Size), 10)
}

// appendName appends the dtype as the repr of an array names it.
func (d DType) appendName(dst []byte) []byte {
	if d.Order == '>' || bytes.IndexByte([]byte("USM"), d.Kind) >= 0 {
		return append(d.Append(append(dst, '\'')), '\'')
	}
	return d.appendScalarName(dst)
}
