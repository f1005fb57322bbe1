package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/dataset/query"
	"github.com/hfmt/hfmt/sequencefile"
)

// apiJob is a row's job as a Go program would write it.
type apiJob = func(ctx context.Context, in, out string) error

// goType runs jobs on datasets of one type of element.
type goType interface {
	// readEach turns every record into Go values, which Count would not need to.
	readEach(from string) apiJob
	// save writes a directory of parts or, given an extension, one file.
	save(from, to, extension string, opts *dataset.SaveOptions) apiJob
}

// goType returns the type that a program would read the input's records as.
func (in input) goType() goType {
	switch {
	case strings.HasPrefix(in.form, "text"):
		return elements[string]{}
	case in.shape == "small":
		return elements[dataset.Pair[string, int32]]{}
	case in.shape == "noise":
		return elements[dataset.Pair[int64, []byte]]{}
	case in.shape == "maps":
		return elements[dataset.Pair[int64, map[string]any]]{}
	case in.shape == "users":
		return elements[dataset.Pair[string, user]]{}
	default:
		return elements[dataset.Pair[int64, string]]{}
	}
}

type user struct {
	ID     int64   `hfmt:"id"`
	Name   string  `hfmt:"name"`
	Score  float64 `hfmt:"score"`
	Active bool    `hfmt:"active"`
}

type elements[T any] struct{}

func (elements[T]) readEach(from string) apiJob {
	return func(ctx context.Context, in, _ string) error {
		return dataset.Read[T](from, in, nil).ForEach(ctx, func(T) error { return nil })
	}
}

func (elements[T]) save(from, to, extension string, opts *dataset.SaveOptions) apiJob {
	return func(ctx context.Context, in, out string) error {
		return dataset.Read[T](from, in, nil).Save(ctx, to, out+extension, opts)
	}
}

func layoutToJSONL(ctx context.Context, in, out string) error {
	type event struct {
		Line string `hfmt:"line"`
	}
	return dataset.SequenceFile[int64, event](in, &dataset.ReadOptions{ValueLayout: "line:text"}).Save(ctx, "jsonl", out, nil)
}

const soughtKey = 1700000000700

func lookUp(_ context.Context, in, _ string) error {
	m, err := sequencefile.OpenMap(in)
	if err != nil {
		return err
	}
	missing := errors.New("the key was not found")
	for _, err := range m.Lookup(binary.BigEndian.AppendUint64(nil, soughtKey)) {
		if missing = err; err != nil {
			break
		}
	}
	return cmp.Or(missing, m.Close())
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

// borrowRecords does as Hadoop's reader does: it visits each record in a buffer that the next will use, with a split for each core.
func borrowRecords(_ context.Context, in, _ string) error {
	f, err := sequencefile.OpenFile(in, nil)
	if err != nil {
		return err
	}
	var splits errgroup.Group
	cores := int64(runtime.GOMAXPROCS(0))
	for i := range cores {
		splits.Go(func() error {
			for _, err := range f.Split(f.Size()*i/cores, f.Size()*(i+1)/cores).All() {
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmp.Or(splits.Wait(), f.Close())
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
