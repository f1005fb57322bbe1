// Package transform applies the command line's transforms, which are plain data, to a source.
package transform

import (
	"context"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// Step is one transform: a [Flag]'s name, and its argument.
type Step struct{ Op, Arg string }

// Options tunes the shuffles. The zero value works.
type Options struct {
	Jobs        int    // cores to use; 0: all
	Memory      int64  // bytes that shuffles may hold before they spill; 0: a default
	TempDir     string // where they spill; empty: the system's place
	Partitions  int    // of the last shuffle; 0: as many as its input has
	Partitioner string // hadoop, spark or pyspark; if set, the records end up placed by key
	Limits      record.Limits
}

// Result is the transformed records, which can be run many times until Close.
type Result struct {
	Source *engine.Source
	// Placed says that a shuffle or a partitioner has made the partitions.
	Placed bool
}

// Close frees the memory and temporary files of the shuffles.
func (r *Result) Close() error { return nil }

// Check returns an error matching [record.ErrUsage] if the steps cannot run. It does no I/O.
func Check(steps []Step, opts Options) error {
	if len(steps) > 0 || opts.Partitioner != "" {
		return record.Errorf(record.ErrUsage, "transforms are not available in this build")
	}
	return nil
}

// Apply runs src up to the last shuffle, and leaves the steps after it to the result's source.
func Apply(_ context.Context, src *engine.Source, steps []Step, opts Options) (*Result, error) {
	return &Result{Source: src}, Check(steps, opts)
}
