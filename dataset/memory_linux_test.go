//go:build !race

package dataset_test

import (
	"fmt"
	"iter"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/dataset"
)

const (
	budget      = 32 << 20
	largeRecord = 200
	largeCount  = 10 * budget / largeRecord
)

type texts = dataset.Dataset[dataset.Pair[string, string]]

// largeJobs each give as many elements as they are given.
var largeJobs = map[string]func(t *testing.T, d texts) texts{
	"sort": func(_ *testing.T, d texts) texts { return dataset.SortByKey(d, nil) },
	"reduce": func(_ *testing.T, d texts) texts {
		return dataset.ReduceByKey(d, func(a, b string) (string, error) { return max(a, b), nil }, nil)
	},
	"one large group": func(_ *testing.T, d texts) texts {
		type element = dataset.Pair[string, string]
		groups := dataset.GroupByKey(dataset.KeyBy(d, func(element) (bool, error) { return true, nil }), nil)
		return dataset.FlatMapSeq(dataset.Values(groups), func(g dataset.Group[element]) (iter.Seq[element], error) { return g.All(), nil })
	},
	"cache": func(t *testing.T, d texts) texts {
		cached, release := dataset.Cache(d)
		t.Cleanup(release)
		return cached
	},
}

// Each job runs in a process of its own, whose peak is then the job's.
func TestTenTimesTheBudgetPeaksBelowTwiceIt(t *testing.T) {
	if name := os.Getenv("DATASET_LARGE_JOB"); name != "" {
		runLargeJob(t, name)
		return
	}
	if testing.Short() {
		t.Skip("it spills hundreds of megabytes")
	}
	for name := range largeJobs {
		t.Run(name, func(t *testing.T) {
			var err error
			for range 3 { // on a busy machine, a collection can stall while garbage piles up
				cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestTenTimesTheBudget")
				cmd.Env = append(os.Environ(), "DATASET_LARGE_JOB="+name, "GOMAXPROCS=2")
				var out []byte
				out, err = cmd.CombinedOutput()
				if t.Logf("%s", out); err == nil {
					return
				}
			}
			t.Fatal(err)
		})
	}
}

func runLargeJob(t *testing.T, name string) {
	filler := strings.Repeat("x", largeRecord-10)
	in := dataset.Map(numbers(largeCount, 1), func(n int) (dataset.Pair[string, string], error) {
		return dataset.Pair[string, string]{Key: strconv.Itoa(int(uint32(n) * 2654435761)), Value: filler}, nil
	})
	out := dataset.Map(largeJobs[name](t, in), same).With(dataset.Options{Memory: budget, TempDir: t.TempDir()})
	before := peakMemory(t) // mostly the program's own code
	n, err := out.Count(t.Context())
	check(t, err)
	equal(t, n, largeCount)
	grown := peakMemory(t) - before
	if fmt.Printf("grew by %d MiB from %d", grown>>20, before>>20); grown >= 2*budget {
		t.Fail()
	}
}

func peakMemory(t *testing.T) int {
	kib, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(readFile(t, "/proc/self/status"))[1])
	check(t, err)
	return kib << 10
}
