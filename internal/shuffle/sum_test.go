package shuffle_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// combine spreads the values at random over a few partial results, and merges those.
func combine(random *rand.Rand, newCombiner func() shuffle.Combiner, values []record.Value) (record.Value, error) {
	tree, whole := new(record.Tree), newCombiner()
	random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	for len(values) > 0 {
		part, n := newCombiner(), 1+random.IntN(len(values))
		for _, v := range values[:n] {
			if err := part.Add(0, v); err != nil {
				return record.Value{}, err
			}
		}
		ref, err := part.Partial(tree, 0)
		if values = values[n:]; err == nil {
			err = whole.Merge(0, tree.Value(ref))
		}
		if err != nil {
			return record.Value{}, err
		}
	}
	ref, err := whole.Result(tree, 0)
	return tree.Value(ref), err
}

func TestCombinersGiveOneAnswerInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for _, c := range []struct {
		combiner     func() shuffle.Combiner
		values, want string
	}{
		{shuffle.Sum, `[9223372036854775807, 9223372036854775807, 2]`, `18446744073709551616`},
		{shuffle.Sum, `[-9223372036854775808, -1, 9223372036854775807, 9223372036854775807]`, `9223372036854775805`},
		{shuffle.Sum, `[1e100, 1.0, -1e100]`, `1.0`},
		{shuffle.Sum, `[0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1]`, `1.0`},
		{shuffle.Sum, `[1.7e308, 1.7e308, -1.7e308, -1.7e308, 3]`, `3.0`},
		{shuffle.Sum, `[1.7e308, 1.7e308]`, `"Infinity"`},
		{shuffle.Sum, `[Infinity, 1, "-Infinity"]`, `"NaN"`},
		{shuffle.Sum, `["0.1", "0.20", " 3 ", 4]`, `7.30`},
		{shuffle.Sum, `["0.25", 0.5]`, `0.75`},
		{shuffle.Sum, `[1, "x"]`, `the string "x" is not a number`},
		{shuffle.Sum, `[1, true]`, `the boolean true is not a number`},
		{shuffle.Sum, `[1, "1e-99999"]`, `digits after the point`},
		{shuffle.Sum, `[1, null]`, `the value is null`},
		{shuffle.Min, `[1, null]`, `the value is null`},
		{shuffle.Min, `[2, 1.0, 1, 18446744073709551616]`, `1`},
		{shuffle.Max, `[2, 2.0, -5]`, `2.0`},
		{shuffle.Max, `["b", "ab", ""]`, `"b"`},
		{shuffle.Count, `[null, "x", 1]`, `3`},
	} {
		var tree record.Tree
		list, err := textformat.ParseJSON(&tree, []byte(c.values), record.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		var values []record.Value
		for v := range tree.Value(list).Elements() {
			values = append(values, v)
		}
		for range 20 {
			result, err := combine(random, c.combiner, values)
			got, _ := textformat.AppendJSON(nil, result)
			if err == nil && string(got) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Fatalf("%s: got %s, %v; want %s", c.values, got, err, c.want)
			}
		}
	}
}

func TestASumOfFloatsIsTheNearestToTheTrueSum(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 300 {
		var tree record.Tree
		var values []record.Value
		exact, lowest, spread := new(big.Rat), random.IntN(2000)-1080, 1+random.IntN(100)
		for range 1 + random.IntN(30) {
			f := math.Ldexp(random.Float64()-0.5, lowest+random.IntN(spread))
			exact.Add(exact, new(big.Rat).SetFloat64(f))
			values = append(values, tree.Value(tree.AddFloat(record.Plain, f)))
		}
		want, _ := exact.Float64()
		if got, err := combine(random, shuffle.Sum, values); err != nil || got.Float() != want {
			t.Fatalf("got %s, %v; want %v", got.Describe(), err, want)
		}
	}
}
