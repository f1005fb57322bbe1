package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/job"
)

func (a *app) catCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:        "cat PATH...",
		Short:      "Print records",
		SuggestFor: []string{"head", "show", "text", "dump", "read"},
		Long: `Print records as the format's own tool would: a SequenceFile as 'hadoop fs -text',
a pickle file as Python's str, Parquet and Avro as JSON lines. That form is for
looking; --to gives one that reads back.`,
		Example: `  hfmt cat out/
  hfmt cat -n 10 --to jsonl 'logs/2024-*/part-*'
  hfmt cat events.seq --value-layout 'id:vlong,name:text' --where 'value.id > 100'`,
	}
	addLimitFlag(cmd, &a.settings)
	return a.command(cmd, a.cat, readFlags, writeFlags, transformFlags, hadoopFlags, runFlags)
}

func addLimitFlag(cmd *cobra.Command, s *settings) {
	cmd.Flags().VarP(limitValue(&s.spec.Write.Limit), "limit", "n", "stop after this many records")
}

func (a *app) cat(ctx context.Context, paths []string) error {
	j, err := a.openToPrint(ctx, paths)
	if err != nil {
		return err
	}
	return a.print(ctx, j)
}

func (a *app) openToPrint(ctx context.Context, paths []string) (*job.Job, error) {
	a.spec.Output = "-"
	write := a.spec.Write
	if write.Format == "" && write.DefaultFormat == "" && (write.Codec != "" || write.Encoding != "" || write.Excel || write.NoTruncate || write.Vertical) {
		return nil, usageErrorf("the writing flags need a format; name one with --to")
	}
	return a.open(ctx, paths)
}

func (a *app) print(ctx context.Context, j *job.Job) error {
	a.printNotes(j)
	j.Write.DefaultFormat = cmp.Or(j.Write.DefaultFormat, j.ShownFormat())
	if j.Write.Format != "" || j.Write.DefaultFormat != "" {
		return a.write(ctx, j)
	}
	if !a.stdout.terminal {
		a.showProgress(j.Plan)
	}
	return j.Show(ctx, a.stdout)
}

// printNotes says what the first input's reader wants the user to know.
func (a *app) printNotes(j *job.Job) {
	for _, note := range j.Plan.Header().Notes {
		a.note("%s: %s", j.Plan.First.Name(), note)
	}
}
