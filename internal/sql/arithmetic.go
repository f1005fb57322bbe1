package sql

import (
	"cmp"
	"math"
	"time"

	"github.com/hfmt/hfmt/internal/checked"
	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

// Before an operator's sign, these name its forms for a literal such as 0.1 and for a date.
const (
	fractionPrefix = "fraction "
	dayPrefix      = "days "
)

// operator is one of arithmetic.
type operator struct {
	sign    string
	divides bool
	ints    func(a, b int64) (result int64, fits bool) // nil: the result is always a float
	floats  func(a, b float64) float64
}

func (d *definitions) defineArithmetic() {
	for _, op := range []operator{
		{sign: "+", ints: checked.Add, floats: func(a, b float64) float64 { return a + b }},
		{sign: "-", ints: checked.Subtract, floats: func(a, b float64) float64 { return a - b }},
		{sign: "*", ints: checked.Multiply, floats: func(a, b float64) float64 { return a * b }},
		{sign: "/", divides: true, floats: func(a, b float64) float64 { return a / b }},
		{sign: "%", divides: true, ints: func(a, b int64) (int64, bool) { return a % b, true }, floats: math.Mod},
	} {
		d.binary(op.sign, d.onNumbers(op.apply))
		d.binary(fractionPrefix+op.sign, d.onNumbers(op.applyToFractions))
	}
	d.binary("div", d.onNumbers(d.quotient))
	d.binary(dayPrefix+"+", d.addDays)
	d.binary(dayPrefix+"-", func(date, days cell) (cell, error) { return d.addDays(date, intCell(-days.word)) })
}

func (v *converter) onNumbers(f binaryFunc) binaryFunc {
	return func(a, b cell) (cell, error) {
		a, errA := v.number(a)
		b, errB := v.number(b)
		if errA != nil || errB != nil {
			return cell{}, cmp.Or(errA, errB)
		}
		return f(a, b)
	}
}

func errOverflow() error {
	return record.Errorf(record.ErrLossy, "an integer overflows 64 bits; %s, %s, %s and %s are exact at any size", exactAdd, exactSubtract, exactMultiply, exactSum)
}

func errDivisionByZero() error {
	return record.Errorf(record.ErrLossy, "division by zero; x / nullif(y, 0) gives null instead")
}

func (op operator) apply(a, b cell) (cell, error) {
	switch {
	case op.divides && b.asFloat() == 0:
		return cell{}, errDivisionByZero()
	case op.ints == nil || a.kind != record.Int || b.kind != record.Int:
		return numberCell(op.floats(a.asFloat(), b.asFloat())), nil
	}
	if result, fits := op.ints(a.word, b.word); fits {
		return intCell(result), nil
	}
	return cell{}, errOverflow()
}

// applyToFractions takes floats for the decimals that they spell, so that 0.1 + 0.2 is 0.3, as with Spark's literals.
func (op operator) applyToFractions(a, b cell) (cell, error) {
	x, y, unit := inCommonUnit(a.asFloat(), b.asFloat())
	switch op.sign {
	case "*":
		unit *= unit
	case "/":
		unit = 1
	}
	result, err := op.apply(numberCell(x), numberCell(y))
	return numberCell(result.asFloat()/unit + 0), err // a decimal has no -0
}

// inCommonUnit returns two numbers times the least power of ten that makes
// both whole, and that power. It is 1 if floats would not hold them exactly.
func inCommonUnit(a, b float64) (x, y, unit float64) {
	const mostDigits, mostUnit = 1e15, 1e11 // whose square is exact too
	for unit = 1; unit <= mostUnit; unit *= 10 {
		x, y = math.Round(a*unit), math.Round(b*unit)
		if x/unit == a && y/unit == b && max(math.Abs(x), math.Abs(y)) < mostDigits {
			return x, y, unit
		}
	}
	return a, b, 1
}

// quotient drops the fraction.
func (v *converter) quotient(a, b cell) (cell, error) {
	switch {
	case b.asFloat() == 0:
		return cell{}, errDivisionByZero()
	case a.kind != record.Int || b.kind != record.Int:
		x, y, _ := inCommonUnit(a.asFloat(), b.asFloat())
		return v.integer(numberCell(x / y))
	case a.word == math.MinInt64 && b.word == -1:
		return cell{}, errOverflow()
	default:
		return intCell(a.word / b.word), nil
	}
}

func (v *converter) addDays(date, days cell) (cell, error) {
	if date.isNumber() {
		date, days = days, date
	}
	day, err := v.value(date).ToDate()
	if day, fits := checked.Add(day, days.word); err == nil && fits && epoch.HasFourDigitYear(day) {
		v.buf = record.DateTime(day).AppendFormat(v.buf[:0], time.DateOnly)
		return textCell(v.buf), nil
	}
	return cell{}, cmp.Or(err, record.Errorf(record.ErrLossy, "%d days from %s is not in the years 1 to 9999", days.word, date.bytes))
}
