package cli

import (
	"encoding/hex"
	"errors"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/transform"
)

const (
	maxJobs       = 4096
	maxPartitions = 1_000_000
	maxDepth      = 100_000
	// maxArray is the most that a Java array, and so a Hadoop record or block, holds.
	maxArray = math.MaxInt32
)

// flagGroup is flags that several commands share, shown under one title.
type flagGroup struct {
	title   string
	define  func(*pflag.FlagSet, *settings)
	choices map[string]func() []string // for shell completion
}

func (g flagGroup) addTo(cmd *cobra.Command, s *settings) {
	set := &pflag.FlagSet{}
	g.define(set, s)
	set.VisitAll(func(flag *pflag.Flag) {
		flag.Annotations = map[string][]string{groupAnnotation: {g.title}}
		cmd.Flags().AddFlag(flag)
	})
}

// offerChoices sets up shell completion. Cobra keeps what it is given for the life of the process.
func (g flagGroup) offerChoices(cmd *cobra.Command) {
	for name, choices := range g.choices {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return choices(), cobra.ShellCompDirectiveNoFileComp
		}))
	}
}

func oneOf(choices ...string) func() []string { return func() []string { return choices } }

var readFlags = flagGroup{
	title: "Reading",
	define: func(f *pflag.FlagSet, s *settings) {
		r := &s.spec.Read
		f.StringVar(&r.Format, "from", "", "read this `FORMAT`, whatever the files look like")
		f.StringVar(&r.KeyLayout, "key-layout", "", "the `FIELDS` of a custom key class, as --value-layout")
		f.StringVar(&r.ValueLayout, "value-layout", "", "the `FIELDS` of a custom value class, such as 'id:vlong,name:text', or @FILE")
		f.BoolVar(&r.Raw, "raw", false, "take every Writable as its stored bytes")
		f.StringVar(&r.Encoding, "encoding", "", "the input text's `CHARSET`, such as GBK or UTF-16 (default UTF-8)")
		f.Var(separatorValue(&r.Delimiter), "delimiter", "what stands between records (default LF, CRLF or CR)")
		f.Var(separatorValue(&r.Separator), "separator", `what stands between fields, such as ';', '\t' or '\x01'`)
		f.BoolVar(&r.Offsets, "offsets", false, "key each line by its byte offset")
		f.StringVar(&r.Columns, "columns", "", "split rows into typed `COLUMNS`, such as 'name:string,age:int', or @FILE")
		f.BoolVar(&r.Header, "header", false, "skip a header row under --columns")
		f.BoolVar(&r.NoHeader, "no-header", false, "csv and tsv have no header row")
		f.Var(countValue(&r.SkipLines, maxArray), "skip-lines", "pass over this many lines, such as a title, at the start of each text, csv or jsonl file")
		f.StringVar(&r.ValueAs, "value-as", "", "read values of text or bytes in this `FORM`: text or json")
		f.StringVar(&r.Null, "null", "", "the `TEXT` that stands for null in a row (default \\N; in csv, an empty cell)")
		f.StringVar(&r.Escape, "escape", "", "the `CHARACTER` that protects a quote in csv, or a separator in a Hive row")
		f.StringVar(&r.EmptyRows, "empty-rows", "", "the `WAY` to take a csv row of nothing but separators: keep it as nulls, or skip it")
		f.Var(separatorValue(&r.ItemSeparator), "item-separator", `what stands between the items of a Hive column (default \x02)`)
		f.Var(separatorValue(&r.MapKeySeparator), "map-key-separator", `what stands between a key and its value in a Hive column (default \x03)`)
		f.BoolVar(&s.ignoreChecksums, "ignore-crc", false, "do not check local files against their .crc sidecars")
	},
	choices: map[string]func() []string{
		"empty-rows": oneOf(format.EmptyRowWays...),
		"value-as":   oneOf(format.ValueForms...),
		"from":       func() []string { return formatNames(func(f *format.Format) bool { return f.Open != nil }) },
	},
}

var writeFlags = flagGroup{
	title: "Writing",
	define: func(f *pflag.FlagSet, s *settings) {
		w := &s.spec.Write
		f.StringVar(&w.Format, "to", "", "write this `FORMAT`")
		f.StringVar(&w.Codec, "codec", "", "compress with `CODEC`: none, deflate, gzip, bzip2, snappy, lz4, zstd, lzo, lzop or a Hadoop class")
		f.StringVar(&w.Compression, "compression", "", "a SequenceFile's `MODE`: none, record or block (default block, when there is a codec)")
		f.Var(sizeValue(&w.BlockSize, maxArray/2), "block-size", "bytes to gather for each compressed block")
		f.StringVar(&w.KeyClass, "key-class", "", "the keys' Writable `CLASS`, by short or full name")
		f.StringVar(&w.ValueClass, "value-class", "", "the values' Writable `CLASS`, by short or full name")
		f.Var(settingValue("KEY=VALUE", s.addMetadata), "metadata", "add to the header's metadata; may be repeated")
		f.StringVar(&s.like, "like", "", "take the classes, compression and metadata from the SequenceFile `FILE`")
		f.Var(syncValue(&w.Sync), "sync", "the sync marker as 32 hex digits, for repeatable files (default random)")
		f.Var(countValue(&w.BatchSize, maxArray), "batch-size", "elements in each pickle (default 10)")
		f.StringVar(&w.Encoding, "output-encoding", "", "the output text's `CHARSET` (default UTF-8)")
		f.Var(separatorValue(&w.Delimiter), "output-delimiter", "what to put after each record of text (default LF)")
		f.Var(separatorValue(&w.Separator), "output-separator", "what to put between fields")
		f.BoolVar(&w.Excel, "excel", false, "write csv or tsv for spreadsheets: with a BOM, and no cell that runs as a formula")
		f.StringVar(&w.Escape, "output-escape", "", "the `CHARACTER` to put before a quote in csv, such as Spark's '\\' (default another quote)")
		f.BoolVar(&w.NoTruncate, "no-truncate", false, "show a table's cells whole")
		f.BoolVar(&w.Vertical, "vertical", false, "show a table with a line for each cell")
		f.BoolVar(&w.Lossy, "lossy", false, "where the output cannot hold a record, write what Hadoop or Spark would")
		f.BoolVar(&w.Overwrite, "overwrite", false, "replace an existing output, once the new one is complete")
	},
	choices: map[string]func() []string{
		"to":          func() []string { return formatNames(func(f *format.Format) bool { return f.Target != nil }) },
		"codec":       oneOf("none", "deflate", "gzip", "bzip2", "snappy", "lz4", "zstd", "lzo", "lzop"),
		"compression": oneOf("none", "record", "block"),
	},
}

func syncValue(dst *[16]byte) parsed {
	return parsed{kind: "HEX", set: func(text string) error {
		marker, err := hex.DecodeString(text)
		if err != nil || len(marker) != len(dst) || [16]byte(marker) == [16]byte{} {
			return errors.New("want 32 hex digits, not all 0")
		}
		*dst = [16]byte(marker)
		return nil
	}}
}

var transformFlags = flagGroup{
	title: "Transforms, applied in the order given",
	define: func(f *pflag.FlagSet, s *settings) {
		for _, op := range transform.Flags() {
			add := func(arg string) error {
				if op.Arg == "" && arg != "true" {
					return errors.New("it takes no value")
				} else if op.Arg == "" {
					arg = ""
				}
				s.spec.Steps = append(s.spec.Steps, transform.Step{Op: op.Name, Arg: arg})
				return nil
			}
			if op.Arg != "" {
				f.Var(parsed{kind: op.Arg, set: add}, op.Name, op.Help)
			} else {
				f.BoolFunc(op.Name, op.Help, add)
			}
		}
		r := &s.spec.Running
		f.Var(countValue(&r.Partitions, maxPartitions), "partitions", "the number of part files")
		f.StringVar(&r.Partitioner, "partitioner", "", "place records by key as `WHO` would: hadoop, spark or pyspark (default hadoop)")
	},
	choices: map[string]func() []string{"partitioner": oneOf("hadoop", "spark", "pyspark")},
}

var runFlags = flagGroup{
	title: "Running",
	define: func(f *pflag.FlagSet, s *settings) {
		r := &s.spec.Running
		f.VarP(countValue(&r.Jobs, maxJobs), "jobs", "j", "cores to use (default all)")
		f.Var(sizeValue(&s.spec.Read.SplitSize, math.MaxInt64), "split-size", "input bytes for each part (default 128M)")
		f.Var(sizeValue(&r.Memory, math.MaxInt64), "memory", "what a sort or a reduce may hold before it spills to TMPDIR (default 1G)")
		f.BoolVarP(&s.quiet, "quiet", "q", false, "print no progress or notes")
		f.Var(sizeValue(&r.Limits.RecordSize, maxArray), "max-record-size", "refuse a larger record (default 1G)")
		f.Var(sizeValue(&r.Limits.BlockSize, maxArray), "max-block-size", "refuse a block that decompresses to more (default 1G)")
		f.Var(countValue(&r.Limits.Depth, maxDepth), "max-depth", "refuse a value that is nested deeper (default 1000)")
		f.Var(countValue(&r.Limits.Expansion, maxArray), "max-expansion", "refuse a value that shared references grow more times (default 1000)")
	},
}

var hadoopFlags = flagGroup{
	title: "Hadoop's names",
	define: func(f *pflag.FlagSet, s *settings) {
		f.StringVar(&s.inputFormat, "input-format", "", "an InputFormat `CLASS`, in place of --from")
		f.StringVar(&s.outputFormat, "output-format", "", "an OutputFormat `CLASS`, in place of --to")
		define := func(key, value string) { s.defines = append(s.defines, definition{key, value}) }
		f.VarP(settingValue("KEY=VALUE", define), "define", "D", "a Hadoop setting, by its old or new name; may be repeated")
	},
}
