package format

import (
	"bytes"
	"path"
	"strings"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

var jsonLines = &Format{
	Name: "jsonl", Summary: "JSON Lines: a value, or a key and a value, on each line",
	Fidelity: KeepsJSON, HasColumns: true,
	Extensions: []string{".jsonl", ".ndjson", ".json"}, Textual: true,
	Open: openJSONLines, Show: showJSON,
	Target: func(opts *WriteOptions, _ *record.Schema) (*Target, error) {
		return lineOutput{extension: ".jsonl", newPrinter: func() Printer { return textformat.AppendJSONLines }}.target(opts)
	},
}

// showJSON is the Show of every format that has no text form of its own.
func showJSON(*WriteOptions) Printer { return textformat.AppendJSONLines }

func openJSONLines(in *Input, opts *ReadOptions) (*File, error) {
	file, err := openBelowTitle(in, opts, textformat.JSON{Limits: opts.Limits}, textformat.Line.IsBlank)
	if err != nil {
		return nil, err
	}
	mayBeDocument := strings.EqualFold(path.Ext(in.Path), ".json")
	eachBatch(file, func(b *record.Batch, first bool) error {
		if !first {
			return nil
		}
		line := bytes.TrimSpace(b.Value(0))
		if mayBeDocument && startsArrayOfObjects(line) && int64(len(line)+len("\ufeff\r\n")) >= in.Size {
			return b.Fail(0, record.Errorf(record.ErrUnsupported,
				"the file is one JSON array, not a value on each line: jq -c '.[]' converts that; to read it as one record, name it .jsonl"))
		}
		return checkFirstLine(b, first)
	})
	return file, nil
}

func startsArrayOfObjects(line []byte) bool {
	inside, isArray := bytes.CutPrefix(line, []byte("["))
	return isArray && bytes.HasPrefix(bytes.TrimSpace(inside), []byte("{"))
}
