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
	const yearOne, year10000 = -62135596800 / epoch.SecondsPerDay, 253402300800 / epoch.SecondsPerDay
	if day, fits := checked.Add(day, days.word); err == nil && fits && yearOne <= day && day < year10000 {
		v.buf = record.DateTime(day).AppendFormat(v.buf[:0], time.DateOnly)
		return textCell(v.buf), nil
	}
	return cell{}, cmp.Or(err, record.Errorf(record.ErrLossy, "%d days from %s is not in the years 1 to 9999", days.word, date.bytes))
}

// realFunctions give a float for any number, and NaN outside their domain.
var realFunctions = map[string]func(float64) float64{
	"sqrt": math.Sqrt, "exp": math.Exp, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos,
	"atan": math.Atan, "sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
	"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
	"radians": func(x float64) float64 { return x * (math.Pi / 180) },
}

func (d *definitions) defineMath() {
	for name, f := range realFunctions {
		d.unary(name, func(c cell) (cell, error) {
			x, err := d.float(c)
			return numberCell(f(x)), err
		})
	}
	for name, f := range map[string]func(x, y float64) float64{"pow": math.Pow, "power": math.Pow, "atan2": math.Atan2} {
		d.binary(name, func(a, b cell) (cell, error) {
			x, errX := d.float(a)
			y, errY := d.float(b)
			return numberCell(f(x, y)), cmp.Or(errX, errY)
		})
	}
	for name, f := range map[string]func(float64) float64{"ln": math.Log, "log": math.Log, "log2": math.Log2, "log10": log10} {
		d.unary(name, func(c cell) (cell, error) { return d.logarithm(c, f) })
	}
	d.binary("log", func(base, c cell) (cell, error) {
		divisor, err := d.logarithm(base, math.Log)
		if err != nil || divisor.kind == record.Null {
			return cell{}, err
		}
		return d.logarithm(c, func(x float64) float64 { return math.Log(x) / divisor.asFloat() })
	})
	same := func(n int64) (int64, bool) { return n, true }
	d.keepingSort("ceil", same, math.Ceil)
	d.keepingSort("ceiling", same, math.Ceil)
	d.keepingSort("floor", same, math.Floor)
	d.keepingSort("trunc", same, math.Trunc)
	d.keepingSort("abs", func(n int64) (int64, bool) { return max(n, -n), n != math.MinInt64 }, math.Abs)
	d.unary("sign", func(c cell) (_ cell, err error) {
		if c, err = d.number(c); !c.isNumber() {
			return c, cmp.Or(err, record.Errorf(record.ErrLossy, "NaN has no sign; leave such rows out with WHERE x <> 'NaN'"))
		}
		return intCell(int64(cmp.Compare(c.asFloat(), 0))), err
	})
}

// keepingSort defines a function that gives an integer for an integer, and a float for a float.
func (d *definitions) keepingSort(name string, ofInt func(int64) (result int64, fits bool), ofFloat func(float64) float64) {
	d.unary(name, func(c cell) (_ cell, err error) {
		if c, err = d.number(c); err != nil || c.kind != record.Int {
			return numberCell(ofFloat(c.asFloat())), err
		}
		if result, fits := ofInt(c.word); fits {
			return intCell(result), nil
		}
		return cell{}, errOverflow()
	})
}

// logarithm is null unless the number is positive, as in Spark.
func (v *converter) logarithm(c cell, f func(float64) float64) (cell, error) {
	x, err := v.float(c)
	if err != nil || x <= 0 {
		return cell{}, err
	}
	return numberCell(f(x)), nil
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	if power := math.Round(math.Log10(x)); math.Pow(10, power) == x {
		return power
	}
	return math.Log10(x)
}
