// Package digits prints integers, about twice as fast as strconv does the long ones that ids and times are.
package digits

import (
	"encoding/binary"
	"math/bits"
)

const (
	eight = 100_000_000
	zeros = 0x3030303030303030
)

// Append appends n in decimal.
func Append(dst []byte, n int64) []byte {
	u := uint64(n)
	if n < 0 {
		dst, u = append(dst, '-'), -u
	}
	switch {
	case u < eight:
		return appendLeading(dst, u)
	case u < eight*eight:
		dst = appendLeading(dst, u/eight)
	default:
		dst = binary.LittleEndian.AppendUint64(appendLeading(dst, u/(eight*eight)), spread(u/eight%eight)|zeros)
	}
	return binary.LittleEndian.AppendUint64(dst, spread(u%eight)|zeros)
}

// appendLeading appends a number of at most eight digits, without zeros before it.
func appendLeading(dst []byte, u uint64) []byte {
	digits := spread(u)
	unused := bits.TrailingZeros64(digits|1<<56) / 8
	if cap(dst)-len(dst) < 8 { // so that the spare bytes never make dst grow
		var buf [8]byte
		binary.LittleEndian.PutUint64(buf[:], digits|zeros)
		return append(dst, buf[unused:]...)
	}
	return binary.LittleEndian.AppendUint64(dst, (digits|zeros)>>(8*unused))[:len(dst)+8-unused]
}

// spread puts each of eight digits in a byte of its own, the first lowest. It
// halves all groups of digits at once, dividing by multiplying and shifting.
func spread(u uint64) uint64 {
	fours := u/10_000 | u%10_000<<32
	hundreds := fours * 10_486 >> 20 & 0x7f_0000007f
	twos := hundreds | (fours-hundreds*100)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (twos-tens*10)<<8
}
