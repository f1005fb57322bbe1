package record

import "strconv"

// AppendScientific appends a decimal number as Python's Decimal and Java's
// BigDecimal print it, with its trailing zeros: 1.50, 1.2E-9, 1E+3. It appends
// nothing, and reports false, if text is not a finite number.
func AppendScientific(dst, text []byte) ([]byte, bool) {
	const mostZeros = 5 // between the point and the first digit
	d, ok := parseDigits(text)
	if !ok {
		return dst, false
	}
	if d.negative {
		dst = append(dst, '-')
	}
	end := len(d.whole) + len(d.fraction)
	first, point := min(d.first, end-1), d.point()
	exponent := 0
	if point > end || first-point > mostZeros {
		exponent, point = point-first-1, first+1
	}
	for i := min(first, point-1); i < end; i++ {
		if i == point {
			dst = append(dst, '.')
		}
		dst = append(dst, d.at(i))
	}
	switch {
	case exponent > 0:
		dst = strconv.AppendInt(append(dst, "E+"...), int64(exponent), 10)
	case exponent < 0:
		dst = strconv.AppendInt(append(dst, 'E'), int64(exponent), 10)
	}
	return dst, true
}
