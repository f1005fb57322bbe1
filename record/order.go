package record

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/hfmt/hfmt/internal/short"
)

// The byte that starts each sort of value in a key, in the order that they sort.
const (
	keyEnd byte = iota // of a container
	keyNull
	keyFalse
	keyTrue
	keyNumber
	keyString
	keyBytes
	keyDate
	keyTime
	keyTimestamp
	keyList
	keyMap
	keyStruct
)

// A number's key is the float nearest to it, then one of these, then its digits unless it is that float.
const (
	belowFloat byte = iota
	atFloat
	aboveFloat
)

const (
	signBit = 1 << 63
	// Every integer up to this size is a float, and every float from it on is an integer.
	exactFloats = 1 << 53
)

// AppendKey appends bytes that compare as v does, and that no other key starts with.
//
// Keys ignore how a value was spelled: 1, 1.0 and the decimal 1.00 are equal, and so
// are maps or sets in any order. The order is Hadoop's for its Writables: text and
// bytes by unsigned byte, -0.0 before 0.0, and NaN after every other number. Lists
// and structs compare part by part. Values of different kinds are in the order of [Kind].
func AppendKey(dst []byte, v Value) []byte { return appendKey(dst, v, keyStruct) }

// AppendLooseKey is [AppendKey], except that a Struct equals a Map with the same entries.
func AppendLooseKey(dst []byte, v Value) []byte { return appendKey(dst, v, keyMap) }

func appendKey(dst []byte, v Value, structAs byte) []byte {
	switch v.Kind() {
	case String:
		return appendEscaped(append(dst, keyString), v.Bytes())
	case Bytes:
		return appendEscaped(append(dst, keyBytes), v.Bytes())
	case Null:
		return append(dst, keyNull)
	case Bool:
		return append(dst, keyFalse+byte(v.Int()))
	case Int:
		if n := v.Int(); n < -exactFloats || n > exactFloats {
			return appendLargeIntKey(dst, n)
		}
		return append(appendFloatKey(dst, float64(v.Int())), atFloat)
	case Float:
		return append(appendFloatKey(dst, v.Float()), atFloat)
	case Decimal:
		return appendDecimalKey(dst, v)
	case Date:
		return binary.BigEndian.AppendUint64(append(dst, keyDate), uint64(v.Int())^signBit)
	case Time, Timestamp:
		m := v.Moment()
		dst = append(dst, keyTime+byte(v.Kind()-Time))
		dst = binary.BigEndian.AppendUint64(dst, uint64(m.Seconds)^signBit)
		return binary.BigEndian.AppendUint32(dst, uint32(m.Nanos))
	default:
		return appendContainerKey(dst, v, structAs)
	}
}

// appendEscaped writes a zero byte as 00 ff, and ends with 00 00.
func appendEscaped(dst, b []byte) []byte {
	for {
		zero := bytes.IndexByte(b, 0)
		if zero < 0 {
			return append(short.Append(dst, b), 0, 0)
		}
		dst, b = append(append(dst, b[:zero]...), 0, 0xff), b[zero+1:]
	}
}

func appendFloatKey(dst []byte, f float64) []byte {
	bits := math.Float64bits(f)
	switch {
	case math.IsNaN(f):
		bits = math.MaxUint64
	case bits&signBit != 0:
		bits = ^bits
	default:
		bits |= signBit
	}
	return binary.BigEndian.AppendUint64(append(dst, keyNumber), bits)
}

func appendLargeIntKey(dst []byte, n int64) []byte {
	f, side := float64(n), aboveFloat
	dst = appendFloatKey(dst, f)
	if f >= -math.MinInt64 || n < int64(f) {
		side = belowFloat
	} else if n == int64(f) {
		return append(dst, atFloat)
	}
	var buf [20]byte
	d, _ := parseDigits(strconv.AppendInt(buf[:0], n, 10))
	return d.appendKey(append(dst, side))
}

// appendDecimalKey takes a float with a fraction to stand for its shortest digits, so 0.1 equals 0.1.
func appendDecimalKey(dst []byte, v Value) []byte {
	d, finite := parseDigits(v.trimmed())
	f, _ := v.CastFloat(64)
	if finite && d.isZero() {
		f = 0 // whatever its sign
	}
	dst = appendFloatKey(dst, f)
	order := 0
	switch {
	case !finite || d.isZero():
	case math.IsInf(f, 0):
		order = -int(math.Copysign(1, f))
	case f == 0:
		order = int(math.Copysign(1, f))
	default:
		order = d.compareFloat(f)
	}
	if dst = append(dst, byte(int(atFloat)+order)); order == 0 {
		return dst
	}
	return d.appendKey(dst)
}

// compareFloat compares d with f, which has its sign and is not zero.
func (d *digits) compareFloat(f float64) int {
	var text, own, other [40]byte
	format, precision := byte('e'), -1
	if math.Abs(f) >= exactFloats {
		format, precision = 'f', 0
	}
	e, _ := parseDigits(strconv.AppendFloat(text[:0], f, format, precision, 64))
	return bytes.Compare(d.appendKey(own[:0]), e.appendKey(other[:0]))
}

// appendKey orders numbers of one sign that are not zero.
func (d *digits) appendKey(dst []byte) []byte {
	start := len(dst)
	dst = binary.BigEndian.AppendUint64(dst, uint64(d.point()-d.first)^signBit)
	for i := d.first; i < d.end; i += 2 {
		dst = append(dst, 1+(d.at(i)-'0')*10+d.at(i+1)-'0')
	}
	if dst = append(dst, 0); d.negative {
		InvertKey(dst[start:])
	}
	return dst
}

// InvertKey changes a key so that it sorts in the opposite order.
func InvertKey(key []byte) {
	for i, b := range key {
		key[i] = ^b
	}
}

func appendContainerKey(dst []byte, v Value, structAs byte) []byte {
	lead := [...]byte{keyList, keyMap, structAs}[v.Kind()-List]
	unordered := lead == keyMap || v.Tag() == Set || v.Tag() == FrozenSet
	dst = append(dst, lead)
	var few [16][2]int
	parts, start := few[:0], len(dst)
	for left, child := v.Len(), v.First(); left > 0; left-- {
		from := len(dst)
		dst, child = appendKey(dst, child, structAs), child.Next()
		if lead != keyList {
			dst, child = appendKey(dst, child, structAs), child.Next()
		}
		if unordered {
			parts = append(parts, [2]int{from, len(dst)})
		}
	}
	return append(sortParts(dst, start, parts), keyEnd)
}

// sortParts puts in order the parts that make up key[start:].
func sortParts(key []byte, start int, parts [][2]int) []byte {
	compare := func(a, b [2]int) int { return bytes.Compare(key[a[0]:a[1]], key[b[0]:b[1]]) }
	if slices.IsSortedFunc(parts, compare) {
		return key
	}
	slices.SortFunc(parts, compare)
	end := len(key)
	for _, part := range parts {
		key = append(key, key[part[0]:part[1]]...)
	}
	return append(key[:start], key[end:]...)
}
