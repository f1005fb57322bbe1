package fit

import (
	"bytes"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

// shape is all that has been seen in one place of the records. It keeps the facts
// of every kind, not only of the one that wins, so that uniting shapes loses nothing.
type shape struct {
	kinds    kindSet
	first    record.Kind
	firstTag record.Tag
	since    int64                         // the surveyor's clock at the first value that is not null
	tags     [record.Struct + 1]record.Tag // for each kind, the tag that holds all its values
	class    string

	classSeen bool
	nonFinite bool   // a JSON string such as "NaN", which goes with numbers and with strings
	nanos     bool   // a time that microseconds do not hold
	largest   uint64 // magnitude of an Int
	digits    int    // of a Decimal, before the point
	scale     int

	*contents // nil for scalars
}

// contents is what the containers in one place hold.
type contents struct {
	items []*shape // of tuples, by position
	elem  shape    // of other lists
	lists bool     // there were such lists

	fields     []*shapeField // under String keys
	index      map[string]int
	key, value shape // of other entries
	keyed      bool  // the entries can only be a Map, and fields is empty
	dicts      bool  // there were Maps that are not JSON objects
	storedMaps int64 // how many of them were Hadoop's or Java's
}

type shapeField struct {
	name         string
	named        int64 // the surveyor's clock when the name first came
	inStoredMaps int64
	gaps         gaps
	shape
}

// head is what a value is, read once.
type head struct {
	kind record.Kind
	tag  record.Tag
}

type kindSet uint16

const (
	numberKinds kindSet = 1<<record.Int | 1<<record.Float | 1<<record.Decimal
	entryKinds  kindSet = 1<<record.Map | 1<<record.Struct
)

func (s kindSet) has(k record.Kind) bool { return s>>k&1 != 0 }

// family returns the kinds that can share a type with k.
func family(k record.Kind) kindSet {
	switch {
	case numberKinds.has(k):
		return numberKinds
	case entryKinds.has(k):
		return entryKinds
	default:
		return 1 << k
	}
}

// typeTag returns the part of a value's tag that belongs in its type.
func typeTag(kind record.Kind, tag record.Tag) record.Tag {
	switch {
	case kind == record.Int && tag == record.Plain:
		return record.Int64
	case tag == record.Zoned:
		return record.Instant
	case kind == record.Int, tag == record.Float32, tag == record.LegacyUTF8, tag == record.Opaque, tag == record.MD5, tag == record.Instant, tag == record.Sorted:
		return tag
	default:
		return record.Plain
	}
}

// intTag returns the tag of an Int's type, which for a plain one depends on its value.
func intTag(v record.Value) record.Tag {
	switch n := v.Int(); {
	case v.Tag() != record.Plain:
		return v.Tag()
	case n == int64(int32(n)):
		return record.Int32
	default:
		return record.Int64
	}
}

// clashingZones is the tag of times with and without a zone, which share no type.
const clashingZones = record.Zoned

// uniteTags returns the tag of the type that holds values of both tags.
func uniteTags(kind record.Kind, a, b record.Tag) record.Tag {
	switch {
	case a == b:
		return a
	case kind == record.Time || kind == record.Timestamp:
		return clashingZones
	case kind != record.Int:
		return record.Plain
	case a >= record.VInt && b >= record.VInt:
		return record.VLong
	case a.Bits() == 64 || b.Bits() == 64:
		return record.Int64
	default:
		return min(max(a, b), record.Int32)
	}
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func countDigits(n uint64) int {
	digits := 0
	for ; n > 0; n /= 10 {
		digits++
	}
	return digits
}

// decimalDigits returns how many digits a Decimal needs before the point, and how many it spells after it.
func decimalDigits(text []byte) (digits, scale int) {
	text, exponent := bytes.TrimPrefix(text, []byte("-")), int64(0)
	if len(text) == 0 || text[0] > '9' {
		return 0, 0 // NaN or Infinity
	}
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		exponent, _ = strconv.ParseInt(string(text[at+1:]), 10, 30) // out of range, it is the nearest in range
		text = text[:at]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	scale = max(0, len(fraction)-int(exponent))
	if whole = bytes.TrimLeft(whole, "0"); len(whole) > 0 {
		return max(0, len(whole)+int(exponent)), scale
	}
	if rest := bytes.TrimLeft(fraction, "0"); len(rest) > 0 {
		return max(0, len(rest)-len(fraction)+int(exponent)), scale
	}
	return 0, scale
}

func hasNanos(v record.Value) bool { return v.Moment().Nanos%1000 != 0 }

// spellsNonFinite reports whether v is a JSON string that may stand for a float.
func spellsNonFinite(v record.Value) bool {
	if v.Tag() != record.JSON {
		return false
	}
	text := v.Bytes()
	return string(text) == "NaN" || string(text) == "Infinity" || string(text) == "-Infinity"
}
