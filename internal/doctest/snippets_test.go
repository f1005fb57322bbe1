package doctest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/internal/testbed"
	"github.com/hfmt/hfmt/sequencefile"
)

// Each go block of the manual is some lines of an example here.

var ctx = context.Background()

// inDirectory runs a snippet in a new directory that holds one file, and prints any error.
func inDirectory(name, content string, snippet func() error) {
	home, _ := os.Getwd()
	dir, err := os.MkdirTemp("", "hfmt-snippet")
	if err == nil {
		path := filepath.Join(dir, name)
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666), os.Chdir(dir))
	}
	if err == nil {
		err = snippet()
	}
	if err = errors.Join(err, os.Chdir(home), os.RemoveAll(dir)); err != nil {
		fmt.Println(err)
	}
}

func Example_job() {
	inDirectory("books/hamlet.txt", "to be or\nnot to be\n", func() error {
		type count = dataset.Pair[string, int]

		lines := dataset.TextFile("books/*.txt", nil)
		words := dataset.FlatMap(lines, func(line string) ([]string, error) { return strings.Fields(line), nil })
		ones := dataset.Map(words, func(word string) (count, error) { return count{Key: word, Value: 1}, nil })
		counts := dataset.ReduceByKey(ones, func(a, b int) (int, error) { return a + b, nil }, nil)
		err := counts.SaveAsTextFile(ctx, "counts", nil)
		return errors.Join(err, dataset.TextFile("counts", nil).SaveAsTextFile(ctx, "-", nil))
	})
	// Unordered output:
	// (be,2)
	// (not,1)
	// (or,1)
	// (to,2)
}

func Example_types() {
	inDirectory("staff.txt", "Ann ops 41\nBo \\N 19\n", func() error {
		type Staff struct {
			Name string  `hfmt:"name"`
			Team *string `hfmt:"team"`
			Age  int32   `hfmt:"age"`
		}

		staff := dataset.Read[Staff]("text", "staff.txt", &dataset.ReadOptions{Separator: " "})
		err := staff.Save(ctx, "parquet", "staff.parquet", nil)
		return errors.Join(err, dataset.Read[Staff]("", "staff.parquet", nil).Save(ctx, "jsonl", "-", nil))
	})
	// Output:
	// {"name":"Ann","team":"ops","age":41}
	// {"name":"Bo","team":null,"age":19}
}

func Example_memory() {
	sorted := dataset.SortBy(dataset.Parallelize([]int{3, 1, 2}, 2), func(n int) (int, error) { return n, nil }, nil)
	sorted = sorted.With(dataset.Options{Jobs: 8, Memory: 4 << 30, TempDir: "/scratch"})
	fmt.Println(sorted.Collect(ctx))
	// Output: [1 2 3] <nil>
}

//nolint:errcheck // the file is only read
func Example_sequenceFile() {
	fruit, _ := os.ReadFile(filepath.Join(testbed.Root(), "testdata", "fruit.seq"))
	inDirectory("fruit.seq", string(fruit), func() error {
		r, err := sequencefile.Open("fruit.seq")
		if err != nil {
			return err
		}
		defer r.Close()
		for name, count := range sequencefile.Pairs[string, int32](r) {
			fmt.Println(name, count)
		}
		return r.Err()
	})
	// Output:
	// apple 3
	// banana 12
	// cherry 250
	// damson 40
	// quince 7
}
