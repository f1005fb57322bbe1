package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/lookup"
)

func (a *app) getCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "get MAPFILE KEY",
		Short: "Look a key up in a MapFile",
		Long: `Print every record that has KEY, as cat does, using the index of a MapFile or those
of a directory of them. The status is 1 if there is none. Put -- before a KEY that
starts with a minus sign.`,
		Example: `  hfmt get crawldb/current http://example.com/
  hfmt get --to jsonl balances -- -42`,
		Args: arguments(2, 2),
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
			return fmt.Errorf("%w; if that is the KEY, put -- before it", err)
		}
		return explainUnknownFlag(cmd, err)
	})
	addLimitFlag(cmd, &a.settings)
	return a.command(cmd, a.get, readFlags, writeFlags, runFlags)
}

func (a *app) get(ctx context.Context, args []string) error {
	path, key := args[0], args[1]
	if a.spec.Read.Columns != "" || a.spec.Read.ValueAs != "" {
		return usageErrorf("get prints whole records; for --columns or --value-as, use cat --where")
	}
	j, err := a.openToPrint(ctx, []string{path})
	if err != nil {
		return err
	}
	if from := j.Plan.Format(); from == format.SequenceFile && !lookup.IsData(j.Plan.First.Path) {
		a.note("%s has no index, so all of it is searched", path)
	} else if from != format.MapFile && from != format.SequenceFile {
		return fmt.Errorf("%s is not a MapFile; to find a key in other formats, use cat --where", path)
	}
	search := &lookup.Search{Store: a.store(), Options: &j.Read.ReadOptions, Key: key}
	j.Records = search.Source(j.Plan.Stored(), j.Plan.Header().Schema)
	if err := a.print(ctx, j); err != nil || search.Found() {
		return err
	}
	return fmt.Errorf("%s has no record with the key %q", path, key)
}
