package cli

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/sql"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// namedInput is a --table, and the --set flags that name it.
type namedInput struct {
	name, path string
	own        []definition
}

func (a *app) sqlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sql QUERY --table NAME=PATH...",
		Short: "Run a SQL query on any input",
		Long: `Run one SELECT statement, in SQLite's dialect, on the named inputs. QUERY may be @FILE.

A pair is the columns key and value, text is the column value, and nested values
are JSON. The result is shown as a table, unless --to or -o says otherwise.

With several tables, the reading flags describe those that say least about
themselves. --set gives one table a reading flag of its own.`,
		Example: `  hfmt sql 'select * from staff where age > 16' --table staff=a.txt --columns 'name:string,sex:string,age:int' --separator ' '
  hfmt sql 'select key, sum(value) as n from t group by key' --table t=counts/ -o totals.parquet
  hfmt sql @report.sql --table orders=orders.parquet --table users=users.txt --set 'users.columns=id:int,name:string'`,
		Args: arguments(1, 1),
	}
	var tables []namedInput
	var own []definition
	flags := cmd.Flags()
	addTable := settingValue("NAME=PATH", func(name, path string) { tables = append(tables, namedInput{name: name, path: path}) })
	addOwn := settingValue("NAME.FLAG=VALUE", func(key, value string) { own = append(own, definition{key, value}) })
	flags.VarP(addTable, "table", "t", "read PATH as the table NAME; may be repeated")
	flags.Var(addOwn, "set", "a reading flag for one table, such as users.separator=';'; may be repeated")
	flags.StringVarP(&a.spec.Output, "output", "o", "", "write the result to `DST`, as convert does (default stdout)")
	flags.Var(countValue(&a.spec.Running.Partitions, maxPartitions), "partitions", "the number of part files")
	addLimitFlag(cmd, &a.settings)
	return a.command(cmd, func(ctx context.Context, args []string) error {
		if err := assignOwnFlags(tables, own); err != nil {
			return err
		}
		query, err := textOrFile(args[0])
		if err != nil {
			return err
		}
		return a.sql(ctx, query, tables)
	}, readFlags, writeFlags, runFlags)
}

func assignOwnFlags(tables []namedInput, own []definition) error {
	for _, d := range own {
		dot := strings.LastIndex(d.key, ".")
		at := slices.IndexFunc(tables, func(t namedInput) bool { return strings.EqualFold(t.name, d.key[:max(dot, 0)]) })
		if at < 0 {
			return usageErrorf("--set takes NAME.FLAG=VALUE with the NAME of a --table, not %q", d.key)
		}
		tables[at].own = append(tables[at].own, definition{d.key[dot+1:], d.value})
	}
	return nil
}

func (a *app) sql(ctx context.Context, query string, inputs []namedInput) error {
	if a.spec.Output = cmp.Or(a.spec.Output, storage.Stdio); a.spec.Output == storage.Stdio {
		a.spec.Write.DefaultFormat = cmp.Or(a.spec.Write.DefaultFormat, format.Table.Name)
	}
	a.spec.Write.DefaultFormat = cmp.Or(a.spec.Write.DefaultFormat, "parquet")
	result, err := a.openJob(ctx, job.Spec{Running: a.spec.Running, Output: a.spec.Output, Write: a.spec.Write})
	if err != nil {
		return err
	}
	tables, err := a.openTables(ctx, inputs, result)
	if err != nil {
		return err
	}
	opts, err := result.WriteOptions()
	if err = cmp.Or(err, a.refuseBinaryOnTerminal(result.Output, opts)); err != nil {
		return err
	}
	dst, err := result.Begin(ctx, a.stdout)
	if err != nil {
		return err
	}
	defer dst.Abort()
	if result.Records, err = sql.Query(ctx, query, tables, sql.Options{Options: result.Running.Budget()}); err != nil {
		return err
	}
	if holdsValues := dst.Format == format.Text || dst.Format == format.SequenceFile; holdsValues && len(result.Records.Schema.Columns()) == 1 {
		result.Records = sql.Unnamed(result.Records)
	}
	return result.Save(ctx, dst)
}

// openTables lists every table, and tells result which files it must not replace.
func (a *app) openTables(ctx context.Context, inputs []namedInput, result *job.Job) (tables []sql.Table, err error) {
	described, err := a.describedTables(ctx, inputs)
	if err != nil {
		return nil, err
	}
	for i, in := range inputs {
		spec := job.Spec{Inputs: []string{in.path}, Running: a.spec.Running}
		if spec.Read, err = a.readOptions(in, described[i]); err != nil {
			return nil, err
		}
		j, err := a.openJob(ctx, spec)
		if err != nil {
			return nil, err
		}
		a.printNotes(j)
		result.AlsoRead = append(result.AlsoRead, j.Plan.Stored()...)
		tables = append(tables, sql.Table{Name: in.name, Size: j.Plan.Size(), Open: a.tableOpener(ctx, j)})
	}
	return tables, nil
}

func (a *app) tableOpener(ctx context.Context, whole *job.Job) func([]string) (*engine.Source, error) {
	uniform := false
	return func(only []string) (_ *engine.Source, err error) {
		j := whole
		if only == nil {
			uniform = j.Plan.Uniform(ctx)
		} else if spec := j.Spec; j.Plan.Size() >= 0 { // a pipe cannot be opened again
			spec.Read.Only = only
			if j, err = a.openJob(ctx, spec); err != nil {
				return nil, err
			}
		}
		if a.stopProgress(); a.spec.Output != storage.Stdio || !a.stdout.terminal {
			a.showProgress(j.Plan)
		}
		src, err := j.Plan.Source(ctx)
		if src.Uniform = uniform; err == nil && src.Schema == nil && j.Read.Columns != "" && j.Plan.Header().Read == nil {
			var columns []record.Field // of files that are all empty
			columns, err = record.ParseColumns(j.Read.Columns)
			src.Schema = record.SchemaOf(columns)
		}
		return src, err
	}
}

// describedTables says which tables the shared reading flags are for. One that has flags of its own takes no others.
func (a *app) describedTables(ctx context.Context, inputs []namedInput) ([]bool, error) {
	vagueness, most, stdins := make([]int, len(inputs)), 0, 0
	for i, in := range inputs {
		if in.path == storage.Stdio {
			stdins++
		}
		switch {
		case in.path == "":
			return nil, usageErrorf("--table %s needs a PATH, or - for stdin", in.name)
		case stdins > 1:
			return nil, usageErrorf("stdin (-) can be named only once; a query may use one table twice")
		case len(inputs) == 1 || reflect.ValueOf(a.spec.Read.ReadOptions).IsZero():
		case len(in.own) > 0:
			vagueness[i] = -1
		default:
			found, err := input.Detect(ctx, a.store(), in.path)
			if err != nil {
				return nil, err
			}
			vagueness[i] = a.vagueness(found)
			most = max(most, vagueness[i])
		}
	}
	described := make([]bool, len(inputs))
	for i := range described {
		described[i] = vagueness[i] == most
	}
	return described, nil
}

func (a *app) readOptions(in namedInput, described bool) (input.Options, error) {
	var own settings
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	readFlags.define(flags, &own)
	read := &own.spec.Read
	if *read = a.spec.Read; !described {
		read.ReadOptions = format.ReadOptions{Lossy: read.Lossy}
	}
	for _, d := range in.own {
		if flags.Lookup(d.key) == nil || d.key == "ignore-crc" {
			return *read, usageErrorf("--set %s.%s: --%s is not a flag for reading one table", in.name, d.key, d.key)
		} else if err := flags.Set(d.key, d.value); err != nil {
			return *read, usageErrorf("--set %s.%s: %w", in.name, d.key, err)
		}
	}
	err := settleReading(read)
	return *read, err
}
