package format

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/avro"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/parquet"
	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

var parquetFiles = &Format{
	Name: "parquet", Summary: "Apache Parquet", Extensions: []string{".parquet", ".parq"},
	Fidelity: KeepsColumns,
	// The byte after the magic starts a Thrift structure, and is in no text.
	Marks: startsWith(parquet.Magic + "\x15"),
	Open:  openParquet, Show: showJSON, Needs: needsAllTypes, Target: parquetTarget,
}

var avroFiles = &Format{
	Name: "avro", Summary: "Apache Avro container files", Extensions: []string{".avro"},
	Fidelity: KeepsColumns,
	Marks:    startsWith(avro.Magic),
	Open:     openAvro, Show: showJSON, Needs: needsAllTypes, Target: avroTarget,
}

func startsWith(magic string) func(*Input, *ReadOptions) bool {
	return func(in *Input, _ *ReadOptions) bool { return bytes.HasPrefix(in.Head, []byte(magic)) }
}

func needsAllTypes(*WriteOptions, *record.Schema) fit.Needs { return fit.AllTypes }

func (o *ReadOptions) tabular() tabular.ReaderOptions {
	return tabular.ReaderOptions{Only: o.Only, Lossy: o.Lossy, Limits: o.Limits}
}

// chooseCompression returns the place of the named codec among those of a format. The default is Snappy, as in Spark.
func chooseCompression(format string, all []tabular.Compression, opts *WriteOptions) (int, error) {
	usual := "snappy"
	if strings.EqualFold(opts.Compression, "none") {
		usual = "none"
	}
	named, err := codec.Lookup(cmp.Or(opts.Codec, usual))
	var written []string
	for i, c := range all {
		if err == nil && c.Name == named.Name() {
			return i, nil
		}
		if c.Compress != nil {
			written = append(written, c.Name)
		}
	}
	slices.Sort(written)
	return 0, record.Errorf(record.ErrUsage, "%s has no codec %s; there are: %s", format, opts.Codec, strings.Join(written, ", "))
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
	return &File{
		Schema: f.Schema, Facts: facts, Splittable: in.At != nil,
		Read: func(start, end int64) (record.Reader, error) { return f.Read(start, end), nil },
	}, nil
}

// spelledColumns puts off the spelling until it is shown.
type spelledColumns struct{ schema *record.Schema }

func (c spelledColumns) String() string {
	text := record.StructOf(record.Row, c.schema.Columns()).String()
	return text[len("struct<") : len(text)-len(">")]
}

func (c spelledColumns) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

func parquetTarget(opts *WriteOptions, schema *record.Schema) (*Target, error) {
	all := parquet.Compressions()
	chosen, err := chooseCompression("parquet", all, opts)
	if err != nil {
		return nil, err
	}
	t, err := parquet.NewTarget(fit.Closed(schema), parquet.WriterOptions{
		Codec: chosen, RowGroupSize: opts.BlockSize, Metadata: opts.Metadata, Lossy: opts.Lossy, Jobs: opts.Jobs,
	})
	return &Target{
		Extension:  all[chosen].Extension + ".parquet",
		NewEncoder: func() Encoder { return t.NewEncoder() },
		NewWriter:  func(w io.Writer) (Writer, error) { return writerOf[*parquet.Encoder]{t.NewWriter(w)}, nil },
	}, err
}

// writerOf is the Writer of a package whose own takes its own kind of encoder.
type writerOf[E Encoder] struct {
	own interface {
		Write(E) error
		Close() error
	}
}

func (w writerOf[E]) Write(e Encoder) error { return w.own.Write(e.(E)) }
func (w writerOf[E]) Close() error          { return w.own.Close() }

func openAvro(in *Input, opts *ReadOptions) (*File, error) {
	f, err := avro.Open(in.Stream(), opts.tabular())
	if err != nil {
		return nil, err
	}
	return &File{
		Schema: f.Schema, Splittable: in.At != nil,
		Facts: []Fact{{"codec", f.Codec}, {"columns", spelledColumns{f.Schema}}, {"schema", jsonText(f.Schema.Avro)}, {"metadata", f.Metadata}},
		Read: func(start, end int64) (record.Reader, error) {
			if in.At == nil {
				return f.ReadAll(in.Stream()), nil
			}
			return f.Read(in.At, in.Size, start, end), nil
		},
	}, nil
}

// jsonText is a fact that is JSON already.
type jsonText string

func (t jsonText) MarshalJSON() ([]byte, error) { return []byte(t), nil }

func avroTarget(opts *WriteOptions, schema *record.Schema) (*Target, error) {
	all := avro.Compressions()
	chosen, err := chooseCompression("avro", all, opts)
	if err != nil {
		return nil, err
	}
	t, err := avro.NewTarget(fit.Closed(schema), avro.WriterOptions{
		Codec: all[chosen], BlockSize: opts.BlockSize, Metadata: opts.Metadata, Sync: opts.Sync, Lossy: opts.Lossy,
	})
	return &Target{
		Extension:  all[chosen].Extension + ".avro",
		NewEncoder: func() Encoder { return t.NewEncoder() },
		NewWriter: func(w io.Writer) (Writer, error) {
			own, err := t.NewWriter(w)
			return writerOf[*avro.Encoder]{own}, err
		},
	}, err
}
