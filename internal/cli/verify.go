package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/plural"
)

func (a *app) verifyCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "verify PATH...",
		Short: "Decode everything, and name each damaged file",
		Long: `Decode every record, and check local files against their .crc sidecars. Each
damaged file is named with the byte offset of its first fault, and the status is 1.`,
		Example: `  hfmt verify out/
  hfmt verify 'hdfs:///flume/2024-*/FlumeData.*'`,
	}, a.verify, readFlags, hadoopFlags, runFlags)
}

func (a *app) verify(ctx context.Context, paths []string) error {
	j, err := a.open(ctx, paths)
	if err != nil {
		return err
	}
	a.printNotes(j)
	a.showProgress(j.Plan)
	var faults []error
	records, err := j.Verify(ctx, func(fault error) {
		faults = append(faults, fault)
		a.say("%v", fault)
	})
	if err != nil {
		return err
	}
	a.stopProgress()
	if len(faults) == 0 {
		a.note("%s in %s, no faults", plural.Of(records, "record"), plural.Of(len(j.Plan.Files), "file"))
		return nil
	}
	a.say("%s of %d failed", plural.Of(len(faults), "file"), max(len(faults), len(j.Plan.Files)))
	a.advise(faults...)
	return errReported
}
