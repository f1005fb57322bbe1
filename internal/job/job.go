// Package job runs a plain description of work: inputs, transforms and an output.
package job

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/internal/transform"
	"github.com/hfmt/hfmt/record"
)

// Spec describes a job. It is plain data, so that another process can run it.
type Spec struct {
	Inputs  []string
	Read    input.Options
	Steps   []transform.Step
	Running transform.Options
	Output  string // a path, or "-" for the stream given to Convert
	Write   output.Options
}

// Job is a Spec whose inputs have been listed.
type Job struct {
	Spec
	Plan *input.Plan
	// Records, if set, is the part of the inputs' records to work on.
	Records *engine.Source
	// AlsoRead is files besides the inputs that Records come from, which the output must not replace.
	AlsoRead []storage.File

	store       *storage.Store
	transformed *transform.Result
}

// Open checks spec and lists its inputs. Close the job afterwards.
func Open(ctx context.Context, store *storage.Store, spec Spec) (*Job, error) {
	if spec.Running.Memory > 0 {
		spec.Running.Jobs = spec.Running.Budget().Cores()
	}
	spec.Read.Jobs, spec.Write.Jobs = spec.Running.Jobs, spec.Running.Jobs
	spec.Read.Limits, spec.Write.Limits = spec.Running.Limits, spec.Running.Limits
	if err := cmp.Or(transform.Check(spec.Steps, spec.Running), spec.checkOutput()); err != nil {
		return nil, err
	}
	spec.Read.CopyPickles = spec.copiesPickles()
	plan, err := input.Open(ctx, store, spec.Inputs, spec.Read)
	if err != nil {
		return nil, err
	}
	return &Job{Spec: spec, Plan: plan, store: store}, nil
}

func (s *Spec) checkOutput() error {
	if s.Write.Format != "" {
		if _, err := format.Named(s.Write.Format); err != nil {
			return err
		}
	}
	if s.Output == "" {
		return nil
	}
	directory, err := s.Write.Resolve(s.Output)
	if err == nil && !directory && s.Running.Partitions > 0 && s.Output != storage.Stdio {
		return record.Errorf(record.ErrUsage, "--partitions makes a directory of parts, but %s names one file; end it in /", s.Output)
	}
	return err
}

// copiesPickles reports whether nothing asks to change the pickles of any pickle file among the inputs.
func (s *Spec) copiesPickles() bool {
	to := cmp.Or(s.Write.Format, s.Write.DefaultFormat)
	keepsFormat := to == "" && s.Output != "" && s.Output != storage.Stdio
	return (keepsFormat || strings.EqualFold(to, "pickle")) &&
		len(s.Steps) == 0 && s.Running.Partitions == 0 && s.Write.BatchSize == 0 && s.Write.Limit == nil
}

// Close releases the inputs and any spilled data.
func (j *Job) Close() {
	if j.transformed != nil {
		_ = j.transformed.Close() // only temporary data is lost
	}
	j.Plan.Close()
}

// Source returns the records after the transforms. A shuffle does its work here.
func (j *Job) Source(ctx context.Context) (*engine.Source, error) {
	if j.transformed == nil {
		src, err := j.Records, error(nil)
		if src == nil {
			src, err = j.Plan.Source(ctx)
		}
		if err != nil {
			return nil, err
		}
		transformed, err := transform.Apply(ctx, src, j.Steps, j.ShuffleOptions())
		if err != nil {
			return nil, err
		}
		j.transformed = transformed
	}
	return j.transformed.Source, nil
}

// ShuffleOptions tells the shuffles about the output. One stream needs only one part, which keeps it in key order.
func (j *Job) ShuffleOptions() transform.Options {
	opts := j.Running
	opts.KeyClass = j.Write.KeyClass
	if write := j.Write; j.Output == "" {
		opts.Partitions = max(opts.Partitions, 1)
	} else if directory, _ := write.Resolve(j.Output); !directory {
		opts.Partitions = max(opts.Partitions, 1)
	}
	return opts
}

// ShownFormat returns the format that shows the records as their files hold them, if [Job.Show] cannot: CSV has a header to print.
func (j *Job) ShownFormat() string {
	from := j.Plan.Format()
	if from.Fidelity != format.KeepsCells || j.Read.Columns != "" || j.Read.ValueAs != "" || !transform.KeepsRecords(j.Steps) {
		return ""
	}
	for _, f := range j.Plan.Files {
		if named, _ := format.ForPath(f.Path); named != from && j.Read.Format == "" {
			return ""
		}
	}
	return from.Name
}

// Show prints the records as the tools of their formats would.
func (j *Job) Show(ctx context.Context, w io.Writer) error {
	src, err := j.Source(ctx)
	if err != nil {
		return err
	}
	return output.Show(ctx, src, w, j.Plan.Format().ShownAs(&j.Read.ReadOptions), j.Write)
}

// Convert writes the records to the job's output; stdout is where "-" goes.
func (j *Job) Convert(ctx context.Context, stdout io.Writer) error {
	dst, err := j.Begin(ctx, stdout)
	if err != nil {
		return err
	}
	defer dst.Abort()
	return j.Save(ctx, dst)
}

// Save writes the records to the output that [Job.Begin] claimed.
func (j *Job) Save(ctx context.Context, dst *output.Destination) error {
	src, err := j.Source(ctx)
	if err != nil {
		return err
	}
	if dst.Directory && !j.transformed.Placed {
		dst.Runs = j.Running.Partitions
	}
	return dst.Save(ctx, src)
}

// Begin claims the job's output. Defer Abort.
func (j *Job) Begin(ctx context.Context, stdout io.Writer) (*output.Destination, error) {
	opts, err := j.WriteOptions()
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(opts.Format, format.MapFile.Name) {
		j.Steps = transform.ForLookup(j.Steps, &j.Running)
	}
	if j.Output == storage.Stdio {
		return output.ToStream(stdout, opts)
	}
	return output.Begin(ctx, j.store, j.Output, opts, append(j.Plan.Stored(), j.AlsoRead...))
}

// WriteOptions returns the job's options for writing, with what the input gives where they are silent.
func (j *Job) WriteOptions() (output.Options, error) {
	opts, from := j.Write, j.Plan.Format()
	if from == format.MapFile && j.Output == storage.Stdio {
		from = format.SequenceFile
	}
	kept := from
	if from.Textual {
		kept = from.ShownAs(&j.Read.ReadOptions)
	}
	opts.Format = cmp.Or(opts.Format, opts.DefaultFormat, kept.Name)
	to, err := format.Named(opts.Format)
	if err != nil {
		return opts, err
	}
	if holdsWritables(to) {
		opts.Compression = cmp.Or(opts.Compression, opts.DefaultCompression)
	}
	if inherit := j.Plan.Header().Inherit; inherit != nil && (from == to || holdsWritables(from) && holdsWritables(to)) {
		inherit(&opts.WriteOptions)
	}
	// A flag that the input has no use for is meant for the output.
	if !from.Textual {
		opts.Delimiter = cmp.Or(opts.Delimiter, j.Read.Delimiter)
	}
	if !from.TakesSeparator && j.Read.Columns == "" {
		opts.Separator = cmp.Or(opts.Separator, j.Read.Separator)
	}
	return opts, nil
}

func holdsWritables(f *format.Format) bool { return f == format.SequenceFile || f == format.MapFile }
