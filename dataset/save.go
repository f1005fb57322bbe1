package dataset

import (
	"cmp"
	"context"
	"maps"
	"os"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/internal/transform"
	"github.com/hfmt/hfmt/record"
)

// SaveOptions say how to write. Each field is the hfmt flag of the same name. Nil stands for the zero value.
type SaveOptions struct {
	Overwrite bool // replace an existing output, once the new one is complete
	Lossy     bool // where the format cannot hold an element, write what Hadoop or Spark would

	Codec       string // such as "gzip", "snappy", "none" or a Hadoop class; empty: the format's default
	Compression string // of a SequenceFile: "none", "record" or "block"; empty: block when there is a codec
	BlockSize   int    // bytes gathered for a compressed block; 0: the format's default

	KeyClass, ValueClass   string // Writable classes, by short or full name; empty: from the Go types
	KeyLayout, ValueLayout string // the fields of a custom class
	Like                   string // a SequenceFile whose classes, compression and metadata fill in those not named
	Metadata               map[string]string
	Sync                   [16]byte // zero: random
	BatchSize              int      // elements in a pickle; 0: 10

	Encoding  string // of text; empty: UTF-8
	Delimiter string // after each record of text; empty: LF
	Separator string // between fields; empty: the format's own
	Escape    string // protects a quote in csv; empty: another quote
	NoHeader  bool   // write no header row in csv and tsv
	Excel     bool   // write csv or tsv for spreadsheets

	NoTruncate, Vertical bool // for "table", as in DataFrame.show()

	NewAPINames bool // name parts part-r-00000, as Hadoop's mapreduce package does
	Limits      record.Limits
}

func (o *SaveOptions) output(formatName string, jobs int) output.Options {
	return output.Options{Overwrite: o.Overwrite, NewAPINames: o.NewAPINames, WriteOptions: format.WriteOptions{
		Format: formatName, Lossy: o.Lossy, Codec: o.Codec, Compression: o.Compression, BlockSize: o.BlockSize,
		KeyClass: o.KeyClass, ValueClass: o.ValueClass, KeyLayout: o.KeyLayout, ValueLayout: o.ValueLayout,
		Metadata: maps.Clone(o.Metadata), Sync: o.Sync, BatchSize: o.BatchSize,
		Encoding: o.Encoding, Delimiter: o.Delimiter, Separator: o.Separator, Escape: o.Escape, NoHeader: o.NoHeader, Excel: o.Excel,
		NoTruncate: o.NoTruncate, Vertical: o.Vertical, Limits: o.Limits, Jobs: jobs,
	}}
}

// Save writes the elements to path, with the schema that T declares. format is a name
// that hfmt's --to takes, or empty to go by the extension. A path with a format's extension,
// such as out.parquet, is one file, and "-" is stdout. Any other is a directory with
// a part for each partition, and _SUCCESS. Nothing shows at path unless Save succeeds.
//
// A "mapfile" is sorted and placed first, so that Hadoop finds each key.
// Where T leaves a type open that the format needs, as any does, the steps may run more than once to find it.
func (d Dataset[T]) Save(ctx context.Context, format, path string, opts *SaveOptions) error {
	return lazy.Run(ctx, d.node(), func(a *lazy.Action) error {
		dst, err := begin(a, format, path, orZero(opts))
		if err != nil {
			return err
		}
		defer dst.Abort()
		src, err := d.records(a)
		if err != nil {
			return err
		}
		return write(a, src, dst)
	})
}

func write(a *lazy.Action, src *engine.Source, dst *output.Destination) error {
	if dst.Format != format.MapFile {
		return dst.Save(a.Ctx, src)
	}
	budget := a.Budget()
	opts := transform.Options{Jobs: budget.Jobs, Memory: budget.Memory, TempDir: budget.TempDir, KeyClass: dst.KeyClass, Limits: dst.Limits}
	steps := transform.ForLookup(nil, &opts)
	arranged, err := transform.Apply(a.Ctx, src, steps, opts)
	if err != nil {
		return err
	}
	defer arranged.Close() //nolint:errcheck // its files are only read
	return dst.Save(a.Ctx, arranged.Source)
}

// begin claims the path, so that a refusal comes before any work.
func begin(a *lazy.Action, formatName, path string, opts SaveOptions) (*output.Destination, error) {
	out := opts.output(formatName, a.Jobs)
	if opts.Like != "" {
		if err := job.Like(a.Ctx, a.Store, opts.Like, &out); err != nil {
			return nil, err
		}
	}
	_, err := out.Resolve(path)
	out.Format = cmp.Or(out.Format, out.DefaultFormat)
	switch {
	case err != nil || path == "":
		return nil, cmp.Or(err, record.Errorf(record.ErrUsage, "the path to save to is empty"))
	case out.Format == "":
		return nil, record.Errorf(record.ErrUsage, "the name %s implies no format; name one", path)
	case opts.BlockSize < 0 || opts.BatchSize < 0:
		return nil, record.Errorf(record.ErrUsage, "neither BlockSize nor BatchSize can be negative")
	case path == storage.Stdio:
		return output.ToStream(os.Stdout, out)
	default:
		return output.Begin(a.Ctx, a.Store, path, out, a.Files())
	}
}

// SaveAsTextFile writes a line for each element as Spark does in Scala and Java: a Pair is "(key,value)".
// The format "pytext" is PySpark's form, and "text" puts a tab between key and value.
// A value with a comma in it, such as a Join's, would not read back, and so needs Lossy.
func (d Dataset[T]) SaveAsTextFile(ctx context.Context, path string, opts *SaveOptions) error {
	return d.Save(ctx, "scalatext", path, opts)
}

// SaveAsSequenceFile writes SequenceFiles. An element that is no Pair goes under a NullWritable key.
func (d Dataset[T]) SaveAsSequenceFile(ctx context.Context, path string, opts *SaveOptions) error {
	return d.Save(ctx, "sequencefile", path, opts)
}

// SaveAsPickleFile writes what PySpark's pickleFile reads.
func (d Dataset[T]) SaveAsPickleFile(ctx context.Context, path string, opts *SaveOptions) error {
	return d.Save(ctx, "pickle", path, opts)
}
