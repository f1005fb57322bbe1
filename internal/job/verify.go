package job

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// Verify decodes every input, and calls report with the first fault of each
// file that has one. If there is none, it returns the number of records.
func (j *Job) Verify(ctx context.Context, report func(error)) (int64, error) {
	records, err := j.verifyFiles(ctx, j.Plan, report)
	for _, f := range j.Plan.Files {
		if f.MapFile && err == nil {
			err = j.verifyIndex(ctx, f, report)
		}
	}
	return records, err
}

func (j *Job) verifyIndex(ctx context.Context, data *input.File, report func(error)) error {
	opts := input.Options{ReadOptions: format.ReadOptions{Format: format.SequenceFile.Name, Limits: j.Read.Limits}}
	index, err := input.Open(ctx, j.store, []string{strings.TrimSuffix(data.Path, "data") + "index"}, opts)
	if err != nil {
		report(err)
		return ctx.Err()
	}
	defer index.Close()
	_, err = j.verifyFiles(ctx, index, report)
	return err
}

func (j *Job) verifyFiles(ctx context.Context, plan *input.Plan, report func(error)) (int64, error) {
	splits, err := plan.Splits(ctx)
	if err != nil {
		return 0, err
	}
	var records atomic.Int64
	decode := engine.ProcessFunc(func(b *record.Batch, _ engine.Position) error {
		sound, err := check(b)
		records.Add(int64(sound))
		return err
	})
	task := engine.Task{Jobs: j.Running.Jobs, NewConsumer: func() engine.Consumer { return decode }}
	for src := plan.SourceOf(splits); ; {
		err := engine.Run(ctx, src, task)
		if err == nil || ctx.Err() != nil || errors.Is(err, record.ErrUsage) {
			return records.Load(), err
		}
		next := afterFault(plan, splits, err)
		if next < 0 {
			return 0, err
		}
		report(err)
		splits, src.Partitions = splits[next:], src.Partitions[next:]
	}
}

// check returns how many of b's records come before any fault.
func check(b *record.Batch) (int, error) {
	if writables, ok := b.Encoding.(*writable.Encoding); ok {
		return writables.Check(b)
	}
	err := b.Decode()
	return b.Len(), err
}

// afterFault returns how many splits to pass over to get past the file that fault names, or -1.
func afterFault(plan *input.Plan, splits []input.Split, fault error) int {
	located, ok := errors.AsType[*record.Error](fault)
	if !ok {
		return -1
	}
	at := slices.IndexFunc(splits, func(s input.Split) bool { return plan.Files[s.File].Name() == located.Path })
	if at < 0 {
		return -1
	}
	file := splits[at].File
	for at < len(splits) && splits[at].File == file {
		at++
	}
	return at
}
