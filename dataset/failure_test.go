package dataset_test

import (
	"context"
	"errors"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

var errBoom = errors.New("boom")

// tripping returns datasets that call trip in each place where a caller's function can be, with spills open.
func tripping(trip func(n int) error) map[string]dataset.Dataset[int] {
	type ints = dataset.Pair[int, int]
	spilled := dataset.Repartition(numbers(5000, 2), 2)
	pass := func(n int) (int, error) { return n, trip(n) }
	pairs := dataset.KeyBy(spilled, same)
	tripped := dataset.Map(spilled, pass)
	return map[string]dataset.Dataset[int]{
		"Map":              tripped,
		"before a sort":    dataset.SortBy(spilled, pass, nil),
		"before a reduce":  dataset.Values(dataset.ReduceByKey(dataset.Map(tripped, keyed), add, nil)),
		"before a stream":  dataset.FlatMap(tripped, func(n int) ([]int, error) { return []int{n}, nil }),
		"PartitionByFunc":  dataset.Values(dataset.PartitionByFunc(pairs, 2, func(n int) (int, error) { return 0, trip(n) })),
		"the first reduce": dataset.Values(dataset.ReduceByKey(dataset.Map(spilled, keyed), func(_, b int) (int, error) { return pass(b) }, nil)),
		"the last reduce":  dataset.Values(dataset.ReduceByKey(pairs, func(a, _ int) (int, error) { return pass(a) }, nil)),
		"a Group": dataset.Values(dataset.MapValues(dataset.GroupByKey(dataset.Map(spilled, keyed), nil), func(g dataset.Group[int]) (_ int, err error) {
			for n := range g.All() {
				err = errors.Join(err, trip(n))
			}
			return 0, err
		})),
		"MapPartitions": dataset.MapPartitions(spilled, func(_ int, in iter.Seq[int], emit func(int) error) error {
			for n := range in {
				if err := errors.Join(trip(n), emit(n)); err != nil {
					return err
				}
			}
			return nil
		}),
		"before a MapPartitions that ignores it": dataset.MapPartitions(tripped, func(_ int, in iter.Seq[int], emit func(int) error) error {
			for n := range in {
				_ = emit(n)
			}
			return nil
		}),
		"the right of a join": dataset.Keys(dataset.Join(dataset.Parallelize([]ints{{1, 1}}, 1), dataset.KeyBy(tripped, same), nil)),
	}
}

var actions = map[string]func(context.Context, dataset.Dataset[int], string) error{
	"Save": func(ctx context.Context, d dataset.Dataset[int], dir string) error {
		return d.SaveAsTextFile(ctx, filepath.Join(dir, "out"), nil)
	},
	"All": func(ctx context.Context, d dataset.Dataset[int], _ string) (err error) {
		for _, err = range d.All(ctx) { //nolint:revive // the last pair has the error
		}
		return err
	},
	"Reduce": func(ctx context.Context, d dataset.Dataset[int], _ string) error {
		_, err := d.Reduce(ctx, add)
		return err
	},
}

func TestAFailureAnywhereEndsTheActionCleanly(t *testing.T) {
	for _, how := range []string{"error", "panic", "cancel"} {
		var cancel context.CancelCauseFunc
		trip := func(n int) error {
			switch {
			case n != 4000:
			case how == "panic":
				panic(errBoom)
			case how == "cancel":
				cancel(errBoom)
			default:
				return errBoom
			}
			return nil
		}
		for place, d := range tripping(trip) {
			for name, action := range actions {
				t.Run(how+"/"+place+"/"+name, func(t *testing.T) {
					var ctx context.Context
					ctx, cancel = context.WithCancelCause(t.Context())
					opts := tight(t)
					opts.Memory = 256 << 10
					err := action(ctx, d.With(opts), opts.TempDir)
					if p, panicked := errors.AsType[*dataset.PanicError](err); !errors.Is(err, errBoom) || panicked != (how == "panic") {
						t.Fatalf("got %v", err)
					} else if panicked && !strings.Contains(string(p.Stack), "failure_test.go") {
						t.Errorf("the stack does not show the panic:\n%s", p.Stack)
					}
				})
			}
		}
	}
}

type faulty struct{ N int32 }

func (*faulty) WritableClass() string              { return "com.example.Faulty" }
func (f *faulty) WriteFields(out *writable.Output) { out.Int32(f.N) }
func (*faulty) ReadFields(*writable.Input)         { panic(errBoom) }

func TestAPanicInAWritableIsReturned(t *testing.T) {
	pairs := dataset.Parallelize([]dataset.Pair[int, faulty]{{1, faulty{2}}}, 1)
	_, err := dataset.ReduceByKey(pairs, func(a, _ faulty) (faulty, error) { return a, nil }, nil).Count(t.Context())
	if !errors.Is(err, errBoom) {
		t.Fatalf("got %v", err)
	}
}

func TestAnErrorNamesItsRecord(t *testing.T) {
	path := writeFile(t, "n.txt", strings.Repeat("1234567\n", 299_999)+"x\n8\n")
	lines := dataset.TextFile(path, nil)
	thrice := dataset.FlatMap(lines, func(s string) ([]string, error) { return []string{s, s, s}, nil })
	refuse := func(a, b string) (string, error) { _, err := strconv.Atoi(b); return a, err }
	under := func(string) (int, error) { return 0, nil }
	out, asInt := filepath.Join(t.TempDir(), "out"), &dataset.SaveOptions{ValueClass: "IntWritable"}
	for name, err := range map[string]error{
		"binding":             dataset.Read[int]("text", path, nil).Save(t.Context(), "jsonl", out, nil),
		"Map":                 dataset.Map(lines, strconv.Atoi).Save(t.Context(), "jsonl", out, nil),
		"Map after FlatMap":   dataset.Map(thrice, strconv.Atoi).Save(t.Context(), "jsonl", out, nil),
		"ReduceByKey":         dataset.ReduceByKey(dataset.KeyBy(lines, under), refuse, nil).Save(t.Context(), "jsonl", out, nil),
		"writing":             dataset.Map(lines, same).SaveAsSequenceFile(t.Context(), out, asInt),
		"writing after a lot": thrice.SaveAsSequenceFile(t.Context(), out, asInt),
	} {
		if located, ok := errors.AsType[*record.Error](err); !ok || located.Path != path || located.Record != 300_000 {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestEndlessWorkStopsWhenItIsNotNeeded(t *testing.T) {
	endless := numbers(math.MaxInt, 3)
	passed := dataset.MapPartitions(endless, func(_ int, in iter.Seq[int], emit func(int) error) (err error) {
		in(func(n int) bool { err = emit(n); return err == nil })
		return err
	})
	silent := dataset.Union(numbers(200, 1), dataset.Filter(endless, func(int) (bool, error) { return false, nil }))
	for name, d := range map[string]dataset.Dataset[int]{"FlatMapSeq": endless, "MapPartitions": passed, "silent": silent} {
		t.Run(name, func(t *testing.T) {
			d := d.With(tight(t))
			first, err := d.Take(t.Context(), 3)
			check(t, err)
			equal(t, first, []int{0, 1, 2})
			for n, err := range d.All(t.Context()) {
				if check(t, err); n == 199 {
					break
				}
			}
		})
	}
}

func TestAnErrorStopsTheOtherPartitions(t *testing.T) {
	failing := dataset.Map(numbers(9999, 1), func(n int) (int, error) { return n, map[int]error{9998: errBoom}[n] })
	silent := dataset.Filter(numbers(math.MaxInt, 2), func(int) (bool, error) { return false, nil })
	for name, action := range actions {
		if err := action(t.Context(), dataset.Union(failing, silent).With(dataset.Options{Jobs: 3}), t.TempDir()); !errors.Is(err, errBoom) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestMapPartitionsMayLeaveItsInputUnread(t *testing.T) {
	few := dataset.Filter(numbers(math.MaxInt, 2), func(n int) (bool, error) { return n < 100, nil })
	firsts := dataset.MapPartitions(few, func(part int, in iter.Seq[int], emit func(int) error) error {
		for n := range in {
			return emit(part + n)
		}
		return nil
	})
	equal(t, collect(t, firsts.With(tight(t))), []int{0, 1})
}

func TestTakeReadsLittle(t *testing.T) {
	var calls atomic.Int64
	lines := dataset.TextFile(writeFile(t, "n.txt", strings.Repeat("line\n", 1_000_000)), nil)
	counted := dataset.Map(lines, func(s string) (string, error) { calls.Add(1); return s, nil })
	first, err := counted.With(dataset.Options{Jobs: 2}).Take(t.Context(), 2)
	check(t, err)
	if equal(t, first, []string{"line", "line"}); calls.Load() > 100 {
		t.Errorf("the function was called %d times", calls.Load())
	}
}

func TestAPanicInALoopBodyIsTheCallersOwn(t *testing.T) {
	d := dataset.Repartition(numbers(20_000, 1), 2).With(tight(t))
	defer func() { equal[any](t, recover(), errBoom) }()
	for _, err := range d.All(t.Context()) {
		check(t, err)
		panic(errBoom)
	}
}

func TestSaveKeepsTheOldOutputUntilTheNewIsWhole(t *testing.T) {
	out, overwrite := filepath.Join(t.TempDir(), "out"), &dataset.SaveOptions{Overwrite: true}
	check(t, numbers(2, 1).SaveAsTextFile(t.Context(), out, nil))
	failing := dataset.Map(numbers(9, 1), func(int) (int, error) { return 0, errBoom })
	if err := dataset.Distinct(failing, nil).SaveAsTextFile(t.Context(), out, nil); err == nil || errors.Is(err, errBoom) {
		t.Errorf("an output that exists must be refused before any work, but got %v", err)
	}
	if err := failing.SaveAsTextFile(t.Context(), out, overwrite); !errors.Is(err, errBoom) {
		t.Errorf("got %v", err)
	}
	equal(t, readFile(t, out, "part-00000")+readFile(t, out, "_SUCCESS"), "0\n1\n")
	check(t, numbers(3, 1).SaveAsTextFile(t.Context(), out, overwrite))
	equal(t, readFile(t, out, "part-00000"), "0\n1\n2\n")
	beside, err := os.ReadDir(filepath.Dir(out))
	check(t, err)
	equal(t, len(beside), 1)
}

func countError[T any](t *testing.T, d dataset.Dataset[T]) error {
	_, err := d.Count(t.Context())
	return err
}

func TestBadUsage(t *testing.T) {
	pairs, out := dataset.Map(numbers(3, 1), keyed), filepath.Join(t.TempDir(), "out")
	for name, err := range map[string]error{
		"no such format":     countError(t, dataset.Read[string]("orc", "testdata/poem.txt", nil)),
		"unbindable type":    countError(t, dataset.Read[chan int]("text", "testdata/poem.txt", nil)),
		"unbindable shuffle": countError(t, dataset.Repartition(dataset.Parallelize([]func(){nil}, 1), 1)),
		"negative slices":    countError(t, dataset.Parallelize([]int{1}, -1)),
		"no partitions":      countError(t, dataset.Coalesce(pairs, 0)),
		"no partitioner":     countError(t, dataset.PartitionBy(pairs, &dataset.Partitioning{Partitioner: "flink"})),
		"part out of range":  countError(t, dataset.PartitionByFunc(pairs, 2, same)),
		"negative jobs":      countError(t, pairs.With(dataset.Options{Jobs: -1})),
		"no format":          pairs.Save(t.Context(), "", out, nil),
		"read-only format":   pairs.Save(t.Context(), "objectfile", out, nil),
		"ranged twice": countError(t, dataset.MapPartitions(numbers(3, 1), func(_ int, in iter.Seq[int], _ func(int) error) error {
			for range 2 {
				in(func(int) bool { return true })
			}
			return nil
		})),
	} {
		if !errors.Is(err, record.ErrUsage) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := (dataset.Dataset[int]{}).Reduce(t.Context(), add); !errors.Is(err, dataset.ErrEmpty) {
		t.Errorf("reducing nothing: got %v", err)
	}
}
