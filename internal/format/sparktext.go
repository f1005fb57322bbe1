package format

import (
	"bytes"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

var pyText = &Format{
	Name: "pytext", Summary: "lines such as ('good', 1), as PySpark's saveAsTextFile writes them", Textual: true,
	Fidelity: KeepsLiterals,
	Open:     openPyText,
	Show:     pyLines.show, Target: pyLines.target,
}

var scalaText = &Format{
	Name: "scalatext", Summary: "lines such as (good,1), as Scala's and Java's saveAsTextFile write them", Textual: true,
	Fidelity: KeepsLines,
	Open: func(in *Input, opts *ReadOptions) (*File, error) {
		return openBelowTitle(in, opts, scalaPairs{}, nil)
	},
	Show: scalaLines.show, Target: scalaLines.target,
}

func openPyText(in *Input, opts *ReadOptions) (*File, error) {
	set, err := opts.charset()
	if err != nil {
		return nil, err
	}
	lines := python.Lines{Limits: opts.Limits}
	if set != nil && set.Splittable("") { // UTF-16 and its like say how the file was saved, not what a str held
		lines.Transcode = transcoder(set)
	}
	return openBelowTitle(in, opts, lines, nil)
}

// spelling appends a record's line. Unless lossy, it refuses one whose key would not read back.
type spelling func(dst []byte, rec record.Record, lossy bool) ([]byte, error)

var (
	pyLines    spelling = appendPython
	scalaLines spelling = appendScala
)

func (s spelling) printer(opts *WriteOptions, lossy bool) Printer {
	lines := textformat.WriterOptions{Delimiter: opts.Delimiter, Lossy: lossy, Spell: s}
	return func(dst []byte, b *record.Batch) ([]byte, error) { return textformat.AppendLines(dst, b, lines) }
}

func (s spelling) show(opts *WriteOptions) Printer { return s.printer(opts, true) }

func (s spelling) target(opts *WriteOptions, _ *record.Schema) (*Target, error) {
	return lineOutput{newPrinter: func() Printer { return s.printer(opts, opts.Lossy) }}.target(opts)
}

func appendPython(dst []byte, rec record.Record, _ bool) ([]byte, error) {
	return python.AppendLine(dst, rec), nil
}

func appendScala(dst []byte, rec record.Record, lossy bool) ([]byte, error) {
	if !rec.IsPair() {
		return javaser.AppendString(dst, rec.Value), nil
	}
	dst = append(javaser.AppendString(append(dst, '('), rec.Key), ',')
	start := len(dst)
	if dst = javaser.AppendString(dst, rec.Value); !lossy && bytes.IndexByte(dst[start:], ',') >= 0 {
		return dst, record.Errorf(record.ErrLossy,
			"a comma in the value would be read back as the end of the key; write pytext or jsonl, or use --lossy to write it as Spark does")
	}
	return append(dst, ')'), nil
}

// scalaPairs is the Encoding in which a line in parentheses is two strings, cut
// at its last comma, and any other line is one.
type scalaPairs struct{}

func (scalaPairs) Decode(b *record.Batch) error {
	for i, span := range b.Values {
		key, line := record.NoKey, bytes.TrimRight(b.Value(i), " \t")
		if comma := bytes.LastIndexByte(line, ','); comma > 0 && line[0] == '(' && line[len(line)-1] == ')' {
			cut := span.Start + uint32(comma)
			key = b.Rows.AddLent(record.String, record.Plain, record.Span{Start: span.Start + 1, End: cut})
			span = record.Span{Start: cut + 1, End: span.Start + uint32(len(line)) - 1}
		}
		b.Rows.AddRecord(key, b.Rows.AddLent(record.String, record.Plain, span))
	}
	return nil
}
