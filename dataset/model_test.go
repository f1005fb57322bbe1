package dataset_test

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/dataset"
)

// modelled is a Dataset, and its partitions as plain slices.
type modelled struct {
	dataset.Dataset[pair]
	parts [][]pair
}

func (m modelled) flat() []pair { return append([]pair{}, slices.Concat(m.parts...)...) }

func (m modelled) narrow(d dataset.Dataset[pair], f func(pair) []pair) modelled {
	parts := make([][]pair, len(m.parts))
	for i, part := range m.parts {
		for _, p := range part {
			parts[i] = append(parts[i], f(p)...)
		}
	}
	return modelled{d, parts}
}

// evenly cuts as Spark's ParallelCollectionRDD does.
func evenly[T any](all []T, n int) (parts [][]T) {
	for i := range n {
		parts = append(parts, append([]T(nil), all[i*len(all)/n:(i+1)*len(all)/n]...))
	}
	return parts
}

// hashed places pairs as Hadoop's HashPartitioner places Text.
func hashed(all []pair, n int) [][]pair {
	parts := make([][]pair, n)
	for _, p := range all {
		hash := int32(1)
		for _, b := range []byte(p.Key) {
			hash = 31*hash + int32(int8(b))
		}
		i := int(hash&(1<<31-1)) % n
		parts[i] = append(parts[i], p)
	}
	return parts
}

func sortedBy(all []pair, compare func(a, b pair) int) []pair {
	return slices.SortedStableFunc(slices.Values(all), compare)
}

func byKey(a, b pair) int { return strings.Compare(a.Key, b.Key) }

func folded(all []pair, fold func(sum, value int) int) (sums []pair) {
	byKey := map[string]int{}
	for _, p := range all {
		byKey[p.Key] = fold(byKey[p.Key], p.Value)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		sums = append(sums, pair{key, byKey[key]})
	}
	return sums
}

// mix depends on the order of its values.
func mix(sum, value int) int { return (sum*31 + value) % 1_000_003 }

func randomPairs(r *rand.Rand, n int) []pair {
	all, keys := make([]pair, n), 1+r.IntN(n+1)
	for i := range all {
		k := r.IntN(keys) * r.IntN(2) // half of them share a key
		all[i] = pair{strings.Repeat("é", k%13) + strconv.Itoa(k), r.IntN(50)}
	}
	return all
}

func randomSource(t *testing.T, r *rand.Rand) modelled {
	all, n := randomPairs(r, []int{0, 3, 200, 4000}[r.IntN(4)]), 1+r.IntN(5)
	d := dataset.Parallelize(all, n)
	if format := []string{"", "", "sequencefile", "jsonl", "pickle"}[r.IntN(5)]; format != "" {
		dir := filepath.Join(t.TempDir(), "in")
		check(t, d.Save(t.Context(), format, dir, nil))
		d = dataset.Read[pair](format, dir, nil)
	}
	return modelled{d, evenly(all, n)}
}

// modelSteps are given a number of partitions.
var modelSteps = map[string]func(t *testing.T, r *rand.Rand, m modelled, n int) modelled{
	"MapValues": func(_ *testing.T, _ *rand.Rand, m modelled, n int) modelled {
		d := dataset.MapValues(m.Dataset, func(v int) (int, error) { return v + n, nil })
		return m.narrow(d, func(p pair) []pair { return []pair{{p.Key, p.Value + n}} })
	},
	"Filter": func(_ *testing.T, _ *rand.Rand, m modelled, _ int) modelled {
		d := dataset.Filter(m.Dataset, func(p pair) (bool, error) { return p.Value%3 > 0, nil })
		return m.narrow(d, func(p pair) []pair { return []pair{p}[:min(p.Value%3, 1)] })
	},
	"FlatMap": func(_ *testing.T, _ *rand.Rand, m modelled, _ int) modelled {
		f := func(p pair) []pair { return []pair{p, {p.Key + "x", 1}}[:p.Value%3] }
		return m.narrow(dataset.FlatMap(m.Dataset, func(p pair) ([]pair, error) { return f(p), nil }), f)
	},
	"MapPartitions": func(_ *testing.T, _ *rand.Rand, m modelled, _ int) modelled {
		number := func(sum int, in iter.Seq[pair], emit func(pair) error) error {
			for p := range in {
				sum = mix(sum, p.Value)
				if err := emit(pair{p.Key, sum}); err != nil {
					return err
				}
			}
			return emit(pair{"end", sum})
		}
		parts := make([][]pair, len(m.parts))
		for i, part := range m.parts {
			_ = number(i, slices.Values(part), func(p pair) error { parts[i] = append(parts[i], p); return nil })
		}
		return modelled{dataset.MapPartitions(m.Dataset, number), parts}
	},
	"Union": func(t *testing.T, r *rand.Rand, m modelled, _ int) modelled {
		other := []modelled{m, randomSource(t, r)}[r.IntN(2)]
		return modelled{dataset.Union(m.Dataset, other.Dataset), slices.Concat(m.parts, other.parts)}
	},
	"Coalesce": func(_ *testing.T, _ *rand.Rand, m modelled, n int) modelled {
		var parts [][]pair
		for _, neighbours := range evenly(m.parts, min(n, len(m.parts))) {
			parts = append(parts, slices.Concat(neighbours...))
		}
		return modelled{dataset.Coalesce(m.Dataset, n), parts}
	},
	"Repartition": func(_ *testing.T, _ *rand.Rand, m modelled, n int) modelled {
		return modelled{dataset.Repartition(m.Dataset, n), evenly(m.flat(), n)}
	},
	"PartitionBy": func(_ *testing.T, _ *rand.Rand, m modelled, _ int) modelled {
		return modelled{dataset.PartitionBy(m.Dataset, nil), hashed(m.flat(), len(m.parts))}
	},
	"PartitionByFunc": func(_ *testing.T, _ *rand.Rand, m modelled, n int) modelled {
		parts := make([][]pair, n)
		for _, p := range m.flat() {
			parts[len(p.Key)%n] = append(parts[len(p.Key)%n], p)
		}
		return modelled{dataset.PartitionByFunc(m.Dataset, n, func(key string) (int, error) { return len(key) % n, nil }), parts}
	},
	"Distinct": func(_ *testing.T, _ *rand.Rand, m modelled, n int) modelled {
		all := slices.Compact(sortedBy(m.flat(), func(a, b pair) int { return cmp.Or(byKey(a, b), a.Value-b.Value) }))
		return modelled{dataset.Distinct(m.Dataset, &dataset.Partitioning{Partitions: n}), hashed(all, n)}
	},
	"ReduceByKey": func(_ *testing.T, _ *rand.Rand, m modelled, _ int) modelled {
		sums := folded(m.flat(), func(a, b int) int { return a + b })
		return modelled{dataset.ReduceByKey(m.Dataset, add, nil), hashed(sums, len(m.parts))}
	},
	"ReduceByKey of slices": func(_ *testing.T, _ *rand.Rand, m modelled, n int) modelled {
		type boxed = dataset.Pair[[]byte, []int]
		boxes := dataset.Map(m.Dataset, func(p pair) (boxed, error) { return boxed{[]byte(p.Key), []int{p.Value}}, nil })
		sums := dataset.ReduceByKey(boxes, func(a, b []int) ([]int, error) { a[0] += b[0]; return a, nil }, &dataset.Partitioning{Partitions: n})
		d := dataset.Map(sums, func(b boxed) (pair, error) { return pair{string(b.Key), b.Value[0]}, nil })
		return modelled{d, hashed(folded(m.flat(), func(a, b int) int { return a + b }), n)}
	},
	"GroupByKey": func(_ *testing.T, _ *rand.Rand, m modelled, n int) modelled {
		groups := dataset.GroupByKey(m.Dataset, &dataset.Partitioning{Partitions: n, Partitioner: dataset.Hadoop})
		d := dataset.MapValues(groups, func(g dataset.Group[int]) (sum int, err error) {
			for v := range g.All() {
				sum = mix(sum, v)
			}
			if again := slices.Collect(g.All()); int64(len(again)) != g.Len() {
				err = fmt.Errorf("a group of %d has %d values", g.Len(), len(again))
			}
			return sum, err
		})
		return modelled{d, hashed(folded(m.flat(), mix), n)}
	},
	"FullOuterJoin": func(_ *testing.T, r *rand.Rand, m modelled, n int) modelled {
		left, right := m.flat(), randomPairs(r, 6)
		var all []pair
		for _, l := range left {
			before := len(all)
			for _, r := range right {
				if l.Key == r.Key {
					all = append(all, pair{l.Key, mix(l.Value, r.Value)})
				}
			}
			if len(all) == before {
				all = append(all, pair{l.Key, mix(l.Value, 99)})
			}
		}
		for _, r := range right {
			if !slices.ContainsFunc(left, func(l pair) bool { return l.Key == r.Key }) {
				all = append(all, pair{r.Key, mix(99, r.Value)})
			}
		}
		joined := dataset.FullOuterJoin(m.Dataset, dataset.Parallelize(right, 2), &dataset.Partitioning{Partitions: n})
		d := dataset.MapValues(joined, func(p dataset.Pair[*int, *int]) (int, error) {
			return mix(*cmp.Or(p.Key, new(99)), *cmp.Or(p.Value, new(99))), nil
		})
		return modelled{d, hashed(sortedBy(all, byKey), n)}
	},
	"SortByKey": func(_ *testing.T, _ *rand.Rand, m modelled, n int) modelled {
		d := dataset.SortByKey(m.Dataset, &dataset.SortOptions{Partitions: n})
		return modelled{dataset.Coalesce(d, 1), evenly(sortedBy(m.flat(), byKey), 1)}
	},
	"SortBy": func(_ *testing.T, _ *rand.Rand, m modelled, n int) modelled {
		d := dataset.SortBy(m.Dataset, func(p pair) (int, error) { return p.Value, nil }, &dataset.SortOptions{Descending: true, Partitions: n})
		return modelled{dataset.Coalesce(d, 1), evenly(sortedBy(m.flat(), func(a, b pair) int { return b.Value - a.Value }), 1)}
	},
	"Cache": func(t *testing.T, _ *rand.Rand, m modelled, _ int) modelled {
		d, release := dataset.Cache(m.Dataset)
		t.Cleanup(release)
		return modelled{d, m.parts}
	},
}

func TestStepsAgreeWithSlices(t *testing.T) {
	names := slices.Sorted(maps.Keys(modelSteps))
	for seed := range 120 {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		chain := []string{names[seed%len(names)], names[r.IntN(len(names))], names[r.IntN(len(names))]}[:1+r.IntN(3)]
		t.Run(fmt.Sprint(seed, chain), func(t *testing.T) {
			opts := tight(t)
			opts.Jobs, opts.Memory = 1+r.IntN(4), []int64{1, 100 << 10, 0}[r.IntN(3)]
			m := randomSource(t, r)
			for _, name := range chain {
				m = modelSteps[name](t, r, m, 1+r.IntN(6))
			}
			m.Dataset = m.With(opts)
			equal(t, partitionsOf(t, m.Dataset), m.parts)
			checkAction(t, r, m.Dataset, m.flat(), len(m.parts))
		})
	}
}

func checkAction(t *testing.T, r *rand.Rand, d dataset.Dataset[pair], want []pair, parts int) {
	switch r.IntN(6) {
	case 0:
		equal(t, collect(t, d), want)
	case 1:
		n, err := d.Count(t.Context())
		check(t, err)
		equal(t, int(n), len(want))
	case 2:
		n := r.IntN(len(want) + 3)
		first, err := d.Take(t.Context(), n)
		check(t, err)
		equal(t, first, want[:min(n, len(want))])
	case 3:
		all := []pair{}
		for p, err := range d.All(t.Context()) {
			check(t, err)
			all = append(all, p)
		}
		equal(t, all, want)
	case 4:
		sum, err := dataset.Union(dataset.Values(d), dataset.Parallelize([]int{0}, 1)).Reduce(t.Context(), add)
		check(t, err)
		for _, p := range want {
			sum -= p.Value
		}
		equal(t, sum, 0)
	default:
		dir := filepath.Join(t.TempDir(), "out")
		check(t, d.SaveAsSequenceFile(t.Context(), dir, nil))
		saved := dataset.SequenceFile[string, int](dir, nil)
		equal(t, collect(t, saved), want)
		equal(t, len(partitionsOf(t, saved)), parts)
	}
}
