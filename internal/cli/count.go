package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/engine"
)

func (a *app) countCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "count PATH...",
		Short: "Print the number of records",
		Long:  "Print the number of records, after any transforms. A Writable's class need not be known.",
		Example: `  hfmt count out/
  hfmt count logs/ --where 'value contains "ERROR"'`,
	}, a.count, readFlags, transformFlags, hadoopFlags, runFlags)
}

func (a *app) count(ctx context.Context, paths []string) error {
	a.needNoColumns()
	j, src, err := a.records(ctx, paths)
	if err != nil {
		return err
	}
	n, err := engine.Count(ctx, src, j.Running.Jobs)
	if err != nil {
		return err
	}
	a.stopProgress()
	_, err = fmt.Fprintln(a.stdout, n)
	return err
}
