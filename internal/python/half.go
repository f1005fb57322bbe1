package python

import "math"

// A half-precision float has a sign, five bits of exponent and ten of fraction.
const (
	halfSign     = 1 << 15
	halfOne      = 1 << 10
	halfInfinity = 31 * halfOne
	halfBias     = 25 // for a fraction that is read as an integer
)

func fromHalf(h uint16) float64 {
	var f float64
	switch size := h &^ halfSign; {
	case size > halfInfinity:
		return math.NaN()
	case size == halfInfinity:
		f = math.Inf(1)
	case size < halfOne:
		f = math.Ldexp(float64(size), 1-halfBias)
	default:
		f = math.Ldexp(float64(halfOne+size%halfOne), int(size/halfOne)-halfBias)
	}
	if h&halfSign != 0 {
		return -f
	}
	return f
}

// toHalf returns the nearest half-precision float.
func toHalf(f float64) (h uint16) {
	if math.Signbit(f) {
		h, f = halfSign, -f
	}
	switch {
	case math.IsNaN(f):
		return halfInfinity + halfOne/2
	case f >= 1<<16:
		return h | halfInfinity
	case f == 0:
		return h
	}
	_, exponent := math.Frexp(f)
	exponent = max(exponent-11+halfBias, 1)
	return h | (uint16(exponent-1)*halfOne + uint16(math.RoundToEven(math.Ldexp(f, halfBias-exponent))))
}
