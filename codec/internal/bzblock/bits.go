package bzblock

import (
	"encoding/binary"
	"sync"
)

// Peek returns the n bits, at most 56, at a bit position. Zeros follow src.
func Peek(src []byte, position, n int) uint64 { return load(src, position) >> (64 - n) }

// load returns at least 56 bits, at the top of a word.
func load(src []byte, position int) uint64 {
	if i := position >> 3; i+8 <= len(src) {
		return binary.BigEndian.Uint64(src[i:]) << (position & 7)
	}
	return loadTail(src, position)
}

func loadTail(src []byte, position int) uint64 {
	var word [8]byte
	copy(word[:], src[min(position>>3, len(src)):])
	return binary.BigEndian.Uint64(word[:]) << (position & 7)
}

type bitReader struct {
	src      []byte
	position int
}

func (r *bitReader) read(n int) uint64 {
	r.position += n
	return Peek(r.src, r.position-n, n)
}

// markShifts says, for each byte, after how many bits of the byte before it a mark could have started.
var markShifts = sync.OnceValue(func() *[256]uint8 {
	var shifts [256]uint8
	for shift := range 8 {
		shifts[byte(uint64(BlockMark)>>(32+shift))] |= 1 << shift
		shifts[byte(uint64(EndMark)>>(32+shift))] |= 1 << shift
	}
	return &shifts
})

// FindMark returns the first bit position, from the given one on, at which src
// has a whole mark, or -1. Compressed data can hold a mark by chance.
func FindMark(src []byte, from int) int {
	shifts := markShifts()
	for i := from>>3 + 1; i < len(src); i++ {
		for position, left := 8*(i-1), shifts[src[i]]; left != 0; position, left = position+1, left>>1 {
			if left&1 == 0 || position < from || position+MarkBits > 8*len(src) {
				continue
			}
			if mark := Peek(src, position, MarkBits); mark == BlockMark || mark == EndMark {
				return position
			}
		}
	}
	return -1
}
