package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// arguments checks how many arguments a command has, and shows its usage line if that is wrong.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageErrorf("too few arguments for '%s'", cmd.Use)
		case len(args) > most:
			return usageErrorf("too many arguments for '%s'", cmd.Use)
		}
		return nil
	}
}

// explainUnknownFlag points from the flags that other tools have to hfmt's own.
func explainUnknownFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || cmd.Flags().Lookup("to") == nil {
		return err
	}
	switch name := unknown.GetSpecifiedName(); {
	case name == "format" || name == "json" || name == "jsonl" || name == "csv":
		return fmt.Errorf("%w; --to names the output's format, and --from the input's", err)
	case name == "force":
		return fmt.Errorf("%w; --overwrite replaces an existing output", err)
	case (name == "o" || name == "output") && strings.HasSuffix(cmd.Use, "DST"):
		return fmt.Errorf("%w; the last argument is the output", err)
	}
	return err
}

// refuseUnknownTopics makes "hfmt help bogus" bad usage, where cobra would end with status 0.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
}
