package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/plural"
)

func (a *app) infoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:        "info PATH...",
		Short:      "Show what headers say",
		SuggestFor: []string{"ls", "stat", "meta", "inspect"},
		Long: `Show each file's format, size and header, without reading its records. The parts of
a directory are summed up, with a warning for a missing _SUCCESS, for leftovers of
a job, and for parts that disagree.`,
		Example: `  hfmt info part-00000
  hfmt info --json out/ | jq -r .codec`,
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object for each file")
	return a.command(cmd, func(ctx context.Context, paths []string) error {
		return a.info(ctx, paths, *asJSON)
	}, readFlags, hadoopFlags, runFlags)
}

func (a *app) info(ctx context.Context, paths []string, asJSON bool) error {
	j, err := a.open(ctx, paths)
	if err != nil {
		return err
	}
	var failed error
	for i, summary := range j.Describe(ctx) {
		for _, fault := range summary.Faults {
			a.say("%v", fault)
			failed = errReported
		}
		var text []byte
		if asJSON {
			text, err = appendInfoJSON(nil, summary.Files)
			for _, warning := range summary.Warnings {
				a.note("%s: %s", summary.Path, warning)
			}
		} else if text = appendInfo(nil, summary); i > 0 && len(text) > 0 {
			text = append([]byte("\n"), text...)
		}
		if err == nil {
			_, err = a.stdout.Write(text)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(ctx.Err(), failed)
}

func appendInfoJSON(dst []byte, files []job.FileFacts) ([]byte, error) {
	for _, f := range files {
		opening := byte('{')
		for _, fact := range append([]format.Fact{{Name: "path", Value: f.Path}, {Name: "format", Value: f.Format}, {Name: "size", Value: f.Size}}, f.Facts...) {
			if fact.Name == "size" && f.Size < 0 {
				fact.Value = nil
			}
			value, err := json.Marshal(fact.Value)
			if err != nil {
				return nil, err
			}
			dst = fmt.Appendf(append(dst, opening), "%q:%s", fact.Name, value)
			opening = ','
		}
		dst = append(dst, "}\n"...)
	}
	return dst, nil
}

func appendInfo(dst []byte, summary job.Summary) []byte {
	if len(summary.Files) == 0 && !summary.Directory {
		return dst
	}
	dst = fmt.Appendf(dst, "%s\n", summary.Path)
	line := func(name string, value any) {
		dst = fmt.Appendf(dst, "  %-13s %v\n", strings.ReplaceAll(name, "_", " ")+":", value)
	}
	if summary.Typical.Format != "" {
		line("format", summary.Typical.Format)
	}
	if summary.Directory {
		line("parts", len(summary.Files)+len(summary.Faults))
	}
	if summary.Size >= 0 {
		line("size", plural.Of(summary.Size, "byte"))
	}
	for _, fact := range summary.Typical.Facts {
		if entries, isMap := fact.Value.(map[string]string); isMap {
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				line(fact.Name, key+"="+entries[key])
			}
		} else if fact.Value != nil {
			line(fact.Name, fact.Value)
		}
	}
	for _, warning := range summary.Warnings {
		line("warning", warning)
	}
	return dst
}
