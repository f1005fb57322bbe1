package format

import (
	"io"

	"github.com/hfmt/hfmt/internal/avro"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/record"
)

var avroFiles = &Format{
	Name: "avro", Summary: "Apache Avro container files", Extensions: []string{".avro"},
	Fidelity: KeepsColumns, HasColumns: true,
	Marks: startsWith(avro.Magic),
	Open:  openAvro, Show: showJSON, Needs: needsAllTypes, Target: avroTarget,
}

func openAvro(in *Input, opts *ReadOptions) (*File, error) {
	f, err := avro.Open(in.Stream(), opts.tabular())
	if err != nil {
		return nil, err
	}
	return restoreNullTags(&File{
		Schema: f.Schema, Splittable: in.At != nil,
		Facts: []Fact{{"codec", f.Codec}, {"columns", spelledColumns{f.Schema}}, {"schema", jsonText(f.Schema.Avro)}, {"metadata", f.Metadata}},
		Read: func(start, end int64) (record.Reader, error) {
			if in.At == nil {
				return f.ReadAll(in.Stream()), nil
			}
			return f.Read(in.At, in.Size, start, end), nil
		},
	}, f.Metadata), nil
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
	schema = fit.Closed(schema)
	t, err := avro.NewTarget(schema, avro.WriterOptions{
		Codec: all[chosen], BlockSize: opts.BlockSize, Metadata: withNullTags(opts.Metadata, schema), Sync: opts.Sync, Lossy: opts.Lossy,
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
