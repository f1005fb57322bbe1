//go:build compat

package compat

import (
	"encoding/json"
	"fmt"
	"iter"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/internal/testbed"
)

func TestDatasetStepsGiveSparksPartitions(t *testing.T) {
	type pair = dataset.Pair[string, int]
	type row struct {
		Word string `hfmt:"word"`
		Size int    `hfmt:"size"`
	}
	const parts = 7
	numbers := make([]int, 300)
	for i := range numbers {
		numbers[i] = i
	}
	word := func(n int) string { return fmt.Sprint("é", n*n%53) }
	pairs := dataset.Map(dataset.Parallelize(numbers, 2), func(n int) (pair, error) { return pair{Key: word(n), Value: n << 30}, nil })
	rows := dataset.Parallelize([]row{{word(1), 5}, {word(1), 6}, {"alone", 7}}, 1)
	dir := t.TempDir()
	if err := pairs.SaveAsSequenceFile(t.Context(), filepath.Join(dir, "pairs"), nil); err != nil {
		t.Fatal(err)
	}
	if err := rows.SaveAsPickleFile(t.Context(), filepath.Join(dir, "rows"), nil); err != nil {
		t.Fatal(err)
	}
	var want map[string][][]string
	if err := json.Unmarshal([]byte(output(t, testbed.Python(t.Context(), "testdata/dataset_judge.py", dir))), &want); err != nil {
		t.Fatal(err)
	}

	by := &dataset.Partitioning{Partitions: parts, Partitioner: dataset.PySpark}
	sizes := dataset.Map(rows, func(r row) (pair, error) { return pair{Key: r.Word, Value: r.Size}, nil })
	for name, got := range map[string][][]string{
		"Parallelize":   datasetParts(t, dataset.Parallelize(numbers[:40], parts)),
		"ReduceByKey":   datasetParts(t, dataset.ReduceByKey(pairs, func(a, b int) (int, error) { return a + b, nil }, by)),
		"GroupByKey":    datasetParts(t, dataset.GroupByKey(pairs, by)),
		"FullOuterJoin": datasetParts(t, dataset.FullOuterJoin(pairs, sizes, by)),
		"tuple keys":    datasetParts(t, dataset.CountByValue(pairs, by)),
	} {
		if !reflect.DeepEqual(got, want[name]) {
			t.Errorf("%s: got\n%.500v\nwant\n%.500v", name, got, want[name])
		}
	}
}

// datasetParts returns the elements of each partition as Python's JSON, sorted.
func datasetParts[T any](t *testing.T, d dataset.Dataset[T]) [][]string {
	dir := filepath.Join(t.TempDir(), "out")
	if err := d.Save(t.Context(), "pytext", dir, nil); err != nil {
		t.Fatal(err)
	}
	asJSON := strings.NewReplacer("(", "[", ")", "]", "'", `"`, " ", "", "None", "null", "é", `\u00e9`)
	lines := dataset.Map(dataset.TextFile(dir, nil), func(line string) (string, error) { return asJSON.Replace(line), nil })
	parts, err := dataset.MapPartitions(lines, func(_ int, in iter.Seq[string], emit func([]string) error) error {
		return emit(append([]string{}, slices.Sorted(in)...))
	}).Collect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return parts
}
