package format

import (
	"io"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/parquet"
	"github.com/hfmt/hfmt/record"
)

var parquetFiles = &Format{
	Name: "parquet", Summary: "Apache Parquet", Extensions: []string{".parquet", ".parq"},
	Fidelity: KeepsColumns, HasColumns: true,
	// The byte after the magic starts a Thrift structure, and is in no text.
	Marks: startsWith(parquet.Magic + "\x15"),
	Open:  openParquet, Show: showJSON, Needs: needsAllTypes, Target: parquetTarget,
}

func openParquet(in *Input, opts *ReadOptions) (_ *File, err error) {
	stored, size := in.At, in.Size
	if stored == nil {
		if stored, size, err = in.Spool(); err != nil {
			return nil, err
		}
	}
	f, err := parquet.Open(stored, size, opts.tabular())
	if err != nil {
		return nil, err
	}
	facts := []Fact{
		{"rows", f.Rows}, {"row_groups", int64(f.RowGroups)}, {"columns", spelledColumns{f.Schema}},
		{"created_by", f.CreatedBy}, {"metadata", f.Metadata},
	}
	if f.Codec != "" {
		facts = append(facts, Fact{"codec", f.Codec})
	}
	return restoreNullTags(&File{
		Schema: f.Schema, Facts: facts, Splittable: in.At != nil,
		Read: func(start, end int64) (record.Reader, error) { return f.Read(start, end), nil },
	}, f.Metadata), nil
}

func parquetTarget(opts *WriteOptions, schema *record.Schema) (*Target, error) {
	all := parquet.Compressions()
	chosen, err := chooseCompression("parquet", all, opts)
	if err != nil {
		return nil, err
	}
	schema = fit.Closed(schema)
	t, err := parquet.NewTarget(schema, parquet.WriterOptions{
		Codec: chosen, RowGroupSize: opts.BlockSize, Metadata: withNullTags(opts.Metadata, schema), Lossy: opts.Lossy, Jobs: opts.Jobs,
	})
	return &Target{
		Extension:  all[chosen].Extension + ".parquet",
		NewEncoder: func() Encoder { return t.NewEncoder() },
		NewWriter:  func(w io.Writer) (Writer, error) { return writerOf[*parquet.Encoder]{t.NewWriter(w)}, nil },
		HoldsMuch:  true,
	}, err
}
