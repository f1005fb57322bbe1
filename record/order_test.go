package record_test

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/hfmt/hfmt/record"
)

// maker builds values, each in a tree of its own.
type maker func(t *record.Tree) record.Ref

func (m maker) value() record.Value {
	t := new(record.Tree)
	return t.Value(m(t))
}

func (m maker) key() []byte { return record.AppendKey(nil, m.value()) }

func makeInt(tag record.Tag, n int64) maker {
	return func(t *record.Tree) record.Ref { return t.AddInt(tag, n) }
}

func makeFloat(f float64) maker {
	return func(t *record.Tree) record.Ref { return t.AddFloat(record.Plain, f) }
}

func makeBytes(kind record.Kind, s string) maker {
	return func(t *record.Tree) record.Ref { return t.AddBytes(kind, record.Plain, []byte(s)) }
}

func makeMoment(tag record.Tag, m record.Moment) maker {
	return func(t *record.Tree) record.Ref { return t.AddMoment(record.Timestamp, tag, m) }
}

func makeContainer(kind record.Kind, tag record.Tag, children ...maker) maker {
	return func(t *record.Tree) record.Ref {
		ref := t.Begin(kind, tag)
		for _, child := range children {
			child(t)
		}
		if kind == record.List {
			return t.End(ref, len(children))
		}
		return t.End(ref, len(children)/2)
	}
}

// ranked returns sets of equal values, in rising order.
func ranked() [][]maker {
	n := func(n int64) maker { return makeInt(record.Plain, n) }
	d := func(s string) maker { return makeBytes(record.Decimal, s) }
	s := func(s string) maker { return makeBytes(record.String, s) }
	list := func(elements ...maker) maker { return makeContainer(record.List, record.Plain, elements...) }
	return [][]maker{
		{(*record.Tree).AddNull},
		{func(t *record.Tree) record.Ref { return t.AddBool(false) }},
		{func(t *record.Tree) record.Ref { return t.AddBool(true) }},
		{makeFloat(math.Inf(-1)), d("-Infinity")}, {d("-2e999")}, {d("-1e999")},
		{d("-9223372036854775809")}, {n(math.MinInt64), makeFloat(-1 << 63), d("-9223372036854775808")}, {n(math.MinInt64 + 1)},
		{n(-1)}, {d("-1e-999")}, {makeFloat(math.Copysign(0, -1))}, {n(0), makeFloat(0), d("0.00"), d("-0")}, {d("1e-99999999999")}, {d("1e-999")},
		{d("0.09999999999999999999")}, {makeFloat(0.1), d("0.10")}, {d("0.10000000000000000001")},
		{n(1), makeInt(record.VLong, 1), makeFloat(1), d("1.00"), d("10E-1")},
		{n(1 << 53), makeFloat(1 << 53)}, {n(1<<53 + 1), d("9007199254740993.0")}, {d("9007199254740993.5")},
		{n(math.MaxInt64)}, {makeFloat(1 << 63), d("9223372036854775808")}, {d("1e999")}, {d("1e99999999999")},
		{makeFloat(math.Inf(1))}, {makeFloat(math.NaN()), makeFloat(-math.NaN()), d("NaN")},
		{s("")}, {s("\x00")}, {s("\x00\x00")}, {s("\x00\xff")}, {s("\x01")}, {s("aa")}, {s("b")}, {s("\uff5e")}, {s("\U0001f600")},
		{makeBytes(record.Bytes, "")}, {makeBytes(record.Bytes, "\x7f")}, {makeBytes(record.Bytes, "\x80")},
		{func(t *record.Tree) record.Ref { return t.AddDate(-1) }},
		{func(t *record.Tree) record.Ref { return t.AddDate(1) }},
		{makeMoment(record.Instant, record.Moment{Seconds: -1, Nanos: 5})},
		{makeMoment(record.Instant, record.Moment{}), makeMoment(record.Zoned, record.Moment{Offset: 3600})},
		{list()},
		{list(n(1), n(2)), makeContainer(record.List, record.Tuple, makeFloat(1), n(2)), makeContainer(record.List, record.Set, n(2), n(1))},
		{list(n(2), n(1))}, {list(s("a"))}, {list(s("a"), s("z"))}, {list(s("a\x00"))},
		{makeContainer(record.Map, record.JSON, s("a"), n(2), s("b"), n(1)), makeContainer(record.Map, record.Plain, s("b"), n(1), s("a"), n(2))},
		{makeContainer(record.Struct, record.Row, s("year"), n(1), s("day"), n(9))},
		{makeContainer(record.Struct, record.Row, s("year"), n(2), s("day"), n(1))},
	}
}

func TestKeysCompareAsTheirValues(t *testing.T) {
	all := ranked()
	for i, equals := range all {
		for j, others := range all {
			for _, a := range equals {
				for _, b := range others {
					x, y := a.key(), b.key()
					if bytes.Compare(x, y) != cmp.Compare(i, j) || i != j && bytes.HasPrefix(x, y) {
						t.Errorf("%s and %s have the keys %x and %x", a.value().Describe(), b.value().Describe(), x, y)
					}
				}
			}
		}
	}
}

func TestALooseKeyTakesAStructForAMap(t *testing.T) {
	a, b, one := makeBytes(record.String, "a"), makeBytes(record.String, "b"), makeInt(record.Plain, 1)
	row, object := makeContainer(record.Struct, record.Row, b, a, a, one), makeContainer(record.Map, record.JSON, a, one, b, a)
	if !bytes.Equal(record.AppendLooseKey(nil, row.value()), object.key()) || bytes.Equal(row.key(), object.key()) {
		t.Error("only the loose key should equal the map's")
	}
}

func TestNumberKeysFollowExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	near := func(base int64) (maker, *big.Rat) {
		n := base + random.Int64N(5) - 2
		switch random.IntN(3) {
		case 0:
			return makeInt(record.Plain, n), new(big.Rat).SetInt64(n)
		case 1:
			return makeFloat(float64(n)), new(big.Rat).SetFloat64(float64(n))
		}
		text := strconv.FormatInt(n, 10) + "." + strconv.Itoa(random.IntN(3)*25)
		exact, _ := new(big.Rat).SetString(text)
		return makeBytes(record.Decimal, text), exact
	}
	for range 20_000 {
		base := int64(random.Uint64()) >> random.IntN(64)
		a, x := near(base)
		b, y := near(base)
		if got := bytes.Compare(a.key(), b.key()); got != x.Cmp(y) {
			t.Fatalf("%s and %s compare as %d", a.value().Describe(), b.value().Describe(), got)
		}
	}
}

func sameSpelling(a, b record.Value) bool {
	if a.Kind() != b.Kind() || a.Tag() != b.Tag() || !bytes.Equal(a.Note(), b.Note()) {
		return false
	}
	switch a.Kind() {
	case record.Null, record.Bool, record.Int, record.Float, record.Date:
		return a.Int() == b.Int() // the bits
	case record.List, record.Map, record.Struct:
		children := a.Len() * min(int(a.Kind()-record.List)+1, 2)
		for x, y := a.First(), b.First(); children > 0 && a.Len() == b.Len() && sameSpelling(x, y); children-- {
			x, y = x.Next(), y.Next()
		}
		return children == 0 && a.Len() == b.Len()
	default:
		return bytes.Equal(a.Bytes(), b.Bytes())
	}
}

func TestPackingKeepsEverything(t *testing.T) {
	var all []maker
	for _, equals := range ranked() {
		for _, plain := range equals {
			all = append(all, plain, func(t *record.Tree) record.Ref {
				ref := plain(t)
				t.Annotate(ref, []byte("note"))
				return ref
			})
		}
	}
	for _, m := range append(all, makeContainer(record.List, record.Tuple, all...)) {
		packed := record.AppendPacked(nil, m.value())
		var tree record.Tree
		if ref, rest, err := tree.AddPacked(packed); err != nil || len(rest) != 0 || !sameSpelling(tree.Value(ref), m.value()) {
			t.Fatalf("%s did not survive: %v", m.value().Describe(), err)
		}
		for cut := range packed {
			if _, _, err := tree.AddPacked(packed[:cut]); err == nil {
				t.Fatalf("%s cut at %d: no error", m.value().Describe(), cut)
			}
		}
	}
}
