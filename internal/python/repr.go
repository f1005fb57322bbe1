package python

import (
	"bytes"
	"math"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/hfmt/hfmt/internal/digits"
	"github.com/hfmt/hfmt/internal/floattext"
	"github.com/hfmt/hfmt/record"
)

// AppendLine appends what PySpark's saveAsTextFile writes for a record, without the line's end.
func AppendLine(dst []byte, rec record.Record) []byte {
	if rec.IsPair() {
		return append(AppendRepr(append(AppendRepr(append(dst, '('), rec.Key), ", "...), rec.Value), ')')
	}
	v := rec.Value
	switch {
	case v.Kind() == record.String:
		return append(dst, v.Bytes()...)
	case v.Kind() != record.Bytes || v.Tag() == record.ByteArray:
		return appendStr(dst, v)
	case utf8.Valid(v.Bytes()):
		return append(dst, v.Bytes()...)
	default:
		text, _ := unicode.UTF8.NewDecoder().Bytes(v.Bytes()) // it replaces bad bytes as Python does, and never fails
		return append(dst, text...)
	}
}

// appendStr appends str(v) for a value that is not a string.
func appendStr(dst []byte, v record.Value) []byte {
	switch note := NoteOf(v); note.Type {
	case NumPyArray, NumPyScalar:
		dtype, shape := note.ArrayLayout(make([]int, 0, 8))
		if v.Kind() == record.Date || v.Kind() == record.Timestamp {
			return record.AppendISO(dst, v)
		}
		return appendElements(dst, v, dtype, len(shape))
	case DenseVector, SparseVector, LabeledPoint:
		return appendCompact(dst, v)
	case Call, New:
		if text, ok := appendObjectStr(dst, v); ok {
			return text
		}
	}
	switch start := len(dst); v.Kind() {
	case record.Decimal:
		return appendDecimal(dst, v)
	case record.Date, record.Time, record.Timestamp:
		dst = record.AppendISO(dst, v)
		if i := bytes.IndexByte(dst[start:], 'T'); i >= 0 {
			dst[start+i] = ' '
		}
		if v.Tag() == record.Instant {
			dst = append(dst[:len(dst)-1], "+00:00"...)
		}
		return dst
	default:
		return AppendRepr(dst, v)
	}
}

// AppendRepr appends repr(v), as Python 3.12 gives it.
func AppendRepr(dst []byte, v record.Value) []byte {
	if v.Note() != nil {
		if note := NoteOf(v); note.Type != Untyped && note.Type != Clock {
			return appendTyped(dst, v, note)
		}
	}
	return appendUntyped(dst, v)
}

func appendUntyped(dst []byte, v record.Value) []byte {
	switch v.Kind() {
	case record.Null:
		return append(dst, "None"...)
	case record.Bool:
		if v.Bool() {
			return append(dst, "True"...)
		}
		return append(dst, "False"...)
	case record.Int:
		return digits.Append(dst, v.Int())
	case record.Float:
		return appendFloat(dst, v.Float(), 64)
	case record.Decimal:
		if v.Tag() == record.BigInt {
			return append(dst, v.Bytes()...)
		}
		return append(appendDecimal(append(dst, "Decimal('"...), v), "')"...)
	case record.String:
		return appendQuoted(dst, v.Bytes(), true)
	case record.Bytes:
		if v.Tag() == record.ByteArray {
			return appendByteArray(dst, v.Bytes())
		}
		return appendQuoted(append(dst, 'b'), v.Bytes(), false)
	case record.Date, record.Time, record.Timestamp:
		return appendMoment(dst, v)
	case record.List:
		return appendList(dst, v)
	default:
		if v.Tag() == record.Row {
			return append(appendKeywords(append(dst, "Row("...), v, ""), ')')
		}
		return appendDict(dst, v)
	}
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	default:
		return floattext.AppendPython(dst, f, bits)
	}
}

func appendDecimal(dst []byte, v record.Value) []byte {
	if text, ok := record.AppendScientific(dst, v.Bytes()); ok {
		return text
	}
	return append(dst, v.Bytes()...)
}

// appendByteArray differs from bytes in one way: an apostrophe is escaped even between double quotes.
func appendByteArray(dst, b []byte) []byte {
	dst = append(dst, "bytearray(b"...)
	start := len(dst)
	if dst = appendQuoted(dst, b, false); dst[start] == '"' {
		dst = append(dst[:start], bytes.ReplaceAll(dst[start:], []byte(`'`), []byte(`\'`))...)
	}
	return append(dst, ')')
}

func appendList(dst []byte, v record.Value) []byte {
	open, end := "[", "]"
	switch tag, n := v.Tag(), v.Len(); {
	case tag == record.Tuple && n == 1:
		open, end = "(", ",)"
	case tag == record.Tuple:
		open, end = "(", ")"
	case tag == record.Set && n == 0:
		open, end = "set(", ")"
	case tag == record.Set:
		open, end = "{", "}"
	case tag == record.FrozenSet && n == 0:
		open, end = "frozenset(", ")"
	case tag == record.FrozenSet:
		open, end = "frozenset({", "})"
	}
	return append(appendJoined(append(dst, open...), v), end...)
}

// appendJoined appends a List's elements with commas between them.
func appendJoined(dst []byte, v record.Value) []byte {
	comma := ""
	for element := range v.Elements() {
		dst, comma = AppendRepr(append(dst, comma...), element), ", "
	}
	return dst
}

func appendDict(dst []byte, v record.Value) []byte {
	dst = append(dst, '{')
	comma := ""
	for key, value := range v.Entries() {
		dst, comma = appendEntry(append(dst, comma...), key, value), ", "
	}
	return append(dst, '}')
}

func appendEntry(dst []byte, key, value record.Value) []byte {
	return AppendRepr(append(AppendRepr(dst, key), ": "...), value)
}

// appendKeywords appends entries whose keys are strings as name=value, the first after comma.
func appendKeywords(dst []byte, v record.Value, comma string) []byte {
	for name, value := range v.Entries() {
		dst, comma = AppendRepr(append(append(append(dst, comma...), name.Bytes()...), '='), value), ", "
	}
	return dst
}
