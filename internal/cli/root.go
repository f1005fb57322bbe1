package cli

import (
	"cmp"
	"context"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the release build.
var version string

// Root returns the command tree, for generating manual pages.
func Root() *cobra.Command { return (&app{}).rootCommand() }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "hfmt",
		Short: "Read, write and convert Hadoop's and Spark's files, with no JVM",
		Long: `hfmt reads, writes and converts Hadoop's and Spark's files, with no JVM.

A PATH is a file, a job's output directory, a Hadoop glob, a comma list, - for
stdin, or a file://, hdfs://, s3:// or s3a:// URL. Data goes to stdout and all
else to stderr. The exit status is 0 when done, 1 for bad data or I/O, and 2 for
bad usage. 'hfmt help formats' lists the formats.`,
		Example: `  hfmt cat part-00000
  hfmt convert logs/ logs.parquet
  hfmt convert words.txt counts --flat-map 'split(value, " ")' --count-by-value --to scalatext`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cmd.PrintErr(cmd.UsageString(), "\n")
			return usageErrorf("name a command")
		},
	}
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "\n\nFlags:\n{{.LocalFlags.FlagUsages", "{{groupedFlags .", 1))
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.AddCommand(
		a.catCommand(),
		a.convertCommand(),
		a.countCommand(),
		a.infoCommand(),
		a.verifyCommand(),
		a.diffCommand(),
		a.sqlCommand(),
		a.schemaCommand(),
		a.salvageCommand(),
		a.getCommand(),
		a.packCommand(),
		a.unpackCommand(),
		a.submitCommand(),
		a.taskCommand(),
		formatsTopic(),
		keysTopic(),
	)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return version
}

// command completes cmd with groups of flags, and with what it does once they are settled.
func (a *app) command(cmd *cobra.Command, run func(ctx context.Context, args []string) error, groups ...flagGroup) *cobra.Command {
	cmd.Flags().SortFlags = false
	for _, group := range groups {
		group.addTo(cmd, &a.settings)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.started = true
		if err := a.settle(cmd.Context()); err != nil {
			return err
		}
		limitHeap(a.spec.Steps, a.spec.Running.Memory)
		return run(cmd.Context(), args)
	}
	return cmd
}
