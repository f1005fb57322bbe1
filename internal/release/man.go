package main

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/hfmt/hfmt/internal/cli"
)

// writeManPages writes a page for each command. The help topics are sections of hfmt's own.
func writeManPages(dir, version string, date time.Time) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root := cli.Root()
	root.DisableAutoGenTag = true
	root.Long = asMarkdown(root.Long)
	for _, cmd := range root.Commands() {
		cmd.Long = asMarkdown(cmd.Long)
		cmd.Flags().VisitAll(describeFlag)
		if cmd.IsAdditionalHelpTopicCommand() {
			root.Long += "\n\n# " + strings.ToUpper(cmd.Name()) + "\n" + cmd.Long
		}
	}
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "hfmt " + version, Manual: "hfmt manual", Date: &date}, dir)
}

// describeFlag puts the name of a flag's argument where cobra would show its default, as --help has it.
func describeFlag(flag *pflag.Flag) {
	argument, usage := pflag.UnquoteUsage(flag)
	if argument != "" {
		if !slices.Contains([]string{"", "0", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		flag.DefValue = argument
	}
	flag.Usage = markdownEscaper.Replace(usage)
}

var markdownEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`, "`", "\\`")

// asMarkdown keeps plain help text as it is, since cobra reads it as Markdown. An indented paragraph is a table.
func asMarkdown(help string) string {
	paragraphs := strings.Split(strings.TrimRight(help, "\n"), "\n\n")
	for i, text := range paragraphs {
		if strings.Contains("\n"+text, "\n  ") {
			paragraphs[i] = "```\n" + text + "\n```"
		} else {
			paragraphs[i] = markdownEscaper.Replace(text)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}
