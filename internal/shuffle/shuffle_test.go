package shuffle_test

import (
	"bytes"
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/internal/partition"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

func TestSortIsStableAndCutsEvenRanges(t *testing.T) {
	eachRound(t, 60, func(t *testing.T, random *rand.Rand, pairs []pair, parts int, opts shuffle.Options) {
		sign := 1 - 2*random.IntN(2)
		compare := func(a, b pair) int { return sign * compareKeys(a, b) }
		sorted, want, start := slices.SortedStableFunc(slices.Values(pairs), compare), make([][]pair, parts), 0
		for p := range want {
			end := len(sorted) * (p + 1) / parts
			if end < len(sorted) {
				end, _ = slices.BinarySearchFunc(sorted, sorted[end], compare)
			}
			want[p], start = sorted[start:end], end
		}
		r := run(t, sourceOf(random, pairs), shuffle.Op{Order: shuffle.ByKey, Descending: sign < 0, Partitions: parts}, opts)
		expectParts(t, gather(t, r.Source, pairOf), want)
		expectParts(t, gather(t, r.Source, pairOf), want)
	})
}

func TestRepartitionKeepsTheOrder(t *testing.T) {
	eachRound(t, 25, func(t *testing.T, random *rand.Rand, pairs []pair, parts int, opts shuffle.Options) {
		want := make([][]pair, parts)
		for p := range want {
			want[p] = pairs[len(pairs)*p/parts : len(pairs)*(p+1)/parts]
		}
		expectParts(t, gather(t, run(t, sourceOf(random, pairs), shuffle.Op{Partitions: parts}, opts).Source, pairOf), want)
	})
}

// placeAll puts pairs in their parts. If any key is a float, every number is hashed as one.
func placeAll(t *testing.T, pairs []pair, rule partition.Rule, parts int) [][]pair {
	anyFloat, want := slices.ContainsFunc(pairs, func(p pair) bool { return p.asFloat }), make([][]pair, parts)
	var rows record.Rows
	for _, p := range pairs {
		rows.Reset(nil)
		pair{p.word, p.number, anyFloat, 0}.add(&rows)
		part, err := rule.Place(rows.At(0).Key, 0, parts)
		if err != nil {
			t.Fatal(err)
		}
		want[part] = append(want[part], p)
	}
	return want
}

func TestHashPlacement(t *testing.T) {
	eachRound(t, 40, func(t *testing.T, random *rand.Rand, pairs []pair, parts int, opts shuffle.Options) {
		op, inOrder := shuffle.Op{Hash: partition.Hadoop + partition.Rule(random.IntN(3)), Partitions: parts}, pairs
		if random.IntN(2) == 0 {
			op.Order, inOrder = shuffle.ByKey, slices.Concat(groupsOf(pairs)...)
		}
		expectParts(t, gather(t, run(t, sourceOf(random, pairs), op, opts).Source, pairOf), placeAll(t, inOrder, op.Hash, parts))
	})
}

func TestPlacementByAFunction(t *testing.T) {
	eachRound(t, 10, func(t *testing.T, random *rand.Rand, pairs []pair, parts int, opts shuffle.Options) {
		partOf := func(p pair) int { return (len(p.word) + int(p.number&0xfff)) % parts }
		want := make([][]pair, parts)
		for _, p := range pairs {
			want[partOf(p)] = append(want[partOf(p)], p)
		}
		op := shuffle.Op{Partitions: parts, Place: func() shuffle.PlaceFunc {
			return func(key record.Value, _ int) (int, error) { return partOf(keyOf(key)), nil }
		}}
		expectParts(t, gather(t, run(t, sourceOf(random, pairs), op, opts).Source, pairOf), want)
	})
}

// folding is a Combiner and what the model does in its place.
type folding struct {
	combiner func() shuffle.Combiner
	fold     func(a, b int64) int64
	unit     bool // every value counts as 1
}

func foldings(t *testing.T) []folding {
	binding, err := bind.For[int64]()
	if err != nil {
		t.Fatal(err)
	}
	add, xor := func(a, b int64) int64 { return a + b }, func(a, b int64) (int64, error) { return a ^ b, nil }
	return []folding{
		{shuffle.Sum, add, false},
		{shuffle.Count, add, true},
		{shuffle.Min, func(a, b int64) int64 { return min(a, b) }, false},
		{shuffle.Max, func(a, b int64) int64 { return max(a, b) }, false},
		{func() shuffle.Combiner { return shuffle.Reduce(binding, xor) }, func(a, b int64) int64 { return a ^ b }, false},
	}
}

func (f folding) apply(pairs []pair) (folded []pair) {
	for _, group := range groupsOf(pairs) {
		result := group[0]
		for i, p := range group {
			if f.unit {
				p.value = 1
			}
			if result.value = f.fold(result.value, p.value); i == 0 {
				result.value = p.value
			}
		}
		folded = append(folded, result)
	}
	return folded
}

func TestReduceByKeyKeepsTheFirstSpelling(t *testing.T) {
	all := foldings(t)
	eachRound(t, 80, func(t *testing.T, random *rand.Rand, pairs []pair, parts int, opts shuffle.Options) {
		f := all[random.IntN(len(all))]
		r := run(t, sourceOf(random, pairs), shuffle.Op{Group: shuffle.EachKey, Combiner: f.combiner, Partitions: parts}, opts)
		expectParts(t, gather(t, r.Source, pairOf), placeAll(t, f.apply(pairs), partition.Hadoop, parts))
	})
}

func TestDistinctCountByValueAndReduce(t *testing.T) {
	eachRound(t, 25, func(t *testing.T, random *rand.Rand, pairs []pair, _ int, opts shuffle.Options) {
		compare := func(a, b pair) int { return cmp.Or(compareKeys(a, b), cmp.Compare(a.value, b.value)) }
		distinct := slices.CompactFunc(slices.SortedStableFunc(slices.Values(pairs), compare), func(a, b pair) bool { return compare(a, b) == 0 })
		src := sourceOf(random, pairs)
		expectParts(t, gather(t, run(t, src, shuffle.Op{Group: shuffle.Distinct}, opts).Source, pairOf), [][]pair{distinct})

		var values []pair
		total := make([]int64, min(len(pairs), 1))
		for _, p := range pairs {
			values, total[0] = append(values, pair{number: p.value}), total[0]+p.value
		}
		counted := run(t, src, shuffle.Op{Group: shuffle.EachValue, Combiner: shuffle.Count}, opts)
		expectParts(t, gather(t, counted.Source, pairOf), [][]pair{foldings(t)[1].apply(values)})
		summed := run(t, src, shuffle.Op{Group: shuffle.All, Combiner: shuffle.Sum}, opts)
		expectParts(t, gather(t, summed.Source, func(rec record.Record) int64 { return rec.Value.Int() }), [][]int64{total})
	})
}

func TestGroupsStreamEachKeysValuesInOrder(t *testing.T) {
	digest := folding{fold: func(a, b int64) int64 { return 31*a + b }}
	eachRound(t, 25, func(t *testing.T, random *rand.Rand, pairs []pair, parts int, opts shuffle.Options) {
		r := run(t, sourceOf(random, pairs), shuffle.Op{Order: shuffle.ByKey, Hash: partition.PySpark, Partitions: parts}, opts)
		groups := r.Groups(nil, func() shuffle.GroupFunc {
			return func(out *record.Rows, key record.Value, values iter.Seq[record.Value]) error {
				sum := int64(0)
				for v := range values {
					sum = digest.fold(sum, v.Int())
				}
				out.AddRecord(out.Add(key), out.AddInt(record.Plain, sum))
				return nil
			}
		})
		expectParts(t, gather(t, groups, pairOf), placeAll(t, digest.apply(pairs), partition.PySpark, parts))
	})
}

// unmatched stands for the Null of an outer join. A joined value is 100 times the left one, plus the right.
const unmatched = 99

func joinAll(left, right []pair, outer shuffle.Outer) (joined []pair) {
	const rightMark = 1000
	both := slices.Clone(left)
	for _, p := range right {
		p.value += rightMark
		both = append(both, p)
	}
	for _, group := range groupsOf(both) {
		at, _ := slices.BinarySearchFunc(group, rightMark, func(p pair, mark int64) int { return cmp.Compare(p.value, mark) })
		lefts, rights := group[:at], group[at:]
		if len(rights) == 0 && outer.Left {
			rights = []pair{{value: rightMark + unmatched}}
		}
		for _, l := range lefts {
			for _, r := range rights {
				joined = append(joined, pair{l.word, l.number, l.asFloat, 100*l.value + r.value - rightMark})
			}
		}
		if len(lefts) == 0 && outer.Right {
			for _, r := range rights {
				joined = append(joined, pair{r.word, r.number, r.asFloat, 100*unmatched + r.value - rightMark})
			}
		}
	}
	return joined
}

func joinedPair(rec record.Record) pair {
	p := keyOf(rec.Key)
	for side := range rec.Value.Elements() {
		if p.value *= 100; side.Kind() == record.Null {
			p.value += unmatched
		} else {
			p.value += side.Int()
		}
	}
	return p
}

func TestJoin(t *testing.T) {
	eachRound(t, 50, func(t *testing.T, random *rand.Rand, pairs []pair, parts int, opts shuffle.Options) {
		pairs = pairs[:min(len(pairs), 700)]
		cut := random.IntN(len(pairs) + 1)
		left, right, outer := pairs[:cut], pairs[cut:], shuffle.Outer{Left: random.IntN(2) == 0, Right: random.IntN(2) == 0}
		op := shuffle.Op{Hash: partition.PySpark, Partitions: parts}
		r, err := shuffle.Join(t.Context(), sourceOf(random, left), sourceOf(random, right), outer, op, opts)
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close() //nolint:errcheck // run checks it
		expectParts(t, gather(t, r.Source, joinedPair), placeAll(t, joinAll(left, right, outer), op.Hash, parts))
	})
}

func TestSendingAndReceivingEqualsOneShuffle(t *testing.T) {
	ops := []shuffle.Op{{Order: shuffle.ByKey, Descending: true}, {Group: shuffle.EachKey, Combiner: shuffle.Sum}, {Group: shuffle.Distinct}}
	eachRound(t, 20, func(t *testing.T, random *rand.Rand, pairs []pair, _ int, opts shuffle.Options) {
		op := ops[random.IntN(len(ops))]
		var moved [][]byte
		for sender := range 3 {
			share := sourceOf(random, pairs[len(pairs)*sender/3:len(pairs)*(sender+1)/3])
			if _, err := shuffle.Send(t.Context(), share, sender, op, shuffle.Routing{}, opts, func(e shuffle.Entry) error {
				moved = append(moved, bytes.Clone(e.Stored))
				return nil
			}); err != nil {
				t.Fatal(err)
			}
		}
		r, err := shuffle.Receive(t.Context(), func(yield func([]byte, error) bool) {
			for _, i := range random.Perm(len(moved)) {
				if !yield(moved[i], nil) {
					return
				}
			}
		}, shuffle.Sent{}, op, opts)
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close() //nolint:errcheck // run checks it
		expectParts(t, gather(t, r.Source, pairOf), gather(t, run(t, sourceOf(random, pairs), op, opts).Source, pairOf))
	})
}
