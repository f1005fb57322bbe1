package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/dataset/query"
	"github.com/hfmt/hfmt/sequencefile"
)

type apiJob = func(ctx context.Context, in, out string) error

// apiJobs are the rows' jobs as a Go program would write them.
var apiJobs = map[string]apiJob{
	"read-logs":           readEach[int64, string],
	"read-small":          readEach[string, int32],
	"pairs-logs":          rangeOverPairs[int64, string],
	"pairs-small":         rangeOverPairs[string, int32],
	"to-snappy":           saveLogs("sequencefile", &dataset.SaveOptions{Codec: "snappy"}),
	"to-text":             saveLogs("text", nil),
	"to-jsonl":            saveLogs("jsonl", nil),
	"to-parquet":          saveLogs("parquet", nil),
	"pickle-to-jsonl":     pickleToJSONL,
	"word-count":          countWords,
	"sort":                sortByKey,
	"sql-filter":          queryStaff[employee](filterQuery),
	"sql-group-by":        queryStaff[nameTotal](groupQuery),
	"second-count":        secondCount(false),
	"second-count-cached": secondCount(true),
}

// readEach turns every record into Go values, which Count would not need to.
func readEach[K, V any](ctx context.Context, in, _ string) error {
	return dataset.SequenceFile[K, V](in, nil).ForEach(ctx, func(dataset.Pair[K, V]) error { return nil })
}

func rangeOverPairs[K, V any](_ context.Context, in, _ string) error {
	r, err := sequencefile.Open(in)
	if err != nil {
		return err
	}
	for key, value := range sequencefile.Pairs[K, V](r) {
		_, _ = key, value
	}
	return cmp.Or(r.Err(), r.Close())
}

func saveLogs(format string, opts *dataset.SaveOptions) apiJob {
	return func(ctx context.Context, in, out string) error {
		return dataset.SequenceFile[int64, string](in, nil).Save(ctx, format, out, opts)
	}
}

func pickleToJSONL(ctx context.Context, in, out string) error {
	type user struct {
		ID     int64   `hfmt:"id"`
		Name   string  `hfmt:"name"`
		Score  float64 `hfmt:"score"`
		Active bool    `hfmt:"active"`
	}
	return dataset.PickleFile[dataset.Pair[string, user]](in, nil).Save(ctx, "jsonl", out, nil)
}

func countWords(ctx context.Context, in, out string) error {
	type count = dataset.Pair[string, int]
	words := dataset.FlatMap(dataset.TextFile(in, nil), func(line string) ([]string, error) { return strings.Split(line, " "), nil })
	ones := dataset.Map(words, func(word string) (count, error) { return count{Key: word, Value: 1}, nil })
	return dataset.ReduceByKey(ones, func(a, b int) (int, error) { return a + b, nil }, nil).SaveAsTextFile(ctx, out, nil)
}

func sortByKey(ctx context.Context, in, out string) error {
	return dataset.SortByKey(dataset.SequenceFile[string, int32](in, nil), nil).SaveAsSequenceFile(ctx, out, nil)
}

// secondCount counts the log lines that are errors twice, and writes to out how long the second time took.
func secondCount(cached bool) apiJob {
	return func(ctx context.Context, in, out string) error {
		lines := dataset.Values(dataset.SequenceFile[int64, string](in, nil))
		failures := dataset.Filter(lines, func(line string) (bool, error) { return strings.Contains(line, " ERROR "), nil })
		if cached {
			var release func()
			failures, release = dataset.Cache(failures)
			defer release()
		}
		first, firstErr := failures.Count(ctx)
		start := time.Now()
		second, err := failures.Count(ctx)
		took := time.Since(start)
		if err = cmp.Or(firstErr, err); err != nil || first != second {
			return cmp.Or(err, fmt.Errorf("the counts are %d and %d", first, second))
		}
		return os.WriteFile(out, []byte(took.String()), 0o644)
	}
}

// ownTime returns the time that a job wrote to out.
func ownTime(out string) (time.Duration, error) {
	text, err := os.ReadFile(out)
	if err != nil {
		return 0, err
	}
	return time.ParseDuration(string(text))
}

type employee struct {
	Name  string `hfmt:"name"`
	Level string `hfmt:"level"`
	Age   int32  `hfmt:"age"`
}

type nameTotal struct {
	Name  string `hfmt:"name"`
	N     int64  `hfmt:"n"`
	Total int64  `hfmt:"total"`
}

func queryStaff[T any](statement string) apiJob {
	return func(ctx context.Context, in, out string) error {
		staff := dataset.Read[employee]("text", in, &dataset.ReadOptions{Separator: " "})
		return query.Select[T](statement, query.Table("staff", staff)).Save(ctx, "csv", out, nil)
	}
}
