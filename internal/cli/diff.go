package cli

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/diff"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/plural"
	"github.com/hfmt/hfmt/internal/storage"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Compare records by value, across formats",
		Long: `Compare the records of A and B by value, whatever their formats, codecs and parts,
and show the first differences. The status is 1 if there are any.

Against a format with fewer types, the other side is compared as it would be
written in that format. The reading flags describe the side that says less about
itself, or both if they are alike; --only chooses.`,
		Example: `  hfmt diff logs/ logs.parquet
  hfmt diff --unordered counts-spark/ counts-hfmt/
  hfmt diff table/ table.parquet --columns 'id:bigint,name:string'`,
		Args: arguments(2, 2),
	}
	opts := diff.Options{Most: 10}
	cmd.Flags().BoolVar(&opts.Unordered, "unordered", false, "compare how often each record occurs, not where")
	cmd.Flags().VarP(countValue(&opts.Most, maxPartitions), "limit", "n", "differences to show (default 10)")
	only := cmd.Flags().String("only", "", "apply the reading flags to this `SIDE` alone: A or B")
	return a.command(cmd, func(ctx context.Context, paths []string) error {
		return a.diff(ctx, [2]string(paths), *only, opts)
	}, readFlags, runFlags)
}

func (a *app) diff(ctx context.Context, paths [2]string, only string, opts diff.Options) error {
	if paths[0] == storage.Stdio && paths[1] == storage.Stdio {
		return usageErrorf("stdin (-) can be named only once")
	}
	flagged := a.spec.Read
	described, err := a.describedSides(ctx, paths, only)
	if err != nil {
		return err
	}
	var sides [2]diff.Side
	for i, path := range paths {
		if a.spec.Read = flagged; !described[i] {
			a.spec.Read = input.Options{SplitSize: flagged.SplitSize}
		}
		j, src, err := a.records(ctx, []string{path})
		if err != nil {
			return err
		}
		sides[i] = diff.Side{Source: src, Format: j.Plan.Format().ShownAs(&j.Read.ReadOptions), Typed: j.Read.Columns != ""}
	}
	opts.Jobs, opts.Write = a.spec.Running.Jobs, format.WriteOptions{Separator: flagged.Separator, Limits: a.spec.Running.Limits}
	result, err := diff.Compare(ctx, sides, opts)
	a.stopProgress()
	for _, d := range result.Differences {
		if _, err := fmt.Fprint(a.stdout, describeDifference(d, paths)); a.stdout.closed {
			return errReported
		} else if err != nil {
			return err
		}
	}
	switch {
	case err != nil:
		return err
	case len(result.Differences) == 0:
		a.note("no difference in %s", plural.Of(result.Records, "record"))
		return nil
	case result.More:
		a.say("%s and %s differ, in more places than these; -n shows more", paths[0], paths[1])
	default:
		a.say("%s and %s differ", paths[0], paths[1])
	}
	return errReported
}

// describedSides says which sides the reading flags are for.
func (a *app) describedSides(ctx context.Context, paths [2]string, only string) ([2]bool, error) {
	switch {
	case strings.EqualFold(only, "a"), strings.EqualFold(only, "b"):
		return [2]bool{strings.EqualFold(only, "a"), strings.EqualFold(only, "b")}, nil
	case only != "":
		return [2]bool{}, usageErrorf("--only takes A or B, not %q", only)
	case reflect.ValueOf(a.spec.Read.ReadOptions).IsZero():
		return [2]bool{}, nil
	}
	var vagueness [2]int
	for i, path := range paths {
		found, err := input.Detect(ctx, a.store(), path)
		if err != nil {
			return [2]bool{}, err
		}
		vagueness[i] = a.vagueness(found)
	}
	return [2]bool{vagueness[0] >= vagueness[1], vagueness[1] >= vagueness[0]}, nil
}

// vagueness ranks formats by how much they leave to the reading flags.
func (a *app) vagueness(f *format.Format) int {
	read := &a.spec.Read
	if !f.Textual && f.Fidelity == format.KeepsAll && read.Format == "" && read.Separator == "" && read.Delimiter == "" {
		return int(format.KeepsLines) + 1 // the flags are about what its values hold
	}
	return int(f.Fidelity)
}

func describeDifference(d diff.Difference, paths [2]string) string {
	var text strings.Builder
	side := 0
	if d.Sides[0] == nil {
		side = 1
	}
	number := d.Sides[side].Number
	switch {
	case d.Counts != [2]int64{}:
		fmt.Fprintf(&text, "record %d of %s is there %s, and %s in %s\n",
			number, paths[side], plural.Of(d.Counts[side], "time"), plural.Of(d.Counts[1-side], "time"), paths[1-side])
	case d.Sides[1-side] == nil:
		fmt.Fprintf(&text, "record %d is only in %s\n", number, paths[side])
	case d.LooksSame:
		fmt.Fprintf(&text, "record %d differs in a type that JSON does not show, such as float or double, bytes or text\n", number)
	default:
		fmt.Fprintf(&text, "record %d differs\n", number)
	}
	for i, found := range d.Sides {
		if found != nil {
			fmt.Fprintf(&text, "%c %s: %s\n", "<>"[i], found.Path, found.Text)
		}
	}
	return text.String()
}
