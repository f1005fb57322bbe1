package dataset_test

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hfmt/hfmt/dataset"
)

type pair = dataset.Pair[string, int]

func add(a, b int) (int, error) { return a + b, nil }

func same[T any](v T) (T, error) { return v, nil }

func keyed(n int) (dataset.Pair[int, int], error) {
	return dataset.Pair[int, int]{Key: n % 7, Value: n}, nil
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %.2000s\nwant %.2000s", sprint(got), sprint(want))
	}
}

func sprint(v any) string { return fmt.Sprintf("%+v", v) }

func collect[T any](t testing.TB, d dataset.Dataset[T]) []T {
	t.Helper()
	all, err := d.Collect(t.Context())
	check(t, err)
	return all
}

// partitionsOf returns the elements of each partition.
func partitionsOf[T any](t testing.TB, d dataset.Dataset[T]) [][]T {
	t.Helper()
	return collect(t, dataset.MapPartitions(d, func(_ int, in iter.Seq[T], emit func([]T) error) error {
		return emit(slices.Collect(in))
	}))
}

func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ { //nolint:revive // the condition does the work
		}
	}
}

// numbers returns 0 up to n in each partition, which are never all in memory.
func numbers(n, partitions int) dataset.Dataset[int] {
	return dataset.FlatMapSeq(dataset.Parallelize(make([]int, partitions), partitions), func(int) (iter.Seq[int], error) { return upTo(n), nil })
}

func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(text)
}

// tight returns options that make every shuffle spill, and checks at the end of the test that nothing is left over.
func tight(t *testing.T) dataset.Options {
	dir, goroutines := t.TempDir(), runtime.NumGoroutine()
	t.Cleanup(func() {
		if n := spillFiles(t, dir); n > 0 {
			t.Errorf("%d temporary files are left", n)
		}
		for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-goroutines)
			}
		}
	})
	return dataset.Options{Jobs: 3, Memory: 32 << 10, TempDir: dir}
}

// spillFiles counts the files in dir and, on Linux, those that are open there with no name.
func spillFiles(t testing.TB, dir string) int {
	named, err := os.ReadDir(dir)
	check(t, err)
	n := len(named)
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, dir+"/") {
			n++
		}
	}
	return n
}
