package python

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/hfmt/hfmt/record"
)

// appendReference appends a class, or None for an empty note. A pickle does not tell a function from a class.
func appendReference(dst []byte, note Note) []byte {
	if len(note.Detail) == 0 {
		return append(dst, "None"...)
	}
	module, name := note.Global()
	if dst = append(dst, "<class '"...); string(module) != "builtins" {
		dst = append(append(dst, module...), '.')
	}
	return append(append(dst, name...), "'>"...)
}

// appendObject appends an inert object. Its own __repr__ is code, so all but a
// few well-known classes are shown as a dataclass would be: Name(arguments, attribute=value).
func appendObject(dst []byte, v record.Value, note Note) []byte {
	if text, ok := appendWellKnown(dst, v); ok {
		return text
	}
	_, name := note.Global()
	dst = append(append(dst, name...), '(')
	start := len(dst)
	dst = appendJoined(dst, v.Field(ArgsField))
	for _, field := range [...]string{ItemsField, EntriesField, KwargsField, StateField} {
		part, comma := v.Field(field), ""
		if len(dst) > start {
			comma = ", "
		}
		if (field == KwargsField || field == StateField) && hasNamedEntries(part) {
			dst = appendKeywords(dst, part, comma)
		} else if part.Kind() != record.Null {
			dst = AppendRepr(append(dst, comma...), part)
		}
	}
	return append(dst, ')')
}

func hasNamedEntries(v record.Value) bool {
	if v.Kind() != record.Map {
		return false
	}
	for key := range v.Entries() {
		if key.Kind() != record.String || !isIdentifier(key.Bytes()) {
			return false
		}
	}
	return true
}

// arguments returns an object's arguments, if it has just count of them and all are of one kind.
func arguments(v record.Value, kind record.Kind, count int) (args [3]record.Value, ok bool) {
	list := v.Field(ArgsField)
	if list.Len() != count {
		return args, false
	}
	for i, arg := 0, list.First(); i < count; i, arg = i+1, arg.Next() {
		if args[i] = arg; arg.Kind() != kind {
			return args, false
		}
	}
	return args, true
}

func appendWellKnown(dst []byte, v record.Value) ([]byte, bool) {
	switch class := v.Field(classField).Bytes(); string(class) {
	case "builtins.complex":
		if args, ok := arguments(v, record.Float, 2); ok {
			return appendComplex(dst, args[0].Float(), args[1].Float()), true
		}
	case "builtins.range":
		if args, ok := arguments(v, record.Int, 3); ok && args[2].Int() == 1 {
			return fmt.Appendf(dst, "range(%d, %d)", args[0].Int(), args[1].Int()), true
		}
	case "datetime.timedelta":
		if args, ok := arguments(v, record.Int, 3); ok {
			return appendTimeDelta(dst, [3]int64{args[0].Int(), args[1].Int(), args[2].Int()}), true
		}
	case "datetime.timezone":
		return append(appendJoined(append(dst, "datetime.timezone("...), v.Field(ArgsField)), ')'), true
	case "zoneinfo.ZoneInfo._unpickle":
		if args := v.Field(ArgsField); args.Len() > 0 {
			return append(AppendRepr(append(dst, "zoneinfo.ZoneInfo(key="...), args.First()), ')'), true
		}
	case "pytz._UTC":
		return append(dst, "<UTC>"...), true
	case "uuid.UUID":
		if text, ok := appendUUID(append(dst, "UUID('"...), v); ok {
			return append(text, "')"...), true
		}
	}
	return dst, false
}

// appendObjectStr appends the str of the well-known objects for which it is not the repr.
func appendObjectStr(dst []byte, v record.Value) ([]byte, bool) {
	switch class := v.Field(classField).Bytes(); string(class) {
	case "uuid.UUID":
		return appendUUID(dst, v)
	case "fractions.Fraction":
		if args, ok := arguments(v, record.Int, 2); ok {
			return bytes.TrimSuffix(fmt.Appendf(dst, "%d/%d", args[0].Int(), args[1].Int()), []byte("/1")), true
		}
	case "datetime.timedelta":
		if args, ok := arguments(v, record.Int, 3); ok {
			return appendDuration(dst, args[0].Int(), args[1].Int(), args[2].Int()), true
		}
	}
	return dst, false
}

func appendDuration(dst []byte, days, seconds, micros int64) []byte {
	if days == 1 || days == -1 {
		dst = append(strconv.AppendInt(dst, days, 10), " day, "...)
	} else if days != 0 {
		dst = append(strconv.AppendInt(dst, days, 10), " days, "...)
	}
	dst = time.Unix(seconds, 0).UTC().AppendFormat(strconv.AppendInt(dst, seconds/3600, 10), ":04:05")
	if micros != 0 {
		dst = fmt.Appendf(dst, ".%06d", micros)
	}
	return dst
}

func appendUUID(dst []byte, v record.Value) ([]byte, bool) {
	const mostDigits = 39
	state := v.Field(StateField)
	if state.Kind() != record.Map {
		return dst, false
	}
	digits := AppendRepr(nil, state.Field("int"))
	n, ok := new(big.Int).SetString(string(digits[:min(len(digits), mostDigits+1)]), 10)
	if !ok || n.Sign() < 0 || n.BitLen() > 128 {
		return dst, false
	}
	b := n.FillBytes(make([]byte, 16))
	return fmt.Appendf(dst, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), true
}

func appendComplex(dst []byte, re, im float64) []byte {
	appendPart := func(dst []byte, f float64) []byte { return bytes.TrimSuffix(appendFloat(dst, f, 64), []byte(".0")) }
	if re == 0 && !math.Signbit(re) {
		return append(appendPart(dst, im), 'j')
	}
	if dst = appendPart(append(dst, '('), re); !math.Signbit(im) || math.IsNaN(im) {
		dst = append(dst, '+')
	}
	return append(appendPart(dst, im), "j)"...)
}
