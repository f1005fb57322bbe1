// Package floattext spells floats as Java and Python do.
package floattext

import (
	"bytes"
	"math"
	"strconv"
)

// AppendJava appends what Float.toString (bits 32) or Double.toString
// (bits 64) gives on JDK 19 and later: 1.0, 0.001, 1.0E7, NaN, -Infinity.
func AppendJava(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f == 0 || size >= 1e-3 && size < 1e7:
		dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
		if f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var buf [32]byte
	text := strconv.AppendFloat(buf[:0], f, 'e', -1, bits)
	if bytes.IndexByte(text, '.') < 0 {
		// Where one digit would do, Java takes the closest two: 4.9E-324.
		text = strconv.AppendFloat(buf[:0], f, 'e', 1, bits)
	}
	e := bytes.IndexByte(text, 'e')
	dst = append(append(dst, text[:e]...), 'E')
	if text[e+1] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(text[e+2:], "0")...)
}
