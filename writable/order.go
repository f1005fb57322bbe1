package writable

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"

	"github.com/hfmt/hfmt/record"
)

// Hash returns Hadoop's hashCode for v as a Writable. Where Hadoop has no stable
// one, a List hashes as Java's lists do, and a Struct as a MapWritable.
func Hash(v record.Value) int32 {
	if b, ok := orderBytes(v); ok {
		return hashBytes(b)
	}
	switch v.Kind() {
	case record.Bool:
		if !v.Bool() {
			return 1
		}
	case record.Int, record.Date:
		return int32(v.Int())
	case record.Float:
		return hashFloat(v)
	case record.Bytes: // of an MD5Hash
		return int32(binary.BigEndian.Uint32(v.Bytes()))
	case record.Decimal:
		return hashDecimal(v)
	case record.Time, record.Timestamp:
		m := v.Moment()
		return fold(m.Seconds<<30 | int64(m.Nanos))
	case record.List:
		hash := int32(1)
		for element := range v.Elements() {
			hash = 31*hash + Hash(element)
		}
		return hash
	case record.Map, record.Struct:
		return hashEntries(v)
	}
	return 0
}

// orderBytes returns the bytes that v hashes and sorts by, if it goes by bytes.
func orderBytes(v record.Value) ([]byte, bool) {
	if v.Note() != nil {
		if b, ok := remarksOn(v).find(aboutOrder); ok {
			return b, true
		}
	}
	if kind := v.Kind(); kind == record.String || kind == record.Bytes && v.Tag() != record.MD5 {
		return v.Bytes(), true
	}
	return nil, false
}

func hashBytes(b []byte) int32 {
	hash := int32(1)
	for ; len(b) >= 4; b = b[4:] { // four at a time, so that the multiplications overlap
		hash = hash*(31*31*31*31) + int32(int8(b[0]))*(31*31*31) + int32(int8(b[1]))*(31*31) + int32(int8(b[2]))*31 + int32(int8(b[3]))
	}
	for _, c := range b {
		hash = 31*hash + int32(int8(c))
	}
	return hash
}

func hashFloat(v record.Value) int32 {
	f := v.Float()
	if math.IsNaN(f) {
		f = javaNaN
	}
	if v.Tag() == record.Float32 {
		return int32(narrow(f))
	}
	return int32(math.Float64bits(f))
}

func fold(n int64) int32 { return int32(n) ^ int32(n>>32) }

func hashEntries(v record.Value) (hash int32) {
	for key, value := range v.Entries() {
		hash += Hash(key) ^ Hash(value)
	}
	if v.Tag() != record.Sorted {
		hash++
	}
	return hash
}

// Compare orders two values as Hadoop sorts keys of their class: numbers by
// value, with -0.0 before 0.0 and NaN last, and text and bytes by unsigned bytes.
// Where Hadoop has no order, containers go part by part, and kinds as they are declared.
func Compare(a, b record.Value) int {
	if x, ok := orderBytes(a); ok {
		if y, ok := orderBytes(b); ok && (a.Kind() == b.Kind() || a.Note() != nil && b.Note() != nil) {
			return bytes.Compare(x, y)
		}
	}
	kind := a.Kind()
	switch {
	case kind != b.Kind() && isNumber(kind) && isNumber(b.Kind()):
		return compareNumbers(a, b)
	case kind != b.Kind():
		return cmp.Compare(kind, b.Kind())
	}
	switch kind {
	case record.Null:
		return 0
	case record.Bool, record.Int, record.Date:
		return cmp.Compare(a.Int(), b.Int())
	case record.Float:
		return compareFloats(a.Float(), b.Float())
	case record.Decimal:
		return compareNumbers(a, b)
	case record.String, record.Bytes:
		return bytes.Compare(a.Bytes(), b.Bytes())
	case record.Time, record.Timestamp:
		x, y := a.Moment(), b.Moment()
		return cmp.Or(cmp.Compare(x.Seconds, y.Seconds), cmp.Compare(x.Nanos, y.Nanos))
	default:
		return compareChildren(a, b)
	}
}

func isNumber(kind record.Kind) bool {
	return kind == record.Int || kind == record.Float || kind == record.Decimal
}

func compareFloats(x, y float64) int {
	if math.IsNaN(x) || math.IsNaN(y) {
		return -cmp.Compare(x, y) // cmp puts NaN first
	}
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(math.Copysign(1, x), math.Copysign(1, y)))
}

// compareNumbers needs exact arithmetic only for numbers that round to the same float.
func compareNumbers(a, b record.Value) int {
	x, _ := a.CastFloat(64)
	y, _ := b.CastFloat(64)
	if x != y || a.Kind() == record.Decimal && b.Kind() == record.Decimal && bytes.Equal(a.Bytes(), b.Bytes()) {
		return compareFloats(x, y)
	}
	if p, q := exactly(a), exactly(b); p != nil && q != nil {
		return p.Cmp(q)
	}
	return 0
}

// exactly returns nil for a number that is not finite, or absurdly large or small.
func exactly(v record.Value) *big.Rat {
	switch v.Kind() {
	case record.Int:
		return new(big.Rat).SetInt64(v.Int())
	case record.Float:
		return new(big.Rat).SetFloat64(v.Float())
	default:
		r, _ := new(big.Rat).SetString(string(v.Bytes()))
		return r
	}
}

func compareChildren(a, b record.Value) int {
	n := min(a.Len(), b.Len())
	if a.Kind() != record.List {
		n *= 2
	}
	for x, y := a.First(), b.First(); n > 0; n-- {
		if order := Compare(x, y); order != 0 {
			return order
		}
		x, y = x.Next(), y.Next()
	}
	return cmp.Compare(a.Len(), b.Len())
}
