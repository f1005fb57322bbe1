package bzblock

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

const (
	eachByte     = 0x0101010101010101
	checksumStep = 16 << 10
)

// appendRuns is the first step of compression: four equal bytes are followed by a count of more.
func appendRuns(dst, plain []byte) []byte {
	const maxCount = 251
	for len(plain) > 0 {
		n := literalLength(plain)
		dst = append(dst, plain[:n]...)
		last, count := plain[n-1], 0
		if n < 4 || plain[n-2] != last || plain[n-3] != last || plain[n-4] != last {
			break
		}
		for count < maxCount && n+count < len(plain) && plain[n+count] == last {
			count++
		}
		dst, plain = append(dst, byte(count)), plain[n+count:]
	}
	return dst
}

// expander undoes the first step of compression a little at a time, since a block can grow to 46 MB.
type expander struct {
	runs    []byte
	literal int // bytes at the start of runs that stand for themselves; a count or the end follows
	repeat  int // copies of last that are due
	last    byte
}

func (e *expander) expand(p []byte) int {
	n := 0
	for n < len(p) {
		switch {
		case e.repeat > 0:
			part := p[n:min(len(p), n+e.repeat)]
			fill(part, e.last)
			n, e.repeat = n+len(part), e.repeat-len(part)
		case len(e.runs) == 0:
			return n
		case e.literal == 0:
			e.literal = literalLength(e.runs)
		default:
			copied := copy(p[n:], e.runs[:e.literal])
			n, e.runs, e.literal = n+copied, e.runs[copied:], e.literal-copied
			if e.literal == 0 && len(e.runs) > 0 {
				e.last, e.repeat, e.runs = p[n-1], int(e.runs[0]), e.runs[1:]
			}
		}
	}
	return n
}

// literalLength returns the length of b up to the end of its first four equal bytes.
func literalLength(b []byte) int {
	for i := 3; i < len(b); {
		switch {
		case b[i] != b[i-1]:
			i += 3
		case b[i] == b[i-2] && b[i] == b[i-3]:
			return i + 1
		default:
			i++
		}
	}
	return len(b)
}

func fill(b []byte, c byte) {
	for ; len(b) >= 8; b = b[8:] {
		binary.LittleEndian.PutUint64(b, uint64(c)*eachByte)
	}
	for i := range b {
		b[i] = c
	}
}

// checksum returns bzip2's CRC of what text holds. It is the usual CRC-32 in
// the other bit order, so mirroring each byte lets the processor's own code do
// the work. len(buf) is a multiple of 8.
func checksum(text expander, buf []byte) uint32 {
	var sum uint32
	for n := text.expand(buf); n > 0; n = text.expand(buf) {
		for i := 0; i < n; i += 8 {
			word := buf[i : i+8]
			binary.BigEndian.PutUint64(word, bits.Reverse64(binary.LittleEndian.Uint64(word)))
		}
		sum = crc32.Update(sum, crc32.IEEETable, buf[:n])
	}
	return bits.Reverse32(sum)
}
