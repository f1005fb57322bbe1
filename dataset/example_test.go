package dataset_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/dataset"
)

func Example_totalLineLength() {
	lines := dataset.TextFile("testdata/poem.txt", nil)
	lengths := dataset.Map(lines, func(line string) (int, error) { return len(line), nil })
	total, err := lengths.Reduce(context.Background(), func(a, b int) (int, error) { return a + b, nil })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(total)
	// Output: 61
}

func Example_lineCounts() {
	lines := dataset.TextFile("testdata/poem.txt", nil)
	for count, err := range dataset.CountByValue(lines, nil).All(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(count.Value, count.Key)
	}
	// Output:
	// 1 gulls wait
	// 2 the tide comes in
	// 1 the tide goes out
}

func Example_sortedWords() {
	lines := dataset.TextFile("testdata/poem.txt", nil)
	words := dataset.FlatMap(lines, func(line string) ([]string, error) { return strings.Fields(line), nil })
	sorted := dataset.SortBy(words, func(word string) (string, error) { return word, nil }, nil)
	all, err := sorted.Collect(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(all)
	// Output: [comes comes goes gulls in in out the the the tide tide tide wait]
}

func Example_wordCount() {
	type count = dataset.Pair[string, int]
	lines := dataset.TextFile("testdata/poem.txt", nil)
	words := dataset.FlatMap(lines, func(line string) ([]string, error) { return strings.Split(line, " "), nil })
	ones := dataset.Map(words, func(word string) (count, error) { return count{Key: word, Value: 1}, nil })
	counts := dataset.ReduceByKey(ones, func(a, b int) (int, error) { return a + b, nil }, nil)
	if err := counts.SaveAsTextFile(context.Background(), "-", nil); err != nil {
		log.Fatal(err)
	}
	// Output:
	// (comes,2)
	// (goes,1)
	// (gulls,1)
	// (in,2)
	// (out,1)
	// (the,3)
	// (tide,3)
	// (wait,1)
}

// A struct declares the columns of what is written, and picks those that are read.
func ExampleDataset_Save() {
	type tree struct {
		Name   string   `hfmt:"name"`
		Height *float64 `hfmt:"height"`
	}
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	ctx, path := context.Background(), filepath.Join(dir, "trees.parquet")

	trees := dataset.Parallelize([]tree{{"oak", new(21.5)}, {"rowan", nil}}, 1)
	if err := trees.Save(ctx, "parquet", path, nil); err != nil {
		log.Fatal(err)
	}
	if err := dataset.Read[tree]("parquet", path, nil).Save(ctx, "jsonl", "-", nil); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"name":"oak","height":21.5}
	// {"name":"rowan","height":null}
}

func ExampleGroupByKey() {
	words := dataset.Parallelize([]string{"fig", "pear", "yew", "lime"}, 1)
	byLength := dataset.KeyBy(words, func(word string) (int, error) { return len(word), nil })
	for group, err := range dataset.GroupByKey(byLength, nil).All(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(group.Key, slices.Collect(group.Value.All()))
	}
	// Output:
	// 3 [fig yew]
	// 4 [pear lime]
}

func ExampleCache() {
	lines, release := dataset.Cache(dataset.TextFile("testdata/poem.txt", nil))
	defer release()
	fmt.Println(lines.Count(context.Background())) // reads the file
	fmt.Println(lines.Take(context.Background(), 1))
	// Output:
	// 4 <nil>
	// [the tide comes in] <nil>
}
