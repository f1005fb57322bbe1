package textformat

import (
	"encoding/base64"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/hfmt/hfmt/internal/digits"
	"github.com/hfmt/hfmt/internal/floattext"
	"github.com/hfmt/hfmt/record"
)

// maxKeyNesting bounds maps that are keys of maps, since each level doubles the backslashes.
const maxKeyNesting = 4

// AppendJSON appends v as JSON.
//
// Bytes become base64, dates and times ISO 8601, and NaN and the infinities
// strings. Text that is not UTF-8 becomes {"$text":"<base64>"}. A map's key that is
// not a string becomes its JSON text, and keys that then collide are a
// record.ErrLossy. A map with a member named "$text", "$class" or "$object" is
// wrapped in {"$object":...}.
func AppendJSON(dst []byte, v record.Value) ([]byte, error) {
	if v.Kind() < record.List {
		return appendScalar(dst, v), nil
	}
	w := jsonWriters.Get().(*jsonWriter)
	defer w.release()
	dst = w.value(dst, v)
	return dst, w.err
}

// AppendJSONLines appends a line for each record of b: {"key":K,"value":V} for a
// pair, or else the value alone. At a fault it keeps the lines before it.
func AppendJSONLines(dst []byte, b *record.Batch) ([]byte, error) {
	fault := b.Decode()
	w := jsonWriters.Get().(*jsonWriter)
	defer w.release()
	for i := range b.Rows.Len() {
		start := len(dst)
		if dst = w.line(dst, b.Rows.At(i)); w.err != nil {
			return dst[:start], b.Fail(i, w.err)
		}
	}
	return dst, fault
}

type jsonWriter struct {
	names      memberNames
	keyText    []byte
	keyNesting int
	err        error
}

var jsonWriters = sync.Pool{New: func() any { return new(jsonWriter) }}

func (w *jsonWriter) release() {
	w.names.reset()
	w.err = nil
	jsonWriters.Put(w)
}

func (w *jsonWriter) line(dst []byte, rec record.Record) []byte {
	switch v := rec.Value; {
	case rec.IsPair():
		dst = w.value(append(dst, `{"key":`...), rec.Key)
		dst = w.value(append(dst, `,"value":`...), v)
		return append(dst, '}', '\n')
	case v.Kind() >= record.Map && v.Len() == 2 && v.Field("key").Present() && v.Field("value").Present():
		return append(w.object(dst, v, true), '\n')
	default:
		return append(w.value(dst, v), '\n')
	}
}

func (w *jsonWriter) value(dst []byte, v record.Value) []byte {
	switch kind := v.Kind(); {
	case kind == record.String:
		return appendString(dst, v.Bytes())
	case kind < record.List:
		return appendScalar(dst, v)
	case kind == record.List:
		return w.array(dst, v)
	default:
		return w.object(dst, v, false)
	}
}

func (w *jsonWriter) array(dst []byte, v record.Value) []byte {
	if v.Len() == 0 {
		return append(dst, "[]"...)
	}
	dst = append(dst, '[')
	for element := range v.Elements() {
		dst = append(w.value(dst, element), ',')
	}
	dst[len(dst)-1] = ']'
	return dst
}

// object appends a Map or a Struct, inside {"$object":...} if asked to or if it would be taken for a wrapper.
func (w *jsonWriter) object(dst []byte, v record.Value, wrap bool) []byte {
	if v.Len() == 0 {
		return append(dst, "{}"...)
	}
	start := len(dst)
	dst = append(dst, '{')
	for key, value := range v.Entries() {
		at := len(dst)
		dst = w.name(dst, key)
		w.names.push(dst[at:])
		switch string(dst[at:]) {
		case `"` + textMember + `"`, `"` + classMember + `"`, `"` + objectMember + `"`:
			wrap = wrap || v.Tag() != record.Object
		}
		dst = append(w.value(append(dst, ':'), value), ',')
	}
	if name, repeated := w.names.pop(v.Len()); repeated {
		w.err = record.Errorf(record.ErrLossy, "two keys of a map are both %.80s in JSON; change one with --value, or write another format", name)
	}
	if dst[len(dst)-1] = '}'; wrap {
		return append(slices.Insert(dst, start, []byte(`{"`+objectMember+`":`)...), '}')
	}
	return dst
}

// name appends a key as a JSON string.
func (w *jsonWriter) name(dst []byte, key record.Value) []byte {
	start := len(dst)
	switch kind := key.Kind(); {
	case kind == record.String:
		dst = appendString(dst, key.Bytes())
	case kind < record.List:
		dst = appendScalar(dst, key)
	case w.keyNesting < maxKeyNesting:
		w.keyNesting++
		dst = w.value(dst, key)
		w.keyNesting--
	default:
		w.err = record.Errorf(record.ErrLimit, "maps are keys of maps over %d levels deep, which JSON cannot hold; write another format", maxKeyNesting)
		return dst
	}
	if dst[start] != '"' {
		w.keyText = append(w.keyText[:0], dst[start:]...)
		dst = appendString(dst[:start], w.keyText)
	}
	return dst
}

func appendScalar(dst []byte, v record.Value) []byte {
	switch v.Kind() {
	case record.String:
		return appendString(dst, v.Bytes())
	case record.Int:
		return digits.Append(dst, v.Int())
	case record.Null:
		return append(dst, "null"...)
	case record.Bool:
		return strconv.AppendBool(dst, v.Bool())
	case record.Float:
		if f := v.Float(); f-f == 0 {
			return AppendBare(dst, v)
		}
	case record.Decimal:
		if digits := v.Bytes(); len(digits) > 0 && isDigit(digits[len(digits)-1]) {
			return append(dst, digits...)
		}
	}
	return append(AppendBare(append(dst, '"'), v), '"')
}

// AppendBare appends a value that is no List, Map or Struct as [AppendJSON] spells
// it, but without quotes or escapes, as a cell of a table holds it.
func AppendBare(dst []byte, v record.Value) []byte {
	switch v.Kind() {
	case record.String, record.Decimal:
		return append(dst, v.Bytes()...)
	case record.Float:
		if v.Tag() == record.JSON {
			if spelling := v.Note(); spelling != nil {
				return append(dst, spelling...)
			}
		}
		return appendFloat(dst, v.Float(), v.Tag().Bits())
	case record.Bytes:
		if v.Tag() == record.MD5 {
			return hex.AppendEncode(dst, v.Bytes())
		}
		return base64.StdEncoding.AppendEncode(dst, v.Bytes())
	case record.Date, record.Time, record.Timestamp:
		return record.AppendISO(dst, v)
	case record.Int:
		return digits.Append(dst, v.Int())
	case record.Bool:
		return strconv.AppendBool(dst, v.Bool())
	default:
		return append(dst, "null"...)
	}
}

// As in Python, a float below this is written with an exponent.
const smallestPlain = 1e-4

// appendFloat appends the shortest digits that read back as f, and never as an integer.
func appendFloat(dst []byte, f float64, bits int) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return floattext.AppendJava(dst, f, bits)
	}
	return floattext.AppendPython(dst, f, bits)
}
