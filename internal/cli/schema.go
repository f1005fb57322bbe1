package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/show"
)

func (a *app) schemaCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "schema PATH...",
		Short: "Print the columns and their types",
		Long: `Print the columns that the records would have as a table, as Spark's printSchema()
does. Where a format declares no types, every record is read to find them.`,
		Example: `  hfmt schema events.parquet
  hfmt schema people.txt --columns 'name:string,age:int'`,
	}, a.schema, readFlags, transformFlags, hadoopFlags, runFlags)
}

func (a *app) schema(ctx context.Context, paths []string) error {
	a.needNoColumns()
	j, err := a.open(ctx, paths)
	if err != nil {
		return err
	}
	a.showProgress(j.Plan)
	schema, err := j.Schema(ctx)
	if err != nil {
		return err
	}
	a.stopProgress()
	_, err = a.stdout.Write(show.AppendSchema(nil, schema))
	return err
}

// needNoColumns lets a reader that declares its columns leave their values unread, unless a transform may use them.
func (a *app) needNoColumns() {
	if len(a.spec.Steps) == 0 {
		a.spec.Read.Only = []string{}
	}
}
