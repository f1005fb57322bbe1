// Package lzo1x compresses and decompresses raw LZO1X blocks.
//
// A block is a series of instructions. SS, the low bits of a match's last
// but one byte, counts 0 to 3 literals that follow the match.
//
//	LLLDDDSS H          near match: LLL+1 (3 to 8) bytes from 1 to 2048 back
//	001LLLLL * DDDDDDSS D   match: L+2 bytes from 1 to 16384 back
//	0001HLLL * DDDDDDSS D   far match: L+2 bytes from 16385 to 49151 back; 16384 ends the block
//	0000LLLL *          after a match with no literals: L+3 literals
//	0000DDSS H          after 1 to 3 literals: 2 bytes from 1 to 1024 back
//	0000DDSS H          after more literals: 3 bytes from 2049 to 3072 back
//
// At *, a length of zero is extended: each zero byte adds 255, and a last byte
// its own value. A block's first byte, if above 17, is 17 plus a count of literals.
package lzo1x

import (
	"encoding/binary"
	"math/bits"
)

const (
	nearDistance   = 2 << 10
	middleDistance = 16 << 10
	maxDistance    = 48<<10 - 1
	maxNearLength  = 8
	minMatch       = 4
	maxTableBits   = 14
)

// Compressor is a greedy compressor's scratch state. The zero value is ready.
type Compressor struct {
	// Where each hash was last seen. The low bits of a place are enough for any distance that a match can have.
	table [1 << maxTableBits]uint16
}

// Append appends src to dst as one block, which is never longer than len(src)*17/16+67.
func (c *Compressor) Append(dst, src []byte) []byte {
	tableBits := min(bits.Len(uint(len(src))), maxTableBits)
	clear(c.table[:1<<tableBits])
	done := 0
	for {
		start, distance := c.find(src, done, 1<<tableBits-1)
		if distance == 0 {
			return append(appendLiterals(dst, src[done:], done == 0), 0x11, 0, 0)
		}
		end := start + minMatch + commonPrefix(src[start+minMatch-distance:], src[start+minMatch:])
		for start > max(done, distance) && src[start-distance-1] == src[start-1] {
			start--
		}
		dst = appendMatch(appendLiterals(dst, src[done:start], done == 0), distance, end-start)
		done = end
	}
}

// find returns the first match from done on, or a distance of 0.
func (c *Compressor) find(src []byte, done int, mask uint64) (start, distance int) {
	// Hashing more bytes than a match needs passes over the shortest, which cost time and save little.
	const hashedBytes, multiplier = 5, 0x9e3779b185ebca87
	for i := max(done, 1); i+8 <= len(src); i += 1 + (i-done)>>5 { // it hurries through incompressible data
		word := binary.LittleEndian.Uint64(src[i : i+8])
		slot := &c.table[word<<(64-8*hashedBytes)*multiplier>>(64-maxTableBits)&mask]
		distance, *slot = int(uint16(i)-*slot), uint16(i)
		if from := i - distance; binary.LittleEndian.Uint32(src[from:from+4]) == uint32(word) && uint(distance-1) < maxDistance {
			return i, distance
		}
	}
	return 0, 0
}

// commonPrefix counts the bytes with which a and b, the shorter, both start.
func commonPrefix(a, b []byte) int {
	n := 0
	for ; n+8 <= len(b); n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func appendLiterals(dst, literals []byte, first bool) []byte {
	switch n := len(literals); {
	case n == 0:
		return dst
	case first && n <= 255-17:
		dst = append(dst, byte(17+n))
	case n <= 3:
		dst[len(dst)-2] |= byte(n)
	default:
		dst = appendLength(dst, 0, 15, n-3)
	}
	return append(dst, literals...)
}

func appendMatch(dst []byte, distance, length int) []byte {
	switch {
	case distance <= nearDistance && length <= maxNearLength:
		distance--
		return append(dst, byte((length-1)<<5|distance&7<<2), byte(distance>>3))
	case distance <= middleDistance:
		distance--
		dst = appendLength(dst, 0x20, 31, length-2)
	default:
		distance -= middleDistance
		dst = appendLength(dst, 0x10|byte(distance>>14<<3), 7, length-2)
	}
	return append(dst, byte(distance<<2), byte(distance>>6))
}

// appendLength appends an instruction whose own bits hold a length of up to most.
func appendLength(dst []byte, instruction byte, most, length int) []byte {
	if length <= most {
		return append(dst, instruction|byte(length))
	}
	dst = append(dst, instruction)
	for length -= most; length > 255; length -= 255 {
		dst = append(dst, 0)
	}
	return append(dst, byte(length))
}
