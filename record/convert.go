package record

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
)

// The To methods convert a value exactly, or fail with [ErrLossy]. They parse a
// String, ignoring the spaces around it. Their errors say what does not fit; the
// caller adds the way out. A Null converts to nothing.

// Describe names v for a message: its kind, and a short form of a scalar.
func (v Value) Describe() string {
	const shown = 40
	switch kind := v.Kind(); kind {
	case Null:
		return "null"
	case Bool:
		return fmt.Sprintf("the boolean %t", v.Bool())
	case Int:
		return fmt.Sprintf("the integer %d", v.Int())
	case Float:
		return "the float " + strconv.FormatFloat(v.Float(), 'g', -1, v.Tag().Bits())
	case Decimal, String:
		b, more := v.Bytes(), ""
		if len(b) > shown {
			b, more = bytes.ToValidUTF8(b[:shown], nil), "..."
		}
		if kind == Decimal {
			return fmt.Sprintf("the number %s%s", b, more)
		}
		return fmt.Sprintf("the string %q%s", b, more)
	case Bytes:
		return "a value of bytes"
	case Date, Time, Timestamp:
		return fmt.Sprintf("the %s %s", kind, AppendISO(nil, v))
	default:
		return "a " + kind.String()
	}
}

func (v Value) isNot(what string) error {
	return Errorf(ErrLossy, "%s is not %s", v.Describe(), what)
}

func (v Value) trimmed() []byte { return bytes.TrimSpace(v.Bytes()) }

// spells reports whether text is one of the words, in any letter case.
func spells(text []byte, words ...string) bool {
	for _, word := range words {
		if len(text) == len(word) && bytes.EqualFold(text, []byte(word)) {
			return true
		}
	}
	return false
}

// ToBool converts a Bool, 0 or 1, or a String that Spark takes for a boolean.
func (v Value) ToBool() (bool, error) {
	switch v.Kind() {
	case Bool:
		return v.Bool(), nil
	case Int:
		if n := v.Int(); n == 0 || n == 1 {
			return n == 1, nil
		}
	case String:
		switch text := v.trimmed(); {
		case spells(text, "true", "t", "yes", "y", "1"):
			return true, nil
		case spells(text, "false", "f", "no", "n", "0"):
			return false, nil
		}
	}
	return false, v.isNot("true or false")
}

// ToInt converts a whole number that fits a signed integer of 8, 16, 32 or 64 bits.
func (v Value) ToInt(bits int) (int64, error) {
	var n int64
	fits := true
	switch v.Kind() {
	case Int:
		n = v.Int()
	case Float:
		f := v.Float()
		if f != math.Trunc(f) {
			return 0, v.isNot("an integer")
		}
		n, fits = int64(f), f >= math.MinInt64 && f < -math.MinInt64
	case Decimal, String:
		d, ok := parseDigits(v.trimmed())
		if !ok || d.fractionDigits() > 0 {
			return 0, v.isNot("an integer")
		}
		n, fits = d.int64()
	default:
		return 0, v.isNot("an integer")
	}
	if !fits || wrap(n, bits) != n {
		return 0, Errorf(ErrLossy, "%s does not fit in %d bits", v.Describe(), bits)
	}
	return n, nil
}

func wrap(n int64, bits int) int64 { return n << (64 - bits) >> (64 - bits) }

// CastInt is ToInt as Java casts: an integer loses its high bits, and any other
// number its fraction. It fails only for what is no number.
func (v Value) CastInt(bits int) (int64, error) {
	if n, err := v.ToInt(64); err == nil && v.Kind() != Float {
		return wrap(n, bits), nil
	}
	f, err := v.CastFloat(64)
	largest := int64(math.MaxInt64) >> (64 - max(bits, 32))
	switch {
	case err != nil:
		return 0, v.isNot("an integer")
	case math.IsNaN(f):
		return 0, nil
	case f >= float64(largest):
		return wrap(largest, bits), nil
	case f <= float64(^largest):
		return wrap(^largest, bits), nil
	default:
		return wrap(int64(f), bits), nil
	}
}

// ToFloat converts a number to a float of 32 or 64 bits that reads back as the
// same digits: 0.1 fits both, and 16777217 only the second. A String with a
// fraction is taken for the nearest 64-bit float, as every reader takes it.
func (v Value) ToFloat(bits int) (float64, error) {
	f, err := v.CastFloat(bits)
	if err != nil {
		return 0, err
	}
	if !v.survivesAs(f, bits) {
		return 0, Errorf(ErrLossy, "%s has no exact %d-bit float", v.Describe(), bits)
	}
	return f, nil
}

func (v Value) survivesAs(f float64, bits int) bool {
	var buf [32]byte
	switch v.Kind() {
	case Int:
		return f < -math.MinInt64 && int64(f) == v.Int()
	case Float:
		if f == v.Float() || math.IsNaN(f) {
			return true
		}
		d, _ := parseDigits(strconv.AppendFloat(buf[:0], v.Float(), 'e', -1, 64))
		return d.spelledBy(f, bits)
	default:
		d, finite := parseDigits(v.trimmed())
		if !finite {
			return true // CastFloat has accepted NaN or an infinity
		}
		if bits == 64 && v.Kind() == String && d.fractionDigits() > 0 && f != 0 && !math.IsInf(f, 0) {
			return true
		}
		return d.spelledBy(f, bits)
	}
}

// CastFloat is ToFloat, rounding to the nearest float. It fails only for what is no number.
func (v Value) CastFloat(bits int) (float64, error) {
	switch v.Kind() {
	case Int:
		if bits == 32 {
			return float64(float32(v.Int())), nil
		}
		return float64(v.Int()), nil
	case Float:
		if bits == 32 && v.Tag() != Float32 {
			return narrow(v.Float()), nil
		}
		return v.Float(), nil
	case Decimal, String:
		text := v.trimmed()
		if _, ok := parseDigits(text); ok || isNotFinite(text) {
			f, _ := strconv.ParseFloat(string(text), bits) // out of range gives an infinity
			return f, nil
		}
	}
	return 0, v.isNot("a number")
}

// narrow rounds f to 32 bits. Where f lies halfway between two floats, it may be
// the double nearest to the digits of either one, and those digits decide.
func narrow(f float64) float64 {
	const droppedBits, half = 1<<29 - 1, 1 << 28
	if math.Float64bits(f)&droppedBits != half || math.IsNaN(f) {
		return float64(float32(f))
	}
	var buf [32]byte
	f, _ = strconv.ParseFloat(string(strconv.AppendFloat(buf[:0], f, 'e', -1, 64)), 32)
	return f
}

func isNotFinite(text []byte) bool {
	return spells(text, "nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity")
}

// ToBytes appends Bytes, or a String's bytes. A String from JSON is base64.
func (v Value) ToBytes(dst []byte) ([]byte, error) {
	switch kind := v.Kind(); {
	case kind == String && v.Tag() == JSON:
		out, err := base64.StdEncoding.AppendDecode(dst, v.Bytes())
		if err != nil {
			return dst, v.isNot("base64, which is how JSON and CSV hold bytes")
		}
		return out, nil
	case kind == String || kind == Bytes:
		return append(dst, v.Bytes()...), nil
	default:
		return dst, v.isNot("bytes")
	}
}
