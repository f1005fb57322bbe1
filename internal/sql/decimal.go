package sql

import (
	"bytes"
	"errors"
	"math/big"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/record"
)

// These replace SQLite's functions of the same names, whose results are text that compares above every number.
const (
	exactSum      = "decimal_sum"
	exactAdd      = "decimal_add"
	exactSubtract = "decimal_sub"
	exactMultiply = "decimal_mul"
	// trialSum marks one call of sum in a program that is traced and never run.
	trialSum = "decimal_sum_on_trial"

	decimalCollation = "decimal"
)

// decimals is exact arithmetic on SQLite's values.
type decimals struct {
	*connection
	tree record.Tree
	term big.Int
	keys [2][]byte
}

func (c *connection) addDecimalFunctions() error {
	d := &decimals{connection: c}
	newSum := func() sqlite3.AggregateFunction { return &decimalSum{decimals: d} }
	const flags = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS
	return errors.Join(
		c.db.CreateCollation(decimalCollation, d.compare),
		c.db.CreateWindowFunction(exactSum, 1, flags, newSum),
		c.db.CreateWindowFunction(trialSum, 1, flags, newSum),
		c.db.CreateFunction(exactAdd, 2, flags, d.operator(func(a *scaled, b cell) error { return d.add(a, b, (*big.Int).Add) })),
		c.db.CreateFunction(exactSubtract, 2, flags, d.operator(func(a *scaled, b cell) error { return d.add(a, b, (*big.Int).Sub) })),
		c.db.CreateFunction(exactMultiply, 2, flags, d.operator(d.multiply)),
	)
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
		total.unscaled.Mul(&total.unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale-total.scale)), nil))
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

func (d *decimals) operator(apply func(*scaled, cell) error) sqlite3.ScalarFunction {
	var result scaled
	return func(call sqlite3.Context, args ...sqlite3.Value) {
		a, b := cellOf(args[0]), cellOf(args[1])
		if a.kind == record.Null || b.kind == record.Null {
			return
		}
		result.unscaled.SetInt64(0)
		result.scale = 0
		if err := errors.Join(d.add(&result, a, (*big.Int).Add), apply(&result, b)); err != nil {
			call.ResultError(d.fail(err))
		} else {
			d.give(call, &result)
		}
	}
}

// give hands SQLite a number if one holds the result. Digits will do if the query only passes them on.
func (d *decimals) give(call sqlite3.Context, result *scaled) {
	d.tree.Reset(nil)
	v := d.tree.Value(d.tree.AddScaled(&result.unscaled, result.scale))
	switch number := asNumber(v); {
	case number.kind != record.Null:
		number.giveTo(call)
	case d.needsNumbers():
		call.ResultError(d.fail(errTooManyDigits(v)))
	default:
		call.ResultRawText(v.Bytes())
	}
}

func (d *decimals) needsNumbers() bool {
	return slices.ContainsFunc(d.query.trace.exactResults, func(o *origin) bool {
		return d.query.trace.uses[o]&(computed|comparedAsNumber) != 0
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
		s.give(call, &s.total)
	}
}
