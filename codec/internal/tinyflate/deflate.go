// Package tinyflate handles the deflate streams (RFC 1951) of single records.
// At that size, a general library spends its time on setting up, and stores
// its input rather than compress it.
package tinyflate

import (
	"encoding/binary"
	"math/bits"
)

// MaxPlain is the longest input that Deflate takes.
const MaxPlain = 256

// The first three bits of a stream of one block.
const (
	finalStored  = 0b001
	finalFixed   = 0b011
	finalDynamic = 0b101
)

const (
	endOfBlock = 256
	minMatch   = 3
)

// Deflate appends src to dst as one block, with the fixed codes or else stored.
func Deflate(dst, src []byte) []byte {
	const storedOverhead = 5
	w := bitWriter{dst: dst}
	w.write(finalFixed, 3)
	var seen [512]uint8 // where each hash of three bytes last was
	for i, covered := 0, 0; i < len(src); i++ {
		from := i
		if i+minMatch <= len(src) {
			slot := &seen[(uint32(src[i])|uint32(src[i+1])<<8|uint32(src[i+2])<<16)*0x9e3779b1>>23]
			from, *slot = int(*slot), uint8(i)
		}
		if i < covered {
			continue
		}
		length := 0
		for from < i && i+length < len(src) && src[from+length] == src[i+length] {
			length++
		}
		if length < minMatch {
			w.writeSymbol(int(src[i]))
			continue
		}
		w.writeMatch(length, i-from)
		covered = i + length
	}
	w.writeSymbol(endOfBlock)
	if out := w.finish(); len(out)-len(dst) <= len(src)+storedOverhead {
		return out
	}
	n := uint16(len(src))
	return append(append(w.dst[:len(dst)], finalStored, byte(n), byte(n>>8), byte(^n), byte(^n>>8)), src...)
}

// fixedCode returns a literal's or length's fixed code, in the order of its writing.
func fixedCode(symbol int) (code, length int) {
	switch {
	case symbol < 144:
		code, length = 0x30+symbol, 8
	case symbol < endOfBlock:
		code, length = 0x190+symbol-144, 9
	case symbol < 280:
		code, length = symbol-endOfBlock, 7
	default:
		code, length = 0xc0+symbol-280, 8
	}
	return reverse(code, length), length
}

func reverse(code, length int) int { return int(bits.Reverse16(uint16(code)) >> (16 - length&15)) }

type bitWriter struct {
	dst   []byte
	bits  uint64
	count int
}

func (w *bitWriter) write(value, count int) {
	w.bits |= uint64(value) << w.count
	if w.count += count; w.count >= 32 {
		w.dst, w.bits, w.count = binary.LittleEndian.AppendUint32(w.dst, uint32(w.bits)), w.bits>>32, w.count-32
	}
}

func (w *bitWriter) writeSymbol(symbol int) { w.write(fixedCode(symbol)) }

// writeMatch writes each number as a symbol for its leading bits, and then the others.
func (w *bitWriter) writeMatch(length, distance int) {
	length, distance = length-minMatch, distance-1
	extra := max(0, bits.Len(uint(length))-3)
	w.writeSymbol(endOfBlock + 1 + 4*extra + length>>extra)
	w.write(length&(1<<extra-1), extra)
	extra = max(0, bits.Len(uint(distance))-2)
	w.write(reverse(2*extra+distance>>extra, 5), 5)
	w.write(distance&(1<<extra-1), extra)
}

func (w *bitWriter) finish() []byte {
	for ; w.count > 0; w.bits, w.count = w.bits>>8, w.count-8 {
		w.dst = append(w.dst, byte(w.bits))
	}
	return w.dst
}
