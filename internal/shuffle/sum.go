package shuffle

import (
	"math"
	"math/big"

	"github.com/hfmt/hfmt/internal/checked"
	"github.com/hfmt/hfmt/record"
)

// Sum returns a Combiner that adds numbers, and Strings that spell them, exactly. Integers
// grow beyond 64 bits. If there is a float, the result is the float nearest to the true sum.
func Sum() Combiner { return new(summer) }

type summer struct {
	totals []total
	wides  int
	term   big.Int
}

// total is small plus, if there is one, wide.
type total struct {
	small int64
	seen  terms
	wide  *wideTotal
}

// wideTotal is decimal * 10^-scale + binary * 2^exponent.
type wideTotal struct {
	decimal, binary big.Int
	scale, exponent int
}

// terms is a set of the sorts of term that decide the sort of the result.
type terms uint8

const (
	longTerm terms = 1 << iota
	floatTerm
	plusInfinity
	minusInfinity // NaN counts as both
)

func (s *summer) Add(group int, v record.Value) error {
	t := stateOf(&s.totals, group)
	switch v.Kind() {
	case record.Int:
		if v.Tag() == record.Int64 || v.Tag() == record.VLong {
			t.seen |= longTerm
		}
		s.addInt(t, v.Int())
	case record.Float:
		s.addFloat(t, v.Float())
	case record.Null:
		return errNull()
	default:
		return s.addText(t, v)
	}
	return nil
}

func (s *summer) widen(t *total) *wideTotal {
	if t.wide == nil {
		t.wide, s.wides = new(wideTotal), s.wides+1
	}
	return t.wide
}

func (s *summer) addInt(t *total, n int64) {
	if sum, fits := checked.Add(t.small, n); fits {
		t.small = sum
	} else {
		s.widen(t).addDecimal(s.term.SetInt64(n), 0)
	}
}

func (s *summer) addFloat(t *total, f float64) {
	const mantissaBits = 53
	switch t.seen |= floatTerm; {
	case math.IsNaN(f):
		t.seen |= plusInfinity | minusInfinity
	case math.IsInf(f, 1):
		t.seen |= plusInfinity
	case math.IsInf(f, -1):
		t.seen |= minusInfinity
	case f != 0:
		fraction, exponent := math.Frexp(f)
		s.widen(t).addBinary(s.term.SetInt64(int64(fraction*(1<<mantissaBits))), exponent-mantissaBits)
	}
}

func (s *summer) addText(t *total, v record.Value) error {
	written, err := v.DecimalScale()
	if err != nil {
		f, err := v.CastFloat(64) // NaN or an infinity
		s.addFloat(t, f)
		return err
	}
	if written <= 0 {
		if n, err := v.ToInt(64); err == nil {
			s.addInt(t, n)
			return nil
		}
	}
	w := s.widen(t)
	scale, err := v.ToScaled(&s.term, w.scale)
	if err == nil {
		w.addDecimal(&s.term, scale)
	}
	return err
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// addDecimal may change term, as may addBinary.
func (w *wideTotal) addDecimal(term *big.Int, scale int) {
	if scale > w.scale {
		w.decimal.Mul(&w.decimal, powerOfTen(scale-w.scale))
		w.scale = scale
	} else if scale < w.scale {
		term.Mul(term, powerOfTen(w.scale-scale))
	}
	w.decimal.Add(&w.decimal, term)
}

func (w *wideTotal) addBinary(term *big.Int, exponent int) {
	if exponent < w.exponent {
		w.binary.Lsh(&w.binary, uint(w.exponent-exponent))
		w.exponent = exponent
	}
	w.binary.Add(&w.binary, term.Lsh(term, uint(exponent-w.exponent)))
}

// Partial gives an Int if that says everything. Otherwise it lists the fields.
func (s *summer) Partial(tree *record.Tree, group int) (record.Ref, error) {
	t := &s.totals[group]
	if t.wide == nil && t.seen <= longTerm {
		return tree.AddInt(t.tag(), t.small), nil
	}
	list, w := tree.Begin(record.List, record.Plain), s.widen(t)
	tree.AddInt(record.Plain, t.small)
	tree.AddInt(record.Plain, int64(t.seen))
	addTerm(tree, &w.decimal, w.scale)
	addTerm(tree, &w.binary, w.exponent)
	return tree.End(list, 2+2*termFields), nil
}

const termFields = 3

func addTerm(tree *record.Tree, z *big.Int, power int) {
	tree.AddBytes(record.Bytes, record.Plain, z.Bytes())
	tree.AddBool(z.Sign() < 0)
	tree.AddInt(record.Plain, int64(power))
}

// readTerm sets z to the term that follows field, and returns the term's last field, which is its power.
func readTerm(z *big.Int, field record.Value) record.Value {
	magnitude := field.Next()
	negative := magnitude.Next()
	if z.SetBytes(magnitude.Bytes()); negative.Bool() {
		z.Neg(z)
	}
	return negative.Next()
}

func (s *summer) Merge(group int, partial record.Value) error {
	if partial.Kind() != record.List {
		return s.Add(group, partial)
	}
	t, small := stateOf(&s.totals, group), partial.First()
	s.addInt(t, small.Int())
	t.seen |= terms(small.Next().Int())
	scale := readTerm(&s.term, small.Next())
	s.widen(t).addDecimal(&s.term, int(scale.Int()))
	exponent := readTerm(&s.term, scale)
	t.wide.addBinary(&s.term, int(exponent.Int()))
	return nil
}

func (t *total) tag() record.Tag {
	if t.seen&longTerm != 0 {
		return record.Int64
	}
	return record.Plain
}

func (s *summer) Result(tree *record.Tree, group int) (record.Ref, error) {
	t := &s.totals[group]
	if t.wide == nil && t.seen <= longTerm {
		return tree.AddInt(t.tag(), t.small), nil
	}
	w := s.widen(t)
	w.addDecimal(s.term.SetInt64(t.small), 0)
	switch t.small = 0; {
	case t.seen&floatTerm != 0:
		return tree.AddFloat(record.Plain, t.float()), nil
	case w.scale == 0 && w.decimal.IsInt64():
		return tree.AddInt(t.tag(), w.decimal.Int64()), nil
	default:
		return tree.AddScaled(&w.decimal, w.scale), nil
	}
}

func (t *total) float() float64 {
	switch t.seen & (plusInfinity | minusInfinity) {
	case plusInfinity:
		return math.Inf(1)
	case minusInfinity:
		return math.Inf(-1)
	case plusInfinity | minusInfinity:
		return math.NaN()
	}
	w := t.wide
	var binary big.Float
	f, _ := binary.SetMantExp(binary.SetInt(&w.binary), w.exponent).Float64()
	if w.decimal.Sign() != 0 {
		exact, _ := binary.Rat(nil)
		f, _ = exact.Add(exact, new(big.Rat).SetFrac(&w.decimal, powerOfTen(w.scale))).Float64()
	}
	return f
}

func (s *summer) Type(values *record.Type) *record.Type {
	if values.Kind == record.Float && !values.Open {
		return &record.Type{Kind: record.Float}
	}
	return &record.Type{Open: true}
}

func (s *summer) Size() int { return 24*len(s.totals) + 176*s.wides }

func (s *summer) Reset() {
	clear(s.totals)
	s.totals, s.wides = s.totals[:0], 0
}
