package sql

import (
	"bytes"
	"fmt"
	"math"
	"time"

	"github.com/hfmt/hfmt/record"
)

// The names of the conversions, which fail where SQLite's own would give 0 or null.
const (
	toNumber      = "to number"
	toNumberIfAny = "to number if any" // leaves other text as it is
	toInteger     = "to integer"
	toDouble      = "to double"
	toDigits      = "to digits" // of a decimal
	toBoolean     = "to boolean"
	toText        = "to text" // takes nothing else
	toSpelling    = "to spelling"
	toBinary      = "to binary"
	toDate        = "to date"
	toTime        = "to time"
	toTimestamp   = "to timestamp"
	toTimeValue   = "to time value" // of SQLite's date functions
	toPattern     = "to pattern"    // of LIKE
	toPosition    = "to position"   // of substr
	toLength      = "to length"

	// tryPrefix names the form of a conversion that gives null rather than fail.
	tryPrefix = "try "
)

// converter turns cells that are not null into others, each valid until the next.
type converter struct {
	cellMaker
	tree record.Tree
}

func (v *converter) conversions() map[string]unaryFunc {
	return map[string]unaryFunc{
		toNumber: v.number, toNumberIfAny: v.numberIfAny, toInteger: v.integer, toDouble: v.double, toDigits: v.digits,
		toBoolean: v.boolean, toText: onlyText, toSpelling: v.spelling, toPattern: v.pattern,
		toDate: v.date, toTimeValue: v.timeValue,
		toTime:      func(c cell) (cell, error) { return v.momentText(c, record.Time) },
		toTimestamp: func(c cell) (cell, error) { return v.momentText(c, record.Timestamp) },
		toBinary:    func(c cell) (cell, error) { return cell{kind: record.Bytes, bytes: c.bytes}, nil },
		toPosition: func(c cell) (_ cell, err error) {
			if c, err = v.integer(c); c.word == 0 {
				c.word = 1
			}
			return c, err
		},
		toLength: func(c cell) (cell, error) {
			c, err := v.integer(c)
			return intCell(max(c.word, 0)), err
		},
	}
}

func (v *converter) value(c cell) record.Value {
	v.tree.Reset(c.bytes)
	return v.tree.Value(c.addTo(&v.tree))
}

// number returns an integer, a float or NaN.
func (v *converter) number(c cell) (cell, error) {
	if c.isNumber() {
		return c, nil
	}
	if digits := bytes.TrimLeft(bytes.TrimSpace(c.bytes), "+-"); len(digits) > 0 && len(bytes.TrimLeft(digits, "0123456789")) == 0 {
		return v.integer(c)
	}
	return v.double(c)
}

func (v *converter) numberIfAny(c cell) (cell, error) {
	if number, err := v.number(c); err == nil {
		return number, nil
	}
	return c, nil
}

func (v *converter) integer(c cell) (cell, error) {
	switch c.kind {
	case record.Int:
		return c, nil
	case record.Float:
		c = floatCell(math.Trunc(c.float()))
	}
	n, err := v.value(c).ToInt(64)
	return intCell(n), orTry(err, "INTEGER")
}

func (v *converter) float(c cell) (float64, error) {
	switch c.kind {
	case record.Int:
		return float64(c.word), nil
	case record.Float:
		return c.float(), nil
	default:
		f, err := v.value(c).CastFloat(64)
		return f, orTry(err, "REAL")
	}
}

func orTry(err error, typ string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; TRY_CAST(x AS %s) gives null for such values", err, typ)
}

func (v *converter) double(c cell) (cell, error) {
	f, err := v.float(c)
	return numberCell(f), err
}

func (v *converter) digits(c cell) (_ cell, err error) {
	v.buf, err = v.value(c).ToDecimal(v.buf[:0], 0, 0)
	return textCell(v.buf), err
}

func (v *converter) boolean(c cell) (cell, error) {
	if c.isNumber() {
		return c, nil
	}
	if truth, err := v.value(c).ToBool(); err != nil || !truth {
		return intCell(0), err
	}
	return intCell(1), nil
}

func onlyText(c cell) (cell, error) {
	if c.isNumber() {
		return c, record.Errorf(record.ErrLossy, "the number %s is compared with text; take the quotes off, or write CAST(x AS TEXT)", c.appendDigits(nil))
	}
	return textCell(c.bytes), nil
}

func (v *converter) spelling(c cell) (cell, error) {
	if c.isNumber() {
		v.buf = c.appendDigits(v.buf[:0])
		return textCell(v.buf), nil
	}
	return textCell(c.bytes), nil
}

// pattern makes a backslash stand for itself unless %, _ or another follows it. SQLite would drop it.
func (v *converter) pattern(c cell) (cell, error) {
	if c.isNumber() {
		return c, nil
	}
	v.buf = v.buf[:0]
	for text := c.bytes; len(text) > 0; text = text[1:] {
		if text[0] == '\\' {
			if v.buf = append(v.buf, '\\'); len(text) > 1 && bytes.ContainsAny(text[1:2], `%_\`) {
				text = text[1:]
			}
		}
		v.buf = append(v.buf, text[0])
	}
	return textCell(v.buf), nil
}

// wholeDate gives a year, or a year and a month, its first day.
func (v *converter) wholeDate(c cell) record.Value {
	const firstDay = "0000-01-01"
	if n := len(c.bytes); n == len("2024") || n == len("2024-02") && c.bytes[4] == '-' {
		whole := append(append(v.buf[:0], c.bytes...), firstDay[n:]...)
		v.tree.Reset(nil)
		return v.tree.Value(textCell(whole).addTo(&v.tree))
	}
	return v.value(c)
}

func (v *converter) momentText(c cell, kind record.Kind) (cell, error) {
	value := v.value(c)
	if kind != record.Time {
		value = v.wholeDate(c)
	}
	err := v.moment(value, kind)
	return textCell(v.buf), err
}

// date drops a time of day, as Spark does.
func (v *converter) date(c cell) (cell, error) {
	moment, _, err := v.wholeDate(c).ToMoment(record.Date)
	v.buf = moment.WallClock().AppendFormat(v.buf[:0], time.DateOnly)
	return textCell(v.buf), err
}

func (v *converter) timeValue(c cell) (cell, error) {
	isNow := bytes.EqualFold(c.bytes, []byte("now")) || len(c.bytes) >= len("subsec") && bytes.EqualFold(c.bytes[:len("subsec")], []byte("subsec"))
	switch {
	case c.kind == record.Float, isNow: // a float is a Julian day
		return c, nil
	case c.kind == record.Int:
		return c, record.Errorf(record.ErrLossy, "the integer %d is not a date; for seconds since 1970, write date(x, 'unixepoch')", c.word)
	case bytes.ContainsRune(c.bytes[:min(len(c.bytes), len("13:"))], ':'):
		return v.momentText(c, record.Time)
	default:
		return v.momentText(c, record.Timestamp)
	}
}
