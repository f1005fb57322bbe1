package cli

import (
	"context"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/output"
)

func (a *app) convertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert PATH... DST",
		Short: "Write records in another format, codec or partitioning",
		Long: `Write the records of every PATH to DST.

A DST that ends in ` + fileExtensions + `, then perhaps
a codec's extension, is one file in that format. - is stdout. Any other DST is a
directory of part files with _SUCCESS, in the input's format unless --to names one.
DST appears only when it is complete.`,
		Example: `  hfmt convert out/ merged.seq --codec zstd
  hfmt convert logs.seq logs.jsonl.gz
  hfmt convert table/ table.parquet --columns 'id:bigint,name:string'
  hfmt convert fruit.tsv fruit --from kvtext --to sequencefile --value-class IntWritable --partitions 4`,
	}
	addLimitFlag(cmd, &a.settings)
	return a.command(cmd, a.convert, readFlags, writeFlags, transformFlags, hadoopFlags, runFlags)
}

func (a *app) convert(ctx context.Context, args []string) error {
	j, err := a.openConversion(ctx, args)
	if err != nil {
		return err
	}
	if err := a.write(ctx, j); err != nil {
		return err
	}
	a.noteIdleExtension(j)
	return nil
}

// noteIdleExtension speaks up when a DST such as out.json looks like a file of some format, but became neither.
func (a *app) noteIdleExtension(j *job.Job) {
	extension, write := strings.TrimPrefix(filepath.Ext(j.Output), "."), j.Write
	if extension == "" || strings.ContainsFunc(extension, unicode.IsDigit) || write.Format != "" {
		return
	}
	directory, _ := write.Resolve(j.Output)
	if opts, err := j.WriteOptions(); err == nil && directory {
		a.note("%s is a directory of %s parts, since only a DST that ends in %s is one file; --to chooses the parts' format",
			j.Output, opts.Format, fileExtensions)
	}
}

const fileExtensions = ".seq, .txt, .jsonl, .csv, .tsv, .parquet or .avro"

// openConversion opens the job that PATH... DST describes.
func (a *app) openConversion(ctx context.Context, args []string) (*job.Job, error) {
	paths, err := a.takeDestination(args)
	if err != nil {
		return nil, err
	}
	return a.open(ctx, paths)
}

// takeDestination sets the output from the last argument, unless -D has, and returns the others.
func (a *app) takeDestination(args []string) ([]string, error) {
	if a.spec.Output != "" {
		return args, nil
	}
	last := len(args) - 1
	if last < 0 || args[last] == "" || last == 0 && len(a.spec.Inputs) == 0 {
		return nil, usageErrorf("name a PATH to read and a DST to write, or - for stdout")
	}
	a.spec.Output = args[last]
	return args[:last], nil
}

// write runs a job to its output.
func (a *app) write(ctx context.Context, j *job.Job) error {
	if j.Output != "-" || !a.stdout.terminal {
		a.showProgress(j.Plan)
		return j.Convert(ctx, a.stdout)
	}
	opts, err := j.WriteOptions()
	if err != nil {
		return err
	}
	if err := a.refuseBinaryOnTerminal(j.Output, opts); err != nil {
		return err
	}
	return j.Convert(ctx, a.stdout)
}

func (a *app) refuseBinaryOnTerminal(dst string, opts output.Options) error {
	to, err := format.Named(opts.Format)
	if dst != "-" || !a.stdout.terminal || err == nil && to.Textual && (opts.Codec == "" || strings.EqualFold(opts.Codec, "none")) {
		return nil
	}
	return usageErrorf("this output is binary, and stdout is a terminal; redirect it, or name a text format with --to")
}
