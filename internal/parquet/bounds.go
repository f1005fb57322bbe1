package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/record"
)

// longestBound keeps large values out of the footer.
const longestBound = 1024

// bounds are the least and greatest of some values, by which readers skip row groups.
type bounds struct {
	least, most []byte // nil: there are no values
	unknown     bool   // there is a NaN, or a bound is too long
}

// compare orders the values of a leaf that hfmt describes.
func (l *leaf) compare(a, b []byte) int {
	switch {
	case l.width == 0:
		return bytes.Compare(a[lengthSize:], b[lengthSize:])
	case l.physical == format.Int64:
		return cmp.Compare(int64(binary.LittleEndian.Uint64(a)), int64(binary.LittleEndian.Uint64(b)))
	case l.physical == format.Int32:
		return cmp.Compare(int32(binary.LittleEndian.Uint32(a)), int32(binary.LittleEndian.Uint32(b)))
	case l.Kind == record.Float:
		return cmp.Compare(floatOf(a), floatOf(b)) // a NaN is least
	default:
		return cmp.Or(cmp.Compare(int8(a[0]), int8(b[0])), bytes.Compare(a, b))
	}
}

// boundsOf takes the place of a late value as a hint.
func boundsOf(l *leaf, values []byte, late int) (b bounds) {
	switch {
	case len(values) == 0:
	case l.physical == format.Int64:
		return boundsOfLongs(values)
	case l.width == 0:
		b = boundsOfArrays(l, values, late)
	default:
		for value := range slices.Chunk(values, l.width) {
			b.add(l, value)
		}
	}
	if max(len(b.least), len(b.most)) > longestBound || l.Kind == record.Float && b.least != nil && math.IsNaN(floatOf(b.least)) {
		return bounds{unknown: true}
	}
	return bounds{least: bytes.Clone(b.least), most: bytes.Clone(b.most)}
}

func boundsOfLongs(values []byte) bounds {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for ; len(values) >= 8; values = values[8:] {
		n := int64(binary.LittleEndian.Uint64(values))
		least, most = min(least, n), max(most, n)
	}
	return bounds{least: binary.LittleEndian.AppendUint64(nil, uint64(least)), most: binary.LittleEndian.AppendUint64(nil, uint64(most))}
}

// boundsOfArrays starts from the first value and a late one. Few others then lie outside,
// even in sorted data, and most show it in the word after the start that the bounds share.
func boundsOfArrays(l *leaf, values []byte, late int) (b bounds) {
	b.add(l, values[:sizeWithLength(values)])
	if late < len(values) {
		b.add(l, values[late:][:sizeWithLength(values[late:])])
	}
	shared, low, high := b.split()
	for len(values) > 0 {
		value := values[:lengthSize+int(binary.LittleEndian.Uint32(values))]
		values = values[len(value):]
		if text := value[lengthSize:]; bytes.HasPrefix(text, shared) {
			if word := firstWord(text[len(shared):]); low < word && word < high {
				continue
			}
		}
		if b.add(l, value) {
			shared, low, high = b.split()
		}
	}
	return b
}

// split returns the start that the bounds of arrays share, and the word after it in each.
func (b *bounds) split() (shared []byte, low, high uint64) {
	least, most := b.least[lengthSize:], b.most[lengthSize:]
	n := 0
	for n < min(len(least), len(most), longestBound) && least[n] == most[n] {
		n++
	}
	return least[:n], firstWord(least[n:]), firstWord(most[n:])
}

// firstWord returns a number that is less only if b is.
func firstWord(b []byte) uint64 { return bits.ReverseBytes64(loadWord(b)) }

// add reports whether value has widened the bounds.
func (b *bounds) add(l *leaf, value []byte) bool {
	switch {
	case b.least == nil:
		b.least, b.most = value, value
	case l.compare(value, b.most) > 0:
		b.most = value
	case l.compare(value, b.least) < 0:
		b.least = value
	default:
		return false
	}
	return true
}

func (b *bounds) unite(l *leaf, other bounds) {
	if b.unknown = b.unknown || other.unknown; other.least != nil {
		b.add(l, other.least)
		b.add(l, other.most)
	}
}

func (b *bounds) statistics(l *leaf, nulls int64) format.Statistics {
	if b.unknown || b.least == nil {
		return format.Statistics{NullCount: nulls}
	}
	least, most := bytes.Clone(b.least), bytes.Clone(b.most)
	if l.width == 0 {
		least, most = least[lengthSize:], most[lengthSize:]
	}
	// The format asks for bounds that hold both zeros.
	const signBit = 0x80
	if l.Kind == record.Float && floatOf(least) == 0 {
		least[l.width-1] = signBit
	}
	if l.Kind == record.Float && floatOf(most) == 0 {
		most[l.width-1] = 0
	}
	return format.Statistics{NullCount: nulls, MinValue: least, MaxValue: most}
}
