package tinyflate

import (
	"encoding/binary"
	"math/bits"
	"sync"
)

const (
	maxStored = 512
	// maxCodeBits is what the rarest of a few hundred symbols needs.
	maxCodeBits = 9
)

// padded holds a stream, and enough zeros after it for a word to be loaded anywhere.
type padded [maxStored + 8]byte

// load returns at least 57 bits. Past the array it wraps around, and callers check the position.
func (p *padded) load(position int) uint64 {
	return binary.LittleEndian.Uint64(p[position>>3&(maxStored-1):]) >> (position & 7)
}

// table maps the next bits to a symbol, above four bits for its code's length.
type table struct {
	mask    uint64
	entries [1 << maxCodeBits]uint16
}

func (t *table) lookup(word uint64) (symbol, length int) {
	entry := t.entries[word&t.mask&(1<<maxCodeBits-1)]
	return int(entry >> 4), int(entry & 15)
}

func (t *table) set(symbol, code, length int) {
	for i := code; i <= int(t.mask); i += 1 << (length & 15) {
		t.entries[i&(1<<maxCodeBits-1)] = uint16(symbol<<4 | length)
	}
}

type tables struct {
	symbols, distances table
	fixed              bool
}

var fixedTables = sync.OnceValue(func() *tables {
	t := &tables{symbols: table{mask: 1<<9 - 1}, distances: table{mask: 1<<5 - 1}, fixed: true}
	for symbol := range 288 {
		code, length := fixedCode(symbol)
		t.symbols.set(symbol, code, length)
	}
	for symbol := range 32 {
		t.distances.set(symbol, reverse(symbol, 5), 5)
	}
	return t
})

// Inflate decodes src into dst, all of which it may overwrite, if src is exactly
// one short and plainly valid block that fits. Otherwise ok is false, and a full
// decoder must judge the stream.
func Inflate(dst, src []byte) (n int, ok bool) {
	if len(src) == 0 || len(src) > maxStored {
		return 0, false
	}
	var in padded
	copy(in[:], src)
	switch src[0] & 7 {
	case finalStored:
		n, header := len(src)-5, uint32(in.load(8))
		return n, n >= 0 && header == uint32(^n<<16|n) && copy(dst, src[5:]) == n
	case finalFixed:
		return fixedTables().inflate(dst, &in, 3, 8*len(src))
	case finalDynamic:
		var t tables
		if position, ok := t.read(&in, 3); ok {
			return t.inflate(dst, &in, position, 8*len(src))
		}
	}
	return 0, false
}

func (t *tables) inflate(dst []byte, in *padded, position, end int) (n int, ok bool) {
	for position < end && n+8 <= len(dst) {
		word := in.load(position)
		if t.fixed {
			text, count := fixedASCII(word)
			binary.LittleEndian.PutUint64(dst[n:], text)
			if n, position = n+count, position+8*count; count == 7 {
				continue
			}
			word = in.load(position)
		}
		symbol, length := t.symbols.lookup(word)
		for left := 56/maxCodeBits - 1; symbol < endOfBlock && left > 0 && !t.fixed; left-- {
			dst[n], n, position, word = byte(symbol), n+1, position+length, word>>(length&15)
			symbol, length = t.symbols.lookup(word)
		}
		switch position += length; {
		case symbol < endOfBlock:
			dst[n], n = byte(symbol), n+1
		case symbol == endOfBlock:
			return n, position <= end && position > end-8
		default:
			size, distance, used := t.readMatch(symbol, in.load(position))
			if distance > n || size > len(dst)-n {
				return 0, false
			}
			for i := n; i < n+size; i++ {
				dst[i] = dst[i-distance]
			}
			n, position = n+size, position+used
		}
	}
	return 0, false
}

// fixedASCII decodes the up to seven ASCII bytes that word starts with, all at
// once: the fixed code of each is its value plus 0x30, in 8 mirrored bits.
func fixedASCII(word uint64) (text uint64, count int) {
	const eachByte = 0x0101010101010101
	text = bits.ReverseBytes64(bits.Reverse64(word)) - 0x30*eachByte
	return text, bits.TrailingZeros64(text&(0x80*eachByte)|1<<63) / 8
}

// readMatch completes a length symbol. An invalid match has a distance that no output reaches.
func (t *tables) readMatch(symbol int, word uint64) (length, distance, used int) {
	const longest, lastDistance, unreachable = 28, 29, 1<<31 - 1
	symbol -= endOfBlock + 1
	extra := max(0, symbol/4-1)
	length = minMatch + (symbol-4*extra)<<extra + int(word&(1<<extra-1))
	if symbol == longest {
		length, extra = 258, 0
	}
	code, codeLength := t.distances.lookup(word >> extra)
	if symbol > longest || code > lastDistance {
		return 0, unreachable, 0
	}
	used, extra = extra+codeLength, max(0, code/2-1)
	return length, 1 + (code-2*extra)<<extra + int(word>>used&(1<<extra-1)), used + extra
}
