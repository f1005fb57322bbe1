package writable

import (
	"encoding/hex"
	"slices"
	"time"

	"github.com/hfmt/hfmt/internal/digits"
	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/record"
)

// AppendString appends what Hadoop's toString gives for v as a Writable. Where
// that would be an object's identity, or no Writable holds v, it shows the
// contents in the manner of Java's collections. Text keeps its bytes; see [AppendValidUTF8].
func AppendString(dst []byte, v record.Value) []byte {
	return appendValue(dst, v, false)
}

func appendValue(dst []byte, v record.Value, inOrder bool) []byte {
	switch kind := v.Kind(); {
	case v.Note() != nil:
		return appendNoted(dst, v, remarksOn(v), inOrder)
	case kind == record.String:
		return append(dst, v.Bytes()...)
	case kind == record.Int:
		return digits.Append(dst, v.Int())
	default:
		return appendPlain(dst, v, inOrder)
	}
}

// appendNoted shows the Writables that were wrapped around v. inOrder means that maps keep their order.
func appendNoted(dst []byte, v record.Value, r remarks, inOrder bool) []byte {
	if len(r) == 0 {
		return appendPlain(dst, v, inOrder)
	}
	switch about, text, rest := r.first(); about {
	case aboutObject:
		dst = append(appendJavaClass(append(dst, "OW[class="...), text), ",value="...)
		if v.Kind() == record.Null && string(text) != nullClass.name && len(rest) == 0 {
			return append(dst, "null]"...)
		}
		return append(appendNoted(dst, v, rest, true), ']')
	case aboutGeneric:
		dst = append(append(append(dst, "GW[class="...), text...), ",value="...)
		return append(appendNoted(dst, v, rest, true), ']')
	case aboutArray:
		dst = append(append(append(dst, "ArrayWritable [valueClass=class "...), text...), ", values="...)
		return append(appendNoted(dst, v, rest, true), ']')
	case aboutUnit:
		return appendInterval(dst, v)
	default:
		return appendNoted(dst, v, rest, inOrder || about == aboutTable)
	}
}

// appendJavaClass appends what Class.toString gives.
func appendJavaClass(dst, name []byte) []byte {
	switch {
	case string(name) == writableInterface, string(name) == writableInterface+"Comparable":
		dst = append(dst, "interface "...)
	case primitive(name) == nil && string(name) != "void":
		dst = append(dst, "class "...)
	}
	return append(dst, name...)
}

func appendPlain(dst []byte, v record.Value, inOrder bool) []byte {
	switch v.Kind() {
	case record.Null:
		return append(dst, "(null)"...)
	case record.Bytes:
		if v.Tag() == record.MD5 {
			return hex.AppendEncode(dst, v.Bytes())
		}
	case record.Timestamp:
		return appendTimestamp(dst, v)
	case record.List:
		return appendList(dst, v, inOrder)
	case record.Map, record.Struct:
		return appendEntries(dst, v, inOrder || v.Kind() == record.Struct || v.Tag() == record.Sorted)
	}
	return javaser.AppendScalar(dst, v)
}

// appendTimestamp follows Hive, which has no offsets: a value that has one keeps it.
func appendTimestamp(dst []byte, v record.Value) []byte {
	if v.Tag() == record.Zoned {
		return record.AppendISO(dst, v)
	}
	return v.Moment().WallClock().AppendFormat(dst, time.DateTime+".999999999")
}

func appendList(dst []byte, v record.Value, inOrder bool) []byte {
	dst = append(dst, '[')
	separator := ""
	for element := range v.Elements() {
		dst, separator = appendValue(append(dst, separator...), element, inOrder), ", "
	}
	return append(dst, ']')
}

func appendEntries(dst []byte, v record.Value, inOrder bool) []byte {
	dst = append(dst, '{')
	separator := ""
	add := func(key, value record.Value) {
		dst = append(appendValue(append(dst, separator...), key, inOrder), '=')
		dst, separator = appendValue(dst, value, inOrder), ", "
	}
	if inOrder {
		for key, value := range v.Entries() {
			add(key, value)
		}
		return append(dst, '}')
	}
	keys, places := make([]record.Value, 0, 16), make([]place, 0, 16)
	for key := range v.Entries() {
		keys, places = append(keys, key), append(places, placeIn(v.Len(), len(keys), key))
	}
	slices.Sort(places)
	for _, p := range places {
		add(keys[p.index()], keys[p.index()].Next())
	}
	return append(dst, '}')
}
