package cli

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/cluster"
)

func (a *app) submitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "submit --master URL [OPTION...] convert PATH... DST",
		Short: "Run a conversion on a Spark cluster",
		Long: `Run 'hfmt convert' on an existing Spark cluster. hfmt ships itself, does the record
work and commits; Spark schedules, retries and shuffles. Every worker must reach
PATH and DST, and have Python.

After 'convert' come that command's arguments and flags. Before it, options go to
spark-submit, apart from these:

  --worker-binary FILE   a Linux build of this version of hfmt, for the workers
  --spark-submit FILE    the program to run (default $SPARK_HOME/bin/spark-submit)`,
		Example: `  hfmt submit --master spark://master:7077 convert hdfs:///logs hdfs:///logs-parquet --to parquet
  hfmt submit --master yarn --num-executors 50 convert hdfs:///text hdfs:///counts \
    --flat-map 'split(value, " ")' --count-by-value --partitions 100`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE:                  a.submit,
	}
}

func (a *app) submit(cmd *cobra.Command, args []string) error {
	spark, conversion, err := parseSubmit(args)
	if slices.Contains(args[:len(args)-len(conversion)], "--help") || len(args) > 0 && args[0] == "-h" {
		return cmd.Help()
	}
	if err != nil {
		return err
	}
	inner := &cobra.Command{Use: "hfmt submit [OPTION...] convert PATH... DST", SilenceErrors: true, SilenceUsage: true, Args: cobra.ArbitraryArgs}
	inner.CompletionOptions.DisableDefaultCmd = true
	inner.SetOut(a.stdout)
	inner.SetArgs(conversion)
	run := func(ctx context.Context, args []string) error { return a.convertOn(ctx, spark, args) }
	return a.command(inner, run, readFlags, writeFlags, transformFlags, hadoopFlags, runFlags).ExecuteContext(cmd.Context())
}

// parseSubmit takes the options before "convert", and returns the arguments after it.
func parseSubmit(args []string) (spark *cluster.Spark, conversion []string, err error) {
	spark, master := &cluster.Spark{}, ""
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		name, value, joined := strings.Cut(args[0], "=")
		option := args[:1]
		if !joined && len(args) > 1 && !slices.Contains([]string{"-v", "--verbose", "--supervise", "--load-spark-defaults"}, name) {
			option, value = args[:2], args[1]
		}
		switch args = args[len(option):]; {
		case name == "--worker-binary":
			spark.Worker = value
		case name == "--spark-submit":
			spark.Program = value
		case name == "--deploy-mode" && value != "client":
			return nil, nil, usageErrorf("hfmt commits from this machine, so the driver runs here too; drop --deploy-mode")
		case name == "--master":
			master = value
			fallthrough
		default:
			spark.Options = append(spark.Options, option...)
		}
	}
	if len(args) == 0 || args[0] != "convert" {
		return nil, nil, usageErrorf("want 'convert PATH... DST' after the options for Spark")
	}
	if master == "" {
		return nil, args[1:], usageErrorf("name the cluster with --master, such as spark://HOST:7077 or yarn")
	}
	spark.Options = append(spark.Options, "--deploy-mode", "client")
	spark.Worker, err = chooseWorker(spark.Worker, strings.HasPrefix(master, "local"))
	return spark, args[1:], err
}

func chooseWorker(named string, local bool) (string, error) {
	switch {
	case named == "" && (runtime.GOOS == "linux" || local):
		return os.Executable()
	case named == "":
		return "", usageErrorf("this is hfmt for %s; name a Linux build of the same version with --worker-binary", runtime.GOOS)
	}
	program, err := elf.Open(named)
	if err != nil {
		return "", usageErrorf("--worker-binary %s is not a Linux program: %v", named, err)
	}
	return named, program.Close()
}

func (a *app) convertOn(ctx context.Context, spark *cluster.Spark, args []string) error {
	j, err := a.openConversion(ctx, args)
	if err != nil {
		return err
	}
	var held bytes.Buffer
	if spark.Log = a.stderr; a.quiet {
		spark.Log = &held
	}
	err = cluster.Convert(ctx, j, cluster.Options{Version: buildVersion(), IgnoreChecksums: a.ignoreChecksums}, spark.Schedule)
	spark.Close()
	if _, isTasks := err.(*cluster.Failure); err != nil && !isTasks { //nolint:errorlint // it is never wrapped
		_, _ = io.Copy(a.stderr, &held)
	}
	return err
}

// taskCommand is what the driver runs on the workers.
func (a *app) taskCommand() *cobra.Command {
	return &cobra.Command{
		Use: "task INDEX ATTEMPT CORES", Hidden: true, Args: cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			task := cluster.Task{Version: buildVersion(), Attempt: args[1]}
			if task.Index, err = strconv.Atoi(args[0]); err != nil {
				return err
			}
			if task.Cores, err = strconv.Atoi(args[2]); err != nil {
				return err
			}
			if err := task.Run(cmd.Context(), a.stdin, a.stdout.w); err != nil {
				fmt.Fprintln(a.stderr, cluster.FailureOf(err).Line())
				return errReported
			}
			return nil
		},
	}
}
