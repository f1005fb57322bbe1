package record

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// maxDecimalDigits bounds a decimal written out in full, since a few bytes can
// spell any exponent, and big-number arithmetic takes more than linear time.
const maxDecimalDigits = 100_000

// digits is a finite decimal number, as views of its text.
type digits struct {
	negative        bool
	whole, fraction []byte // as written
	exponent        int
	first, end      int // the significant digits, counted through whole and fraction
}

func leadingDigits(text []byte) (run, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

func cutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func parseDigits(text []byte) (d digits, ok bool) {
	text, d.negative = cutSign(text)
	d.whole, text = leadingDigits(text)
	if len(text) > 0 && text[0] == '.' {
		d.fraction, text = leadingDigits(text[1:])
	}
	if d.end = len(d.whole) + len(d.fraction); d.end == 0 {
		return d, false
	}
	if len(text) > 0 && text[0]|0x20 == 'e' {
		const exponentBits = 61 // enough for 18 digits, with room for sums
		exponent, err := strconv.ParseInt(string(text[1:]), 10, exponentBits)
		if err != nil {
			return d, false
		}
		d.exponent, text = int(exponent), nil
	}
	for d.first < d.end && d.at(d.first) == '0' {
		d.first++
	}
	for d.end > d.first && d.at(d.end-1) == '0' {
		d.end--
	}
	return d, len(text) == 0
}

// at returns digit i, which is zero outside the text.
func (d *digits) at(i int) byte {
	if uint(i) < uint(len(d.whole)) {
		return d.whole[i]
	}
	if i -= len(d.whole); uint(i) < uint(len(d.fraction)) {
		return d.fraction[i]
	}
	return '0'
}

func (d *digits) isZero() bool { return d.first == d.end }

// point returns the index of the first digit after the decimal point.
func (d *digits) point() int { return len(d.whole) + d.exponent }

func (d *digits) wholeDigits() int {
	if d.isZero() {
		return 0
	}
	return max(0, d.point()-d.first)
}

func (d *digits) fractionDigits() int {
	if d.isZero() {
		return 0
	}
	return max(0, d.end-d.point())
}

// int64 returns the whole part, if it fits.
func (d *digits) int64() (n int64, fits bool) {
	const maxDigits = 19
	if d.wholeDigits() > maxDigits {
		return 0, false
	}
	var u uint64
	for i := range d.wholeDigits() {
		u = u*10 + uint64(d.at(d.first+i)-'0')
	}
	if d.negative {
		return -int64(u), u <= -math.MinInt64
	}
	return int64(u), u <= math.MaxInt64
}

func (d *digits) equals(e *digits) bool {
	n := d.end - d.first
	if n != e.end-e.first || n > 0 && d.point()-d.first != e.point()-e.first {
		return false
	}
	for i := range n {
		if d.at(d.first+i) != e.at(e.first+i) {
			return false
		}
	}
	return true
}

// spelledBy reports whether f prints as d, at its shortest or with as many digits as d.
func (d *digits) spelledBy(f float64, bits int) bool {
	const longestFloat = 767 // significant digits
	var buf [40]byte
	for _, precision := range [...]int{-1, min(d.end-d.first, longestFloat) - 1} {
		if e, ok := parseDigits(strconv.AppendFloat(buf[:0], f, 'e', precision, bits)); ok && d.equals(&e) {
			return true
		}
	}
	return false
}

// digits parses a finite number, which it first prints into buf unless it is text.
func (v Value) digits(buf []byte) (digits, error) {
	switch v.Kind() {
	case Int:
		buf = strconv.AppendInt(buf, v.Int(), 10)
	case Float:
		if spelling := v.Note(); v.Tag() == JSON && spelling != nil {
			buf = spelling
		} else {
			buf = strconv.AppendFloat(buf, v.Float(), 'g', -1, v.Tag().Bits())
		}
	case Decimal, String:
		buf = v.trimmed()
	}
	d, ok := parseDigits(buf)
	if !ok {
		return d, v.isNot("a decimal number")
	}
	return d, nil
}

// DecimalScale returns how many digits a number has after its point as it is
// written: 2 for 1.50, and -3 for 1E+3.
func (v Value) DecimalScale() (int, error) {
	var buf [32]byte
	d, err := v.digits(buf[:0])
	return len(d.fraction) - d.exponent, err
}

// LeastScale returns how many digits a number needs after its point: 1 for 1.50, and 0 for 1E+3.
func (v Value) LeastScale() (int, error) {
	var buf [32]byte
	d, err := v.digits(buf[:0])
	return d.fractionDigits(), err
}

// fitted parses a number and checks it against a precision (0: any) and a scale.
func (v Value) fitted(buf []byte, precision, scale int) (digits, error) {
	d, err := v.digits(buf)
	switch {
	case err != nil:
		return d, err
	case !d.isZero() && d.end-d.point() > scale:
		return d, Errorf(ErrLossy, "%s has more than %d digits after the point", v.Describe(), scale)
	case precision > 0 && d.wholeDigits() > precision-scale:
		return d, Errorf(ErrLossy, "%s does not fit decimal(%d,%d)", v.Describe(), precision, scale)
	case !d.isZero() && d.point()+scale-d.first > maxDecimalDigits:
		return d, Errorf(ErrLimit, "%s has more than %d digits", v.Describe(), maxDecimalDigits)
	}
	return d, nil
}

// ToDecimal appends a number as the text of a Decimal with scale digits after
// the point and at most precision in all. Precision 0 takes any number, and
// keeps the scale that it was written with.
func (v Value) ToDecimal(dst []byte, precision, scale int) ([]byte, error) {
	var buf [32]byte
	var unscaled [48]byte
	if precision == 0 {
		if v.Kind() == Decimal {
			return append(dst, v.Bytes()...), nil
		}
		scale, _ = v.DecimalScale() // fitted reports the same error
	}
	d, err := v.fitted(buf[:0], precision, scale)
	if err != nil {
		return dst, err
	}
	return appendScaled(dst, d.appendUnscaled(unscaled[:0], scale), scale), nil
}

func (d *digits) appendUnscaled(dst []byte, scale int) []byte {
	if d.isZero() {
		return append(dst, '0')
	}
	if d.negative {
		dst = append(dst, '-')
	}
	for i := d.first; i < d.point()+scale; i++ {
		dst = append(dst, d.at(i))
	}
	return dst
}

// ToUnscaled sets z to a number times 10^scale, which has at most precision
// digits (0: any). Reuse z to avoid allocation.
func (v Value) ToUnscaled(z *big.Int, precision, scale int) error {
	var buf [32]byte
	d, err := v.fitted(buf[:0], precision, scale)
	if err != nil {
		return err
	}
	const digitsInWord = 9
	words := z.Bits()[:0]
	for i, end := d.first, d.point()+scale; i < end && !d.isZero(); {
		next, unit := uint(0), uint(1)
		for stop := min(end, i+digitsInWord); i < stop; i++ {
			next, unit = next*10+uint(d.at(i)-'0'), unit*10
		}
		words = multiplyAdd(words, unit, next)
	}
	if z.SetBits(words); d.negative {
		z.Neg(z)
	}
	return nil
}

// multiplyAdd works in place, where package big would allocate its operands.
func multiplyAdd(words []big.Word, factor, carry uint) []big.Word {
	for i, word := range words {
		high, low := bits.Mul(uint(word), factor)
		low, over := bits.Add(low, carry, 0)
		words[i], carry = big.Word(low), high+over
	}
	if carry != 0 {
		words = append(words, big.Word(carry))
	}
	return words
}

// AppendDecimal appends unscaled times 10^-scale as the text of a Decimal.
func AppendDecimal(dst []byte, unscaled *big.Int, scale int) []byte {
	if unscaled.IsInt64() {
		var buf [24]byte
		return appendScaled(dst, strconv.AppendInt(buf[:0], unscaled.Int64(), 10), scale)
	}
	return appendScaled(dst, unscaled.Append(nil, 10), scale)
}

// appendScaled places the point in an integer's text. A scale that is negative,
// or far beyond the digits, becomes an exponent, so the scale can be read back.
func appendScaled(dst, unscaled []byte, scale int) []byte {
	const mostZeros = 80
	unscaled, negative := cutSign(unscaled)
	if negative {
		dst = append(dst, '-')
	}
	switch point := len(unscaled) - scale; {
	case scale == 0:
		return append(dst, unscaled...)
	case scale < 0:
		return strconv.AppendInt(append(append(dst, unscaled...), "E+"...), -int64(scale), 10)
	case point > 0:
		return append(append(append(dst, unscaled[:point]...), '.'), unscaled[point:]...)
	case point < -mostZeros:
		return strconv.AppendInt(append(append(dst, unscaled...), "E-"...), int64(scale), 10)
	default:
		dst = append(dst, "0."...)
		for range -point {
			dst = append(dst, '0')
		}
		return append(dst, unscaled...)
	}
}
