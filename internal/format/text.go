package format

import (
	"cmp"
	"strings"

	"github.com/hfmt/hfmt/internal/charset"
	"github.com/hfmt/hfmt/internal/delimited"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// Text is lines, as Spark's textFile reads them and TextOutputFormat writes them.
var Text = &Format{
	Name: "text", Summary: "lines, as textFile and TextOutputFormat have them",
	Fidelity:   KeepsLines,
	Extensions: []string{".txt"}, Textual: true,
	Open: openText, Show: showText, Target: textTarget,
}

var kvText = &Format{
	Name: "kvtext", Summary: "lines of key, tab and value, as KeyValueTextInputFormat reads them", Textual: true,
	Fidelity: KeepsLines, TakesSeparator: true,
	Open: openKVText, Show: showText, Target: textTarget,
}

var stringType = &record.Type{Kind: record.String}

func openText(in *Input, opts *ReadOptions) (*File, error) {
	file, err := openTextLines(in, opts, textformat.Text{})
	if err != nil {
		return nil, err
	}
	file.Schema = &record.Schema{Value: stringType}
	if opts.Offsets {
		file.Schema.Key = &record.Type{Kind: record.Int, Tag: record.Int64}
		eachBatch(file, keyByOffset)
	}
	return file, nil
}

// openTextLines passes over a file's head, and over blank lines where they cannot be rows.
func openTextLines(in *Input, opts *ReadOptions, encoding record.Encoding) (*File, error) {
	rows, err := opts.rowOptions()
	if err != nil {
		return nil, err
	}
	var blank func(textformat.Line) bool
	isJSON := strings.EqualFold(opts.ValueAs, "json")
	if isJSON {
		blank = textformat.Line.IsBlank
	} else if len(rows.Columns) > 1 {
		separator := cmp.Or(opts.Separator, "\t")
		blank = func(line textformat.Line) bool { return delimited.IsBlankRow(line, separator) }
	}
	skip, err := skipHead(in, opts, opts.Header && rows.Columns != nil && !isJSON, blank)
	if err != nil {
		return nil, err
	}
	return openLines(in, opts, textformat.ReaderOptions{Encoding: encoding, Skip: skip})
}

func keyByOffset(b *record.Batch, _ bool) error {
	b.Encoding = nil
	b.Rows.Reset(b.Data)
	for i, line := range b.Values {
		offset := b.Rows.AddInt(record.Int64, b.Offset+int64(b.Positions[i]))
		b.Rows.AddRecord(offset, b.Rows.AddLent(record.String, record.Plain, line))
	}
	return nil
}

func openKVText(in *Input, opts *ReadOptions) (*File, error) {
	file, err := openTextLines(in, opts, textformat.KeyValue{Separator: opts.Separator})
	if err != nil {
		return nil, err
	}
	file.Schema = &record.Schema{Key: stringType, Value: stringType}
	file.Inherit = func(out *WriteOptions) { out.Separator = cmp.Or(out.Separator, opts.Separator) }
	return file, nil
}

func textPrinter(opts *WriteOptions, lossy bool) Printer {
	lines := textformat.WriterOptions{Separator: opts.Separator, Delimiter: opts.Delimiter, Lossy: lossy}
	return func(dst []byte, b *record.Batch) ([]byte, error) { return textformat.AppendLines(dst, b, lines) }
}

func showText(opts *WriteOptions) Printer { return textPrinter(opts, true) }

func textTarget(opts *WriteOptions, _ *record.Schema) (*Target, error) {
	return lineOutput{newEncoder: func(set *charset.Charset) *lineEncoder {
		lines := &longLines{print: textPrinter(opts, opts.Lossy)}
		if set != nil || opts.Delimiter != "" {
			return &lineEncoder{print: lines.print, set: set}
		}
		return &lineEncoder{print: lines.appendLines, complete: lines.write}
	}}.target(opts)
}
