package sql

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/record"
)

// Most of these replace SQLite's functions of the same names, whose results are text that compares above every number.
const (
	exactSum       = "decimal_sum"
	exactAdd       = "decimal_add"
	exactSubtract  = "decimal_sub"
	exactMultiply  = "decimal_mul"
	exactRemainder = "decimal_mod"
	exactRound     = "decimal_round"

	decimalCollation = "decimal"
)

var exactOperators = map[string]string{"+": exactAdd, "-": exactSubtract, "*": exactMultiply, "%": exactRemainder}

// decimals is exact arithmetic on SQLite's values.
type decimals struct {
	*connection
	tree              record.Tree
	term, power, rest big.Int
	result            scaled
	keys              [2][]byte
}

func (defs *definitions) defineDecimals() {
	d := &decimals{connection: defs.connection}
	defs.err = errors.Join(defs.err, d.db.CreateCollation(decimalCollation, d.compare))
	defs.aggregate(exactSum, 1, func() sqlite3.AggregateFunction { return &decimalSum{decimals: d} })
	defs.binary(exactAdd, d.operator(func(a *scaled, b cell) error { return d.add(a, b, (*big.Int).Add) }))
	defs.binary(exactSubtract, d.operator(func(a *scaled, b cell) error { return d.add(a, b, (*big.Int).Sub) }))
	defs.binary(exactMultiply, d.operator(d.multiply))
	defs.binary(exactRemainder, d.operator(d.remainder))
	rounders := map[string]binaryFunc{
		exactRound: d.operator(d.round),
		"round":    defs.onNumbers(d.roundNumber),
	}
	for name, round := range rounders {
		defs.binary(name, round)
		defs.unary(name, func(c cell) (cell, error) { return round(c, intCell(0)) })
	}
}

func (d *decimals) compare(a, b []byte) int {
	d.keys[0], d.keys[1] = appendDecimalKey(d.keys[0][:0], &d.tree, textCell(a)), appendDecimalKey(d.keys[1][:0], &d.tree, textCell(b))
	return bytes.Compare(d.keys[0], d.keys[1])
}

// appendDecimalKey appends bytes that compare as the decimal does. Text that is no number comes last.
func appendDecimalKey(dst []byte, scratch *record.Tree, c cell) []byte {
	scratch.Reset(nil)
	v := c.addDecimal(scratch)
	if _, err := v.DecimalScale(); err != nil {
		v = scratch.Value(c.addTo(scratch))
	}
	return record.AppendKey(dst, v)
}

// scaled is unscaled * 10^-scale.
type scaled struct {
	unscaled big.Int
	scale    int
}

// read sets term to c, with at least the given scale.
func (d *decimals) read(c cell, atLeast int) (scale int, err error) {
	d.tree.Reset(nil)
	return c.addDecimal(&d.tree).ToScaled(&d.term, atLeast)
}

func (d *decimals) add(total *scaled, c cell, op func(z, x, y *big.Int) *big.Int) error {
	scale, err := d.read(c, total.scale)
	if err != nil {
		return err
	}
	if scale > total.scale {
		total.unscaled.Mul(&total.unscaled, d.powerOfTen(scale-total.scale))
		total.scale = scale
	}
	op(&total.unscaled, &total.unscaled, &d.term)
	return nil
}

func (d *decimals) multiply(product *scaled, c cell) error {
	scale, err := d.read(c, 0)
	product.unscaled.Mul(&product.unscaled, &d.term)
	product.scale += scale
	return err
}

func (d *decimals) remainder(dividend *scaled, c cell) error {
	if _, err := d.read(c, 0); err == nil && d.term.Sign() == 0 {
		return errDivisionByZero()
	}
	return d.add(dividend, c, (*big.Int).Rem)
}

func (d *decimals) powerOfTen(n int) *big.Int {
	const inOneWord = 18
	if n <= inOneWord {
		return d.power.SetInt64(int64(math.Pow10(n)))
	}
	return d.power.Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// round keeps so many digits after the point, and takes a half away from zero.
func (d *decimals) round(x *scaled, digits cell) error {
	d.tree.Reset(nil)
	keep, err := d.tree.Value(digits.addTo(&d.tree)).ToInt(16)
	if err != nil || int(keep) >= x.scale {
		return err
	}
	unit := d.powerOfTen(x.scale - int(keep))
	x.unscaled.QuoRem(&x.unscaled, unit, &d.rest)
	if d.rest.Lsh(&d.rest, 1).CmpAbs(unit) >= 0 {
		x.unscaled.Add(&x.unscaled, d.term.SetInt64(int64(d.rest.Sign())))
	}
	if x.scale = int(keep); keep < 0 {
		x.unscaled.Mul(&x.unscaled, d.powerOfTen(-x.scale))
		x.scale = 0
	}
	return nil
}

// roundNumber rounds an integer, or the shortest digits of a float, as Spark does.
func (d *decimals) roundNumber(c, digits cell) (cell, error) {
	if f := c.asFloat(); math.IsNaN(f) || math.IsInf(f, 0) {
		return c, nil
	}
	if err := d.compute(c, digits, d.round); err != nil {
		return cell{}, err
	}
	if c.kind == record.Float {
		f, err := d.valueOf(&d.result).CastFloat(64)
		return floatCell(f), err
	} else if !d.result.unscaled.IsInt64() {
		return cell{}, errOverflow()
	}
	return intCell(d.result.unscaled.Int64()), nil
}

// compute sets result to a, and then applies b to it.
func (d *decimals) compute(a, b cell, apply func(*scaled, cell) error) error {
	d.result.unscaled.SetInt64(0)
	d.result.scale = 0
	if err := d.add(&d.result, a, (*big.Int).Add); err != nil {
		return err
	}
	return apply(&d.result, b)
}

func (d *decimals) operator(apply func(*scaled, cell) error) binaryFunc {
	return func(a, b cell) (cell, error) {
		if err := d.compute(a, b, apply); err != nil {
			return cell{}, err
		}
		return d.cellOf(&d.result)
	}
}

func (d *decimals) valueOf(x *scaled) record.Value {
	d.tree.Reset(nil)
	return d.tree.Value(d.tree.AddScaled(&x.unscaled, x.scale))
}

// cellOf returns a number if one holds x. Digits will do if the query only passes them on.
func (d *decimals) cellOf(x *scaled) (cell, error) {
	v := d.valueOf(x)
	switch number := asNumber(v); {
	case number.kind != record.Null:
		return number, nil
	case d.needsNumbers():
		return cell{}, errTooManyDigits(v)
	default:
		return textCell(v.Bytes()), nil
	}
}

func (d *decimals) needsNumbers() bool {
	return slices.ContainsFunc(d.query.trace.exactResults, func(o *origin) bool {
		return d.query.trace.uses[o]&neededAsNumber != 0
	})
}

// decimalSum is the state of one group or window.
type decimalSum struct {
	*decimals
	total scaled
	terms int
}

func (s *decimalSum) Step(call sqlite3.Context, args ...sqlite3.Value) {
	s.change(call, args[0], 1, (*big.Int).Add)
}

func (s *decimalSum) Inverse(call sqlite3.Context, args ...sqlite3.Value) {
	s.change(call, args[0], -1, (*big.Int).Sub)
}

func (s *decimalSum) change(call sqlite3.Context, arg sqlite3.Value, terms int, op func(z, x, y *big.Int) *big.Int) {
	if c := cellOf(arg); c.kind != record.Null {
		s.terms += terms
		call.ResultError(s.fail(s.add(&s.total, c, op)))
	}
}

func (s *decimalSum) Value(call sqlite3.Context) {
	if s.terms > 0 {
		result, err := s.cellOf(&s.total)
		result.giveTo(call)
		call.ResultError(s.fail(err))
	}
}
