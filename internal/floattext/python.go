package floattext

import (
	"math"
	"strconv"
)

// AppendPython appends the shortest digits that read back as a finite f at
// the given width, as Python's repr lays them out: 1.0, 0.0001, 1e-05, 1e+16.
func AppendPython(dst []byte, f float64, bits int) []byte {
	const smallestPlain, largestPlain = 1e-4, 1e16
	size := math.Abs(f)
	if size >= largestPlain || size < smallestPlain && size != 0 {
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	// Most floats in data were typed with few digits. No two numbers of 15 digits
	// are the same float64, so one that reads back as f is the shortest.
	const scale = 1e6
	if size < 1e15/scale && bits == 64 {
		if scaled := int64(size*scale + 0.5); float64(scaled)/scale == size {
			if math.Signbit(f) {
				dst = append(dst, '-')
			}
			dst = append(strconv.AppendInt(dst, scaled/scale, 10), '.')
			for rest := scaled % scale; ; {
				rest *= 10
				if dst, rest = append(dst, byte('0'+rest/scale)), rest%scale; rest == 0 {
					return dst
				}
			}
		}
	}
	if dst = strconv.AppendFloat(dst, f, 'f', -1, bits); f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}
