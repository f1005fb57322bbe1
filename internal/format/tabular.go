package format

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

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

// spelledColumns puts off the spelling until it is shown.
type spelledColumns struct{ schema *record.Schema }

func (c spelledColumns) String() string {
	text := record.StructOf(record.Row, c.schema.Columns()).String()
	return text[len("struct<") : len(text)-len(">")]
}

func (c spelledColumns) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// writerOf is the Writer of a package whose own takes its own kind of encoder.
type writerOf[E Encoder] struct {
	own interface {
		Write(E) error
		Close() error
	}
}

func (w writerOf[E]) Write(e Encoder) error { return w.own.Write(e.(E)) }
func (w writerOf[E]) Close() error          { return w.own.Close() }
