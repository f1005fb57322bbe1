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
func Root() *cobra.Command { return (&app{}).rootCommand(nil) }

// rootCommand has only the command that args start with, if they do: defining the flags of all takes longer than a small job.
func (a *app) rootCommand(args []string) *cobra.Command {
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
	root.SetFlagErrorFunc(explainUnknownFlag)
	commands := map[string]func() *cobra.Command{
		"cat": a.catCommand, "convert": a.convertCommand, "count": a.countCommand, "info": a.infoCommand,
		"verify": a.verifyCommand, "diff": a.diffCommand, "sql": a.sqlCommand, "schema": a.schemaCommand,
		"salvage": a.salvageCommand, "get": a.getCommand, "pack": a.packCommand, "unpack": a.unpackCommand,
		"submit": a.submitCommand, "task": a.taskCommand, "formats": formatsTopic, "keys": keysTopic,
	}
	if len(args) > 0 && commands[args[0]] != nil {
		root.AddCommand(commands[args[0]]())
		return root
	}
	a.mayComplete = true
	for _, build := range commands {
		root.AddCommand(build())
	}
	refuseUnknownTopics(root)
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
		if group.addTo(cmd, &a.settings); a.mayComplete {
			group.offerChoices(cmd)
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.started = true
		if err := a.settle(cmd.Context()); err != nil {
			return err
		}
		a.cramped = fitHeadroom(&a.spec.Running)
		limitHeap(a.spec.Steps, a.spec.Running.Memory)
		steadyHeap(a.spec.Steps)
		return run(cmd.Context(), args)
	}
	return cmd
}
