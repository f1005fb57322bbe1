package textformat

import (
	"bytes"
	"math"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

const (
	safeIntDigits   = 18 // always fit an int64
	safeFloatDigits = 15 // always survive a float64
	mostFloatDigits = 17 // tell any two float64s apart
)

func isDigit(c byte) bool { return c-'0' <= 9 }

// number adds the number at p.at.
func (p *jsonParser) number() bool {
	start := p.at
	negative := p.take('-')
	first := p.at
	mantissa, whole := p.digits(0)
	if whole == 0 {
		p.at = start
		return p.word()
	}
	if whole > 1 && p.data[first] == '0' {
		return p.unexpected(first+1, "a number without leading zeros")
	}
	fraction := 0
	if p.take('.') {
		if mantissa, fraction = p.digits(mantissa); fraction == 0 {
			return p.unexpected(p.at, "a digit")
		}
	}
	if negative {
		mantissa = -mantissa
	}
	switch text := p.data[start:p.at]; {
	case p.peek()|0x20 == 'e':
		return p.exponent(start)
	case fraction == 0 && whole <= safeIntDigits && (mantissa != 0 || !negative):
		p.tree.AddInt(record.Plain, mantissa)
	case fraction == 0 && whole > safeIntDigits:
		p.longInteger(text)
	case whole+fraction > safeFloatDigits || mantissa == 0:
		p.fractional(text)
	default:
		f := float64(mantissa) / math.Pow10(fraction) // both are exact, so this is the nearest
		p.float(f, text, (fraction == 1 || mantissa%10 != 0) && math.Abs(f) >= smallestPlain)
	}
	return true
}

// float adds a Float. A spelling other than ours, such as 1.50, goes with it as its note.
func (p *jsonParser) float(f float64, text []byte, ourSpelling bool) {
	if ourSpelling {
		p.tree.AddFloat(record.Plain, f)
	} else {
		p.tree.Annotate(p.tree.AddFloat(record.JSON, f), text)
	}
}

// digits reads a run of digits onto the end of n, which may overflow.
func (p *jsonParser) digits(n int64) (value int64, count int) {
	data, at := p.data, p.at
	for ; at < len(data) && isDigit(data[at]); at++ {
		n = n*10 + int64(data[at]-'0')
	}
	count, p.at = at-p.at, at
	return n, count
}

func (p *jsonParser) exponent(start int) bool {
	if p.at++; !p.take('+') {
		p.take('-')
	}
	switch _, count := p.digits(0); {
	case count == 0:
		return p.unexpected(p.at, "a digit")
	case count > safeIntDigits:
		p.err = record.Errorf(record.ErrUnsupported, "a JSON number's exponent has more than %d digits", safeIntDigits)
		return false
	}
	p.fractional(p.data[start:p.at])
	return true
}

func (p *jsonParser) longInteger(text []byte) {
	if len(text) <= len("-9223372036854775808") {
		if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			p.tree.AddInt(record.Plain, n)
			return
		}
	}
	p.tree.AddBytes(record.Decimal, record.BigInt, text)
}

// fractional adds a Float if text is how some program prints one, and otherwise a Decimal.
func (p *jsonParser) fractional(text []byte) {
	var buf [32]byte
	f, _ := strconv.ParseFloat(string(text), 64) // out of range gives an infinity, whose digits differ
	if ours := bytes.Equal(appendFloat(buf[:0], f, 64), text); ours || printsAs(f, text) {
		p.float(f, text, ours)
	} else {
		p.tree.AddBytes(record.Decimal, record.Plain, text)
	}
}

// printsAs reports whether f has a number's digits, at its shortest or rounded to as many.
func printsAs(f float64, number []byte) bool {
	var given, text, own [32]byte
	digits, fits := significantDigits(given[:0], number)
	if !fits {
		return false
	}
	for _, precision := range [...]int{-1, len(digits) - 1} {
		got, _ := significantDigits(own[:0], strconv.AppendFloat(text[:0], f, 'e', precision, 64))
		if bytes.Equal(got, digits) {
			return true
		}
	}
	return false
}

// significantDigits appends a number's digits without the zeros at either end, if a float64 can need that many.
func significantDigits(dst, number []byte) (digits []byte, fits bool) {
	if at := bytes.IndexAny(number, "eE"); at >= 0 {
		number = number[:at]
	}
	for _, c := range bytes.Trim(number, "-0.") {
		if c != '.' {
			if len(dst) == mostFloatDigits {
				return dst, false
			}
			dst = append(dst, c)
		}
	}
	return dst, true
}
