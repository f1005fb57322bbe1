package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// runs reads Parquet's mix of repeated and bit-packed integers a few at a time.
// The library decodes them all at once, and so allocates what a damaged count asks for.
type runs struct {
	rest   []byte
	width  int
	left   int    // values in the current run
	value  uint32 // of a repeated run
	packed []byte // of a bit-packed run; nil for a repeated one
	bit    int    // in packed
	old    bool   // packed from the high bits down
}

// levelRuns reads levels up to most. If that is 0, they are not stored.
func levelRuns(data []byte, most uint8) runs {
	if most == 0 {
		return runs{left: math.MaxInt}
	}
	return runs{rest: data, width: bits.Len8(most)}
}

// oldPackedRuns reads the deprecated BIT_PACKED encoding.
func oldPackedRuns(data []byte, width int) runs {
	return runs{packed: data, width: width, left: 8 * len(data) / width, old: true}
}

// nextRun reports whether there is one.
func (r *runs) nextRun() bool {
	header, n := binary.Uvarint(r.rest)
	if n <= 0 || header > math.MaxUint32 {
		return false
	}
	r.rest, r.left, r.packed, r.bit, r.value = r.rest[n:], int(header>>1), nil, 0, 0
	if header&1 == 0 {
		size := (r.width + 7) / 8
		if size > len(r.rest) {
			return false
		}
		for i, b := range r.rest[:size] {
			r.value |= uint32(b) << (8 * i)
		}
		r.rest = r.rest[size:]
	} else if r.left *= 8; r.width > 0 {
		r.left = min(r.left, 8*len(r.rest)/r.width) // some writers leave out the padding
		r.packed, r.rest = r.rest, r.rest[(r.left*r.width+7)/8:]
	}
	return true
}

// readRuns fills dst, and reports whether there were enough values.
func readRuns[T uint8 | uint32](r *runs, dst []T) bool {
	for len(dst) > 0 {
		if r.left == 0 && !r.nextRun() {
			return false
		}
		n := min(r.left, len(dst))
		if r.packed != nil {
			unpack(r, dst[:n])
		} else if n > 0 {
			dst[0] = T(r.value)
			for filled := 1; filled < n; {
				filled += copy(dst[filled:n], dst[:filled])
			}
		}
		dst, r.left = dst[n:], r.left-n
	}
	return true
}

func unpack[T uint8 | uint32](r *runs, dst []T) {
	packed, bit, width, mask := r.packed, r.bit, r.width, uint64(1)<<r.width-1
	for i := range dst {
		if word := loadWord(packed[bit>>3:]); r.old {
			dst[i] = T(bits.ReverseBytes64(word) >> (64 - width - bit&7) & mask)
		} else {
			dst[i] = T(word >> (bit & 7) & mask)
		}
		bit += width
	}
	r.bit = bit
}

// loadWord returns the first eight bytes, with zeros after a shorter b.
func loadWord(b []byte) uint64 {
	if len(b) < 8 {
		var padded [8]byte
		copy(padded[:], b)
		b = padded[:]
	}
	return binary.LittleEndian.Uint64(b)
}
