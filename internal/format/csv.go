package format

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/hfmt/hfmt/internal/charset"
	"github.com/hfmt/hfmt/internal/delimited"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

var (
	csvFormat = separatedValues("csv", ",", "comma-separated values, with a header row")
	tsvFormat = separatedValues("tsv", "\t", "tab-separated values, with a header row")
)

func separatedValues(name, separator, summary string) *Format {
	return &Format{
		Name: name, Summary: summary, Extensions: []string{"." + name}, Textual: true, SplitsRows: true, TakesSeparator: true, HasColumns: true,
		Fidelity: KeepsCells,
		Open:     func(in *Input, opts *ReadOptions) (*File, error) { return openCSV(in, opts, separator) },
		Show:     showJSON,
		Needs:    needsNames,
		Target: func(opts *WriteOptions, schema *record.Schema) (*Target, error) {
			return csvTarget(opts, schema, "."+name, separator)
		},
	}
}

func needsNames(*WriteOptions, *record.Schema) fit.Needs { return fit.Needs{Value: fit.Names} }

func openCSV(in *Input, opts *ReadOptions, separator string) (*File, error) {
	csv, err := readCSVHead(in, opts, separator)
	if err != nil {
		return nil, err
	}
	file, err := openLines(in, opts, csv.Lines())
	if err != nil {
		return nil, err
	}
	file.Schema, file.Facts = csv.Schema(), append(file.Facts, Fact{Name: "separator", Value: csv.Separator()})
	eachBatch(file, func(b *record.Batch, _ bool) error { return csv.CheckEmptyRows(b) })
	eachBatch(file, checkFirstLine)
	return file, nil
}

func readCSVHead(in *Input, opts *ReadOptions, separator string) (*delimited.CSV, error) {
	rows, err := opts.rowOptions()
	if err != nil {
		return nil, err
	}
	// As for the rows, the offsets must be those of a stream.
	lines, err := openHead(in, opts, textformat.ReaderOptions{Unfinished: func(textformat.Line, bool) bool { return false }})
	if err != nil {
		return nil, err
	}
	defer lines.close()
	rows.EscapeInDoubt = opts.Escape == "" && hasSparkName(in.Path)
	if rows.EmptyRows, err = opts.emptyRows(); err != nil {
		return nil, err
	}
	head := delimited.Head{
		Next: lines.next, EndedInCR: lines.endedInCR, SkipLines: opts.SkipLines, Header: opts.Header || !opts.NoHeader && opts.Columns == "",
		First: func(framing textformat.ReaderOptions) (textformat.Line, error) { return firstLine(in, opts, framing) },
	}
	return delimited.OpenCSV(head, *rows, separator, strings.EqualFold(opts.Encoding, KeepBytes))
}

// hasSparkName reports whether a file is named as Spark names its CSV parts. The content
// cannot decide: hfmt's own files, which must always open, may have the same bytes.
func hasSparkName(file string) bool {
	named, _ := filepath.Match("part-*c[0-9][0-9][0-9].csv*", filepath.Base(file))
	return named
}

// EmptyRowWays are the choices for [ReadOptions.EmptyRows].
var EmptyRowWays = []string{"keep", "skip"}

// emptyRows says what a row of nothing but separators is. Spark and hfmt write one for a row of
// nulls, and end their lines in LF. Excel writes one for no row at all, and ends them in CRLF or CR.
func (o *ReadOptions) emptyRows() (delimited.EmptyRows, error) {
	switch way := strings.ToLower(o.EmptyRows); {
	case way == "" && o.Delimiter == "":
		return delimited.DoubtEmptyRows, nil
	case way == "" || way == "keep":
		return delimited.KeepEmptyRows, nil
	case way == "skip":
		return delimited.SkipEmptyRows, nil
	default:
		return 0, record.Errorf(record.ErrUsage, "--empty-rows takes keep or skip, not %q", o.EmptyRows)
	}
}

func csvTarget(opts *WriteOptions, schema *record.Schema, extension, separator string) (*Target, error) {
	escape, err := escapeByte(opts.Escape)
	dialect := delimited.CSVOptions{Separator: cmp.Or(opts.Separator, separator), Escape: escape, Excel: opts.Excel}
	if err := cmp.Or(err, dialect.Check()); err != nil {
		return nil, err
	}
	out := lineOutput{extension: extension, newEncoder: func(set *charset.Charset) *lineEncoder {
		dialect := dialect
		dialect.LendLarge = set == nil
		w := delimited.NewCSVWriter(schema, dialect)
		return &lineEncoder{print: w.AppendRows, complete: w.WriteRows, set: set}
	}}
	if opts.Excel && (opts.Encoding == "" || strings.HasPrefix(strings.ToLower(opts.Encoding), "utf")) {
		out.header = []byte(byteOrderMark)
	}
	if !opts.NoHeader {
		out.header = delimited.NewCSVWriter(schema, dialect).AppendHeader(out.header)
	}
	return out.target(opts)
}

// rowOptions returns the options that say how text becomes rows.
func (o *ReadOptions) rowOptions() (rows *delimited.Options, err error) {
	rows = &delimited.Options{
		Only: o.Only, Separator: o.Separator, ItemSeparator: o.ItemSeparator, MapKeySeparator: o.MapKeySeparator,
		Null: o.Null, Lossy: o.Lossy, Limits: o.Limits,
	}
	if rows.Escape, err = escapeByte(o.Escape); err == nil && o.Columns != "" {
		rows.Columns, err = record.ParseColumns(o.Columns)
	}
	return rows, err
}

// escapeByte returns 0 for no escape, which is also what a quote as its own escape means.
func escapeByte(escape string) (byte, error) {
	switch {
	case escape == "" || escape == `"`:
		return 0, nil
	case len(escape) > 1:
		return 0, record.Errorf(record.ErrUsage, `the escape %q is not one ASCII character, such as '\'`, escape)
	default:
		return escape[0], nil
	}
}
