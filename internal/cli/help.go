package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hfmt/hfmt/internal/format"
)

const (
	groupAnnotation = "group"
	helpWidth       = 110
)

func init() { cobra.AddTemplateFunc("groupedFlags", groupedFlags) }

// groupedFlags lists a command's own flags first, and then each shared group under its title.
func groupedFlags(cmd *cobra.Command) string {
	const own = "Flags"
	titles, sets := []string{own}, map[string]*pflag.FlagSet{own: {}}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		title := cmp.Or(strings.Join(flag.Annotations[groupAnnotation], ""), own)
		if sets[title] == nil {
			titles, sets[title] = append(titles, title), &pflag.FlagSet{}
		}
		sets[title].AddFlag(flag)
	})
	var help strings.Builder
	for _, title := range titles {
		fmt.Fprintf(&help, "\n\n%s:\n%s", title, strings.TrimRight(sets[title].FlagUsagesWrapped(helpWidth), "\n"))
	}
	return help.String()
}

func formatsTopic() *cobra.Command {
	var text strings.Builder
	text.WriteString(`--from and --to take these names. Without --from, a file's own marks decide, then
its extension, and otherwise it is text.

`)
	for _, f := range format.All {
		fmt.Fprintf(&text, "  %-13s %s\n", f.Name, f.Summary)
	}
	return &cobra.Command{Use: "formats", Short: "The formats that hfmt reads and writes", Long: text.String()}
}

// formatNames returns the formats that keep accepts, for shell completion.
func formatNames(keep func(*format.Format) bool) (names []string) {
	for _, f := range format.All {
		if keep(f) {
			names = append(names, f.Name)
		}
	}
	return names
}

func keysTopic() *cobra.Command {
	return &cobra.Command{Use: "keys", Short: "The Hadoop settings that -D takes", Long: hadoopKeysHelp()}
}
