package dataset_test

import (
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/internal/testkit"
)

func TestCacheComputesOnceUntilReleased(t *testing.T) {
	var calls atomic.Int64
	opts := tight(t)
	counted := dataset.Map(numbers(20_000, 2), func(n int) (int, error) { calls.Add(1); return n, nil })
	cached, release := dataset.Cache(counted.With(opts))
	var actions sync.WaitGroup
	for range 3 {
		actions.Go(func() {
			if sum, err := cached.Reduce(t.Context(), add); err != nil || sum != 20_000*19_999 {
				t.Errorf("got %d, %v", sum, err)
			}
		})
	}
	actions.Wait()
	if equal(t, calls.Load(), 40_000); runtime.GOOS == "linux" {
		equal(t, spillFiles(t, opts.TempDir), 1)
	}
	seen := 0
	for _, err := range cached.All(t.Context()) {
		check(t, err)
		release()
		seen++
	}
	equal(t, []int{seen, spillFiles(t, opts.TempDir)}, []int{40_000, 0})
	collect(t, cached)
	equal(t, calls.Load(), 80_000)
}

func TestCacheOutlivesItsFilesAndAFailure(t *testing.T) {
	path, failure := writeFile(t, "a.txt", "a b\n"), errBoom
	cached, release := dataset.Cache(dataset.Map(dataset.TextFile(path, nil), func(s string) ([]string, error) { return strings.Fields(s), failure }))
	defer release()
	if countError(t, cached) == nil {
		t.Fatal("got no error")
	}
	failure = nil
	collect(t, cached)[0][0] = "changed"
	check(t, os.Remove(path))
	equal(t, collect(t, cached), [][]string{{"a", "b"}})
}

func TestCollectedGroupsOutliveTheirAction(t *testing.T) {
	groups := dataset.GroupByKey(dataset.KeyBy(numbers(9000, 1), func(int) (string, error) { return "all", nil }), nil).With(tight(t))
	equal(t, slices.Collect(collect(t, groups)[0].Value.All()), slices.Collect(upTo(9000)))
	equal(t, slices.Collect(collect(t, dataset.Repartition(groups, 2))[0].Value.All()), slices.Collect(upTo(9000)))
}

func TestALargeGroupIsNeverQuietlyShort(t *testing.T) {
	var kept dataset.Group[int]
	for g, err := range dataset.Values(dataset.GroupByKey(dataset.Map(numbers(9000, 1), keyed), nil)).With(tight(t)).All(t.Context()) {
		check(t, err)
		kept = g
	}
	defer func() { equal[any](t, recover(), "dataset: a large Group is used after its action has ended") }()
	t.Error(len(slices.Collect(kept.All())))
}

func TestReduceByKeyLeavesTheCallersValuesAlone(t *testing.T) {
	values := []dataset.Pair[int, map[string]int]{{1, map[string]int{"a": 1}}, {1, map[string]int{"a": 2}}}
	merged := dataset.ReduceByKey(dataset.Parallelize(values, 1), func(a, b map[string]int) (map[string]int, error) { a["a"] += b["a"]; return a, nil }, nil)
	for range 2 {
		equal(t, collect(t, merged.With(dataset.Options{Jobs: 1}))[0].Value["a"], 3)
	}
}

func TestKeysAreEqualByContent(t *testing.T) {
	var texts []string
	for n := range 40 {
		for i := range n {
			texts = append(texts, strings.Repeat("\x00", i)+"x"+strings.Repeat("\x00", n-i-1))
		}
		texts = append(texts, strings.Repeat("\x00", n))
	}
	counts := dataset.CountByValue(dataset.Parallelize(slices.Concat(texts, texts), 1), nil)
	equal(t, collect(t, dataset.Keys(counts)), slices.Sorted(slices.Values(texts)))
	equal(t, collect(t, dataset.Distinct(dataset.Values(counts), nil)), []int64{2})

	floats := dataset.CountByValue(dataset.Parallelize([]float64{math.NaN(), 1, math.NaN()}, 1), nil)
	equal(t, collect(t, dataset.Values(floats)), []int64{1, 2})
	pointers := dataset.CountByValue(dataset.Parallelize([]*int{new(1), nil, new(1)}, 1), nil)
	equal(t, collect(t, pointers), []dataset.Pair[*int, int64]{{nil, 1}, {new(1), 2}})
	noon := time.Date(2024, 1, 1, 12, 0, 0, 0, time.FixedZone("", 3600))
	times := dataset.CountByValue(dataset.Parallelize([]time.Time{noon, noon.UTC()}, 1), nil)
	equal(t, saved(t, times, "text"), saved(t, dataset.Parallelize([]dataset.Pair[time.Time, int]{{noon, 2}}, 1), "text"))
}

func TestOtherPackagesCanTakeAndGiveRecords(t *testing.T) {
	from := lazy.Plan[pair](dataset.Parallelize([]pair{{"a", 1}}, 1)).Node()
	through := lazy.FromRecords(func(a *lazy.Action) (*engine.Source, error) {
		src, err := from.Records(a)
		if err == nil {
			equal(t, src.Schema.Value.String(), "bigint")
		}
		return src, err
	}, from)
	type row = map[string]any
	equal(t, collect(t, dataset.Dataset[row](lazy.Of[row](through))), []row{{"key": "a", "value": int64(1)}})
}

func TestRecordsAreNotAllocatedOneByOne(t *testing.T) {
	const count = 200_000
	lines := dataset.TextFile(writeFile(t, "a.txt", strings.Repeat("some words\n", count)), nil).With(dataset.Options{Jobs: 1})
	lengths := dataset.Map(lines, func(s string) (pair, error) { return pair{s, len(s)}, nil })
	allocations := testkit.AllocsPerRun(t, 1, func() {
		equal(t, saved(t, dataset.ReduceByKey(lengths, add, nil), "text"), "some words\t2000000\n")
		saved(t, lengths, "jsonl")
	})
	if allocations > count/50 {
		t.Errorf("%.0f allocations for %d records", allocations, count)
	}
}

func BenchmarkWordCount(b *testing.B) {
	var text strings.Builder
	for i := range 1_000_000 {
		text.WriteString(sprint(i*i%50_021) + "word" + "         \n"[i%10:][:1])
	}
	words := dataset.FlatMap(dataset.TextFile(writeFile(b, "a.txt", text.String()), nil), func(s string) ([]string, error) { return strings.Split(s, " "), nil })
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		collect(b, dataset.CountByValue(words, nil))
	}
}
