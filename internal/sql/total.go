package sql

import (
	"math"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/internal/checked"
	"github.com/hfmt/hfmt/record"
)

func (d *definitions) defineTotals() {
	for _, function := range []string{"sum", "avg", "total"} {
		d.aggregate(function, 1, func() sqlite3.AggregateFunction { return &total{d: d, function: function} })
	}
}

// total is the state of sum, avg or total in one group or window.
// The terms that are not finite are only counted, so that a window can drop them again.
type total struct {
	d        *definitions
	function string

	terms, floats     int
	whole             int64 // the sum of the integers, if the function is sum
	sum, lost         float64
	nans, plus, minus int
}

func (t *total) Step(call sqlite3.Context, args ...sqlite3.Value) {
	call.ResultError(t.d.fail(t.change(cellOf(args[0]), 1, checked.Add)))
}

func (t *total) Inverse(call sqlite3.Context, args ...sqlite3.Value) {
	call.ResultError(t.d.fail(t.change(cellOf(args[0]), -1, checked.Subtract)))
}

func (t *total) change(c cell, sign int, op func(a, b int64) (int64, bool)) (err error) {
	if c.kind == record.Null {
		return nil
	}
	t.terms += sign
	if t.function != "sum" {
		c, err = t.d.double(c)
	} else if c, err = t.d.number(c); err == nil && c.kind == record.Int {
		var fits bool
		if t.whole, fits = op(t.whole, c.word); !fits {
			return errOverflow()
		}
		return nil
	}
	t.floats += sign
	switch f := c.asFloat(); {
	case math.IsNaN(f):
		t.nans += sign
	case math.IsInf(f, 1):
		t.plus += sign
	case math.IsInf(f, -1):
		t.minus += sign
	default:
		t.add(f * float64(sign))
	}
	return err
}

// add keeps what rounding loses, in Neumaier's way.
func (t *total) add(f float64) {
	larger, smaller := t.sum, f
	if math.Abs(smaller) > math.Abs(larger) {
		larger, smaller = smaller, larger
	}
	if t.sum += f; !math.IsInf(t.sum, 0) {
		t.lost += larger - t.sum + smaller
	}
}

func (t *total) Value(call sqlite3.Context) {
	sum := t.sum + float64(t.whole) + t.lost
	switch {
	case t.nans > 0 || t.plus > 0 && t.minus > 0:
		sum = math.NaN()
	case t.plus > 0 || t.minus > 0:
		sum = math.Inf(t.plus - t.minus)
	}
	switch {
	case t.function == "total":
		numberCell(sum).giveTo(call)
	case t.terms == 0:
	case t.function == "avg":
		numberCell(sum / float64(t.terms)).giveTo(call)
	case t.floats > 0:
		numberCell(sum).giveTo(call)
	default:
		intCell(t.whole).giveTo(call)
	}
}
