package record

import (
	"bytes"
	"strconv"
)

// shape is all that has been seen in one place of the records. It keeps the facts
// of every kind, not only of the one that wins, so that uniting shapes loses nothing.
type shape struct {
	kinds    kindSet
	first    Kind
	firstTag Tag
	since    int64           // the surveyor's clock at the first value that is not null
	tags     [Struct + 1]Tag // for each kind, the tag that holds all its values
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
}

type shapeField struct {
	name  string
	named int64 // the surveyor's clock when the name first came
	shape
}

type kindSet uint16

const (
	numberKinds kindSet = 1<<Int | 1<<Float | 1<<Decimal
	entryKinds  kindSet = 1<<Map | 1<<Struct
)

func (s kindSet) has(k Kind) bool { return s>>k&1 != 0 }

// family returns the kinds that can share a type with k.
func (k Kind) family() kindSet {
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
func typeTag(kind Kind, tag Tag) Tag {
	switch {
	case kind == Int && tag == Plain:
		return Int64
	case tag == Zoned:
		return Instant
	case kind == Int, tag == Float32, tag == LegacyUTF8, tag == Opaque, tag == MD5, tag == Instant, tag == Sorted:
		return tag
	default:
		return Plain
	}
}

// intTag returns the tag of an Int's type, which for a plain one depends on its value.
func intTag(n *node) Tag {
	switch {
	case n.tag != Plain:
		return n.tag
	case int64(n.word) == int64(int32(n.word)):
		return Int32
	default:
		return Int64
	}
}

// clashingZones is the tag of times with and without a zone, which share no type.
const clashingZones = Zoned

// uniteTags returns the tag of the type that holds values of both tags.
func uniteTags(kind Kind, a, b Tag) Tag {
	switch {
	case a == b:
		return a
	case kind == Time || kind == Timestamp:
		return clashingZones
	case kind != Int:
		return Plain
	case a >= VInt && b >= VInt:
		return VLong
	case a.Bits() == 64 || b.Bits() == 64:
		return Int64
	default:
		return min(max(a, b), Int32)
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

func hasNanos(v Value) bool { return v.Moment().Nanos%1000 != 0 }

// spellsNonFinite reports whether v is a JSON string that may stand for a float.
func spellsNonFinite(v Value) bool {
	if v.Tag() != JSON {
		return false
	}
	text := v.Bytes()
	return string(text) == "NaN" || string(text) == "Infinity" || string(text) == "-Infinity"
}
