// Package salvage copies the records that can be trusted out of damaged files.
//
// It reads each file twice. The first pass sorts its bytes into kept and lost.
// The second gives the kept ones to the engine, as if they were a sound file.
package salvage

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/storage"
)

// Run copies what it can from spec's inputs to its output, and reports on each
// file. Unless streams ignores them, .crc files are evidence of where the damage is.
func Run(ctx context.Context, streams storage.Options, spec job.Spec) ([]*Report, error) {
	useSidecars := !streams.IgnoreChecksums
	streams.IgnoreChecksums = true // they would stop the reading
	store := storage.New(streams)
	defer store.Close()
	spooled, err := spoolPipes(ctx, store, &spec)
	defer spooled.remove()
	if err != nil {
		return nil, err
	}
	j, err := job.Open(ctx, store, spec)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	return copyOut(ctx, store, j, streams.Stdout, useSidecars, spooled.names)
}

// copyOut reports each copy of a pipe under the name that pipes gives it.
func copyOut(ctx context.Context, store *storage.Store, j *job.Job, stdout io.Writer, useSidecars bool, pipes map[string]string) ([]*Report, error) {
	files, err := identify(ctx, store, j, useSidecars)
	if err != nil {
		return nil, err
	}
	j.Write.DefaultFormat = cmp.Or(j.Write.DefaultFormat, defaultFormat(files, j.Output))
	dst, err := j.Begin(ctx, stdout)
	if err != nil {
		return nil, err
	}
	defer dst.Abort()
	if err := examineAll(ctx, j, files); err != nil {
		return nil, err
	}
	if err := examineAll(ctx, j, lendHeaders(files, &j.Write.WriteOptions)); err != nil {
		return nil, err
	}
	reports := make([]*Report, len(files))
	for i, f := range files {
		reports[i], f.report.Path = f.report, cmp.Or(pipes[f.Path], f.Path)
	}
	if j.Records, err = source(ctx, files, dst); err != nil {
		return nil, err
	}
	return reports, j.Save(ctx, dst)
}

func examineAll(ctx context.Context, j *job.Job, files []*file) error {
	return inParallel(ctx, j, len(files), func(ctx context.Context, i int) error { return files[i].examine(ctx) })
}

// inParallel calls do for each number below count, on the job's cores.
func inParallel(ctx context.Context, j *job.Job, count int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(engine.Jobs(j.Running.Jobs))
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

// source returns the kept records, a partition for each file, and has dst keep what their header says.
func source(ctx context.Context, files []*file, dst *output.Destination) (*engine.Source, error) {
	if dst.Format.Needs != nil {
		keepCommonestClasses(files)
	}
	src := new(engine.Source)
	var lead *file
	for _, f := range files {
		if len(f.members) > 0 && dst.Format == format.SequenceFile {
			f.format = format.SequenceFile // so that pickles and Java objects are copied untouched
		}
		if (len(f.members) > 0 || len(f.ranges) > 0) && (lead == nil || lead.report.Records == 0 || lead.headless && !f.headless) {
			lead = f
		}
		src.Partitions = append(src.Partitions, f.pieces)
	}
	if lead == nil {
		return src, nil
	}
	header, err := lead.header(ctx)
	if err != nil {
		return nil, err
	}
	if src.Schema = header.Schema; (lead.format == dst.Format || isFramed(lead.format) && isFramed(dst.Format)) && header.Inherit != nil {
		header.Inherit(&dst.WriteOptions)
	}
	return src, nil
}

// keepCommonestClasses leaves out the SequenceFiles whose classes differ from
// those of most records, since one of them would stop the whole output.
func keepCommonestClasses(files []*file) {
	classes := func(m member) string { return m.header.KeyClass + " and " + m.header.ValueClass }
	records, commonest := map[string]int64{}, ""
	for _, f := range files {
		for _, m := range f.members {
			if records[classes(m)] += m.records; commonest == "" || records[classes(m)] > records[commonest] {
				commonest = classes(m)
			}
		}
	}
	for _, f := range files {
		f.members = slices.DeleteFunc(f.members, func(m member) bool {
			if classes(m) != commonest && m.records > 0 {
				f.report.Records -= m.records
				f.report.loseAll(m.Range, fmt.Errorf("these %d records are of other classes, %s; --to jsonl keeps them too", m.records, classes(m)))
			}
			return classes(m) != commonest
		})
	}
}
