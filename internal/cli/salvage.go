package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/plural"
	"github.com/hfmt/hfmt/internal/salvage"
	"github.com/hfmt/hfmt/internal/storage"
)

func (a *app) salvageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "salvage PATH... DST",
		Short: "Copy the sound records out of damaged files",
		Long: `Copy every record that can be trusted, before and after a cut, a damaged range, or
the seam between SequenceFiles joined with cat, and report the bytes that are lost.
DST is as for convert. The status is 0 if nothing was lost, and 1, with DST
complete, if something was.

Only a checksum shows damage that leaves a record well formed. The report says
where there is none: no .crc file, and no blocks of deflate, gzip or bzip2.`,
		Example: `  hfmt salvage FlumeData.1700000000000.tmp events.seq
  hfmt salvage out/ repaired/ --json > report.jsonl`,
	}
	asJSON := cmd.Flags().Bool("json", false, "print the report on stdout, as one JSON object for each file")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		return a.salvage(ctx, args, *asJSON)
	}, readFlags, writeFlags, runFlags)
}

func (a *app) salvage(ctx context.Context, args []string, asJSON bool) (err error) {
	if a.spec.Inputs, err = a.takeDestination(args); err != nil {
		return err
	}
	if asJSON && a.spec.Output == storage.Stdio {
		return usageErrorf("--json prints the report on stdout, so DST cannot be - too")
	}
	if err := a.refuseBinaryOnTerminal(a.spec.Output, a.spec.Write); err != nil {
		return err
	}
	reports, err := salvage.Run(ctx, a.storageOptions(), a.spec)
	if err != nil {
		return err
	}
	lines := json.NewEncoder(a.stdout)
	for _, report := range reports {
		if !asJSON {
			a.describeSalvage(report)
		} else if err := lines.Encode(report); err != nil && !a.stdout.closed {
			return err
		}
	}
	return a.sumUpSalvage(reports)
}

func (a *app) describeSalvage(r *salvage.Report) {
	const shown = 20
	for _, loss := range r.Lost[:min(len(r.Lost), shown)] {
		if loss.Start == loss.End {
			a.say("%s: lost all after byte %d: %s", r.Path, loss.Start, loss.Reason)
		} else {
			a.say("%s: lost bytes %d to %d: %s", r.Path, loss.Start, loss.End, loss.Reason)
		}
	}
	if len(r.Lost) > shown {
		a.say("%s: lost %s; --json lists them all", r.Path, plural.Of(len(r.Lost)-shown, "more range"))
	}
	if r.Joined > 0 {
		a.note("%s: holds %d SequenceFiles, joined end to end", r.Path, r.Joined+1)
	}
	if r.StaleSidecar {
		a.note("%s: its .crc file matches nowhere, so it was ignored", r.Path)
	}
}

func (a *app) sumUpSalvage(reports []*salvage.Report) error {
	var records, lostBytes int64
	damaged, unproven := 0, false
	for _, r := range reports {
		records, lostBytes = records+r.Records, lostBytes+r.LostBytes()
		if len(r.Lost) > 0 {
			damaged, unproven = damaged+1, unproven || !r.Proven && r.Records > 0
		}
	}
	if damaged == 0 {
		a.note("kept %s from %s; nothing was lost", plural.Of(records, "record"), plural.Of(len(reports), "file"))
		return nil
	}
	lost := plural.Of(lostBytes, "byte")
	if lostBytes == 0 {
		lost = "only what was cut off"
	}
	a.say("kept %s; lost %s in %d of %s", plural.Of(records, "record"), lost, damaged, plural.Of(len(reports), "file"))
	if unproven {
		a.note("no checksum covers the records kept: they are well formed, but a changed byte inside one would not show")
	}
	return errReported
}
