// Package digits prints integers, about twice as fast as strconv does the long ones that ids and times are.
package digits

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

const (
	eight = 100_000_000
	zeros = 0x3030303030303030
)

// Append appends n in decimal. It may change the spare capacity of dst.
func Append(dst []byte, n int64) []byte {
	const longest = len("-9223372036854775808")
	at, u := len(dst), uint64(n)
	if cap(dst)-at < longest { // so that the spare bytes never make dst grow
		return strconv.AppendInt(dst, n, 10)
	}
	if dst = dst[:at+longest]; n < 0 {
		dst[at], at, u = '-', at+1, -u
	}
	size := count(u)
	end, leading := at+size, u
	if size > 16 {
		leading = u / (eight * eight)
	} else if size > 8 {
		leading = u / eight
	}
	binary.LittleEndian.PutUint64(dst[at:], (spread(leading)|zeros)>>(-8*size&63))
	if size > 16 {
		binary.LittleEndian.PutUint64(dst[end-16:], spread(u/eight%eight)|zeros)
	}
	if size > 8 {
		binary.LittleEndian.PutUint64(dst[end-8:], spread(u%eight)|zeros)
	}
	return dst[:end]
}

var powers = [32]uint64{0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// count returns how many digits u has. It does not wait for the digits, so neither does whatever is appended after them.
func count(u uint64) int {
	n := bits.Len64(u) * 1233 >> 12 // times log10(2)
	if u >= powers[n&31] {
		n++
	}
	return n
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
