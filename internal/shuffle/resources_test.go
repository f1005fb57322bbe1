package shuffle_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
)

func words(count, distinct int) []pair {
	random, pairs := rand.New(rand.NewPCG(8, 8)), make([]pair, count)
	for i := range pairs {
		pairs[i] = pair{word: fmt.Sprintf("%x", random.IntN(distinct)*2654435761%(1<<32)), value: int64(i)}
	}
	return pairs
}

func evenSource(pairs []pair) *engine.Source {
	var pieces []engine.Piece
	for chunk := range slices.Chunk(pairs, 20_000) {
		pieces = append(pieces, engine.Piece{Continues: true, Open: func(context.Context) (record.Reader, error) {
			return &pairReader{chunk, 2000}, nil
		}})
	}
	return &engine.Source{Partitions: []engine.Partition{slices.Values(pieces)}}
}

// watched calls each before every batch of src.
func watched(src *engine.Source, each func(b *record.Batch) error) *engine.Source {
	return src.Then(nil, func() engine.Step {
		return func(b *record.Batch) (*record.Batch, error) { return b, each(b) }
	})
}

// filesIn counts the files that are in dir or, where the system tells, were there and are still open.
func filesIn(dir string) int {
	named, _ := os.ReadDir(dir)
	count := len(named)
	open, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range open {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, dir) {
			count++
		}
	}
	return count
}

func TestSpillsAreFewAtATimeAndAlwaysGoAway(t *testing.T) {
	errRead := errors.New("unreadable")
	for _, want := range []error{nil, errRead, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		opts := shuffle.Options{Jobs: 1, Memory: 1, TempDir: t.TempDir()}
		batches, most := 0, 0
		src := watched(evenSource(words(40_000, 1000)), func(*record.Batch) error {
			if batches, most = batches+1, max(most, filesIn(opts.TempDir)); batches < 15 {
				return nil
			}
			if errors.Is(want, context.Canceled) {
				cancel()
				return nil
			}
			return want
		})
		r, err := shuffle.Run(ctx, src, shuffle.Op{Order: shuffle.ByKey}, opts)
		if cancel(); err == nil {
			err = r.Close()
		}
		if left := filesIn(opts.TempDir); !errors.Is(err, want) || left != 0 || most > 100 || most == 0 && runtime.GOOS == "linux" {
			t.Errorf("got %v, with %d files left of at most %d; want %v", err, left, most, want)
		}
	}
}

func TestNoPlaceToSpillIsExplained(t *testing.T) {
	opts := shuffle.Options{Memory: 1, TempDir: filepath.Join(t.TempDir(), "missing")}
	_, err := shuffle.Run(t.Context(), evenSource(words(5000, 5000)), shuffle.Op{Group: shuffle.Distinct}, opts)
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
}

func TestAClosedResultIsNotAnEmptyOne(t *testing.T) {
	r := run(t, evenSource(words(10, 10)), shuffle.Op{}, shuffle.Options{})
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	if n, err := engine.Count(t.Context(), r.Source, 1); err == nil {
		t.Errorf("counted %d", n)
	}
}

func TestAFaultNamesItsRecord(t *testing.T) {
	op := shuffle.Op{Partitions: 2, Place: func() shuffle.PlaceFunc {
		return func(key record.Value, _ int) (int, error) { return int(key.Int()), nil }
	}}
	_, err := shuffle.Run(t.Context(), evenSource([]pair{{number: 1}, {number: 0}, {number: 2}}), op, shuffle.Options{})
	if located, ok := errors.AsType[*record.Error](err); !ok || located.Record != 3 {
		t.Errorf("got %v", err)
	}
}

func TestRecordsLargerThanTheBudget(t *testing.T) {
	var pairs []pair
	for i := range 12 {
		pairs = append(pairs, pair{word: strings.Repeat("k", 600_000) + fmt.Sprint(i*5%4)}, pair{word: "z", value: int64(i)})
	}
	opts := shuffle.Options{Memory: 64 << 10, TempDir: t.TempDir()}
	r := run(t, evenSource(pairs), shuffle.Op{Order: shuffle.ByKey}, opts)
	expectParts(t, gather(t, r.Source, pairOf), [][]pair{slices.Concat(groupsOf(pairs)...)})
	r = run(t, evenSource(pairs), shuffle.Op{Group: shuffle.EachKey, Combiner: shuffle.Sum}, opts)
	expectParts(t, gather(t, r.Source, pairOf), [][]pair{foldings(t)[0].apply(pairs)})
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// operations are those whose speed and memory matter most.
var operations = map[string]shuffle.Op{
	"sort":   {Order: shuffle.ByKey},
	"reduce": {Group: shuffle.EachKey, Combiner: shuffle.Sum},
}

func TestLiveMemoryStaysWithinTheBudget(t *testing.T) {
	const budget = 4 << 20
	pairs := words(500_000, 1<<30)
	for name, op := range operations {
		var batches, most atomic.Int64
		before := liveBytes()
		src := watched(evenSource(pairs), func(*record.Batch) error {
			if batches.Add(1)%50 == 0 {
				most.Store(max(most.Load(), liveBytes()))
			}
			return nil
		})
		run(t, src, op, shuffle.Options{Jobs: 1, Memory: budget, TempDir: t.TempDir()})
		if grown := most.Load() - before; grown > budget {
			t.Errorf("%s: the heap grew by %d bytes", name, grown)
		}
	}
}

func shuffleAndCount(t testing.TB, src *engine.Source, op shuffle.Op) {
	r, err := shuffle.Run(t.Context(), src, op, shuffle.Options{Jobs: 1})
	if err == nil {
		_, err = engine.Count(t.Context(), r.Source, 1)
		err = errors.Join(err, r.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestNothingIsAllocatedForEachRecord(t *testing.T) {
	src := evenSource(words(100_000, 50_000))
	for name, op := range operations {
		if n := testkit.AllocsPerRun(t, 1, func() { shuffleAndCount(t, src, op) }); n > 2000 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkMillionWords(b *testing.B) {
	src := evenSource(words(1_000_000, 200_000))
	for name, op := range operations {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				shuffleAndCount(b, src, op)
			}
		})
	}
}
