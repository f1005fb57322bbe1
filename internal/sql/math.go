package sql

import (
	"cmp"
	"math"

	"github.com/hfmt/hfmt/record"
)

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
