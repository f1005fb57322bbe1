package format

import (
	"io"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/show"
	"github.com/hfmt/hfmt/record"
)

// Table is a drawing of the first rows, as Spark's DataFrame.show() makes it.
var Table = &Format{
	Name: "table", Summary: "the first rows, as DataFrame.show() draws them (write only)",
	Needs: needsNames, Target: tableTarget,
}

func tableTarget(opts *WriteOptions, schema *record.Schema) (*Target, error) {
	if compression, _ := codec.Lookup(opts.Codec); compression != nil || opts.Encoding != "" {
		return nil, record.Errorf(record.ErrUsage, "a table is for looking at, and takes no codec or output encoding")
	}
	look := show.Options{Rows: opts.Rows, NoTruncate: opts.NoTruncate, Vertical: opts.Vertical}
	return &Target{
		NewEncoder: func() Encoder { return tableEncoder{show.New(schema, look)} },
		NewWriter:  func(w io.Writer) (Writer, error) { return tableWriter{show.New(schema, look), w}, nil },
	}, nil
}

type tableEncoder struct{ rows *show.Table }

func (e tableEncoder) Encode(b *record.Batch) error { return e.rows.Fill(b) }

type tableWriter struct {
	table *show.Table
	out   io.Writer
}

func (w tableWriter) Write(e Encoder) error {
	w.table.Append(e.(tableEncoder).rows)
	return nil
}

func (w tableWriter) Close() error { return w.table.Print(w.out) }
