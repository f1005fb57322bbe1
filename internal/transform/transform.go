// Package transform applies the command line's transforms, which are plain data, to a source.
package transform

import (
	"cmp"
	"context"
	"slices"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// Step is one transform: a [Flag]'s name, and its argument.
type Step struct{ Op, Arg string }

// Options tunes the shuffles. The zero value works.
type Options struct {
	Jobs        int    // cores to use; 0: all
	Memory      int64  // bytes that shuffles may hold before they spill; 0: a default
	TempDir     string // where they spill; empty: the system's place
	Partitions  int    // of the last shuffle; 0: one for each input file
	Partitioner string // hadoop, spark or pyspark; if set, the records end up placed by key
	Limits      record.Limits
	// KeyClass is the Writable class that keys will be written as, if the user named
	// one. The last shuffle sorts and places them as that class.
	KeyClass string
}

// Budget returns what a shuffle may use.
func (o Options) Budget() shuffle.Options {
	return shuffle.Options{Jobs: o.Jobs, Memory: o.Memory, TempDir: o.TempDir}
}

// Result is the transformed records, which can be run many times until Close.
type Result struct {
	Source *engine.Source
	// Placed says that a shuffle or a partitioner has made the partitions.
	Placed bool

	shuffled *shuffle.Result
}

// Close frees the memory and temporary files of the shuffles.
func (r *Result) Close() error {
	if r.shuffled == nil {
		return nil
	}
	return r.shuffled.Close()
}

// Check returns an error matching [record.ErrUsage] if the steps cannot run. It does no I/O.
func Check(steps []Step, opts Options) error {
	_, err := Plan(steps, opts)
	return err
}

// KeepsRecords reports whether the steps only choose among the records and order them.
func KeepsRecords(steps []Step) bool {
	return !slices.ContainsFunc(steps, func(s Step) bool {
		return s.Op != opWhere && s.Op != opDistinct && s.Op != opDesc && !s.isSort()
	})
}

// ForLookup returns steps that end by sorting each part, and has opts put each key in the part where Hadoop looks for it in MapFiles.
func ForLookup(steps []Step, opts *Options) []Step {
	opts.Partitioner = cmp.Or(opts.Partitioner, "hadoop")
	return append(slices.Clip(steps), Step{Op: opSortByKey})
}

// Apply runs src up to the last shuffle, and leaves the steps after it to the result's source.
func Apply(ctx context.Context, src *engine.Source, steps []Step, opts Options) (*Result, error) {
	stages, err := Plan(steps, opts)
	if err != nil {
		return nil, err
	}
	files, r := shuffle.CountFiles(src), &Result{Source: src}
	for i, stage := range stages {
		r.Source = stage.Narrow(r.Source)
		if stage.Shuffle == nil {
			break
		}
		op := *stage.Shuffle
		if isLast := i == len(stages)-2; isLast {
			op.Partitions = cmp.Or(op.Partitions, files)
		}
		if err := r.shuffle(ctx, op, opts); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// shuffle replaces the source, and closes the shuffle that it came from.
func (r *Result) shuffle(ctx context.Context, op shuffle.Op, opts Options) error {
	budget := opts.Budget()
	if r.shuffled != nil {
		budget = r.shuffled.Beside(budget)
	}
	next, err := shuffle.Run(ctx, r.Source, op, budget)
	_ = r.Close() // its files have been read
	if err == nil {
		*r = Result{Source: next.Source, Placed: true, shuffled: next}
	}
	return err
}
