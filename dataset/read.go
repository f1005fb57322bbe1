package dataset

import (
	"context"
	"strings"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/record"
)

// ReadOptions say how to read files. Each field is the hfmt flag of the same name. Nil stands for the zero value.
type ReadOptions struct {
	KeyLayout, ValueLayout string // the fields of a custom Writable, such as "id:vlong,name:text"
	Raw                    bool   // take every Writable as its stored bytes
	ValueAs                string // "text" or "json": what values of text or bytes hold

	Encoding  string // of text; empty: UTF-8
	Lossy     bool   // read bytes that Encoding cannot decode as U+FFFD
	Delimiter string // between records; empty: LF, CRLF or CR
	Separator string // between fields; empty: the format's own
	Offsets   bool   // key each line by its byte offset
	SkipLines int    // at the start of each file of lines

	// Columns splits rows, as in "name:string,age:int". If it is empty, a struct
	// gives the columns of "text", and of "csv" and "tsv" under NoHeader.
	Columns         string
	Header          bool   // skip a header row under Columns
	NoHeader        bool   // csv and tsv have no header row
	Null            string // stands for null in a row; empty: the format's own
	Escape          string // protects a quote in csv, or a separator in a Hive row
	EmptyRows       string // "keep" as nulls or "skip" a csv row of nothing but separators; empty: keep, but refuse if lines end in CRLF
	ItemSeparator   string // between the items of a Hive column
	MapKeySeparator string // between a key and its value there

	SplitSize int64 // the bytes of a large file for each partition; 0: 128 MiB
	IgnoreCRC bool  // do not check local files against their .crc sidecars
	Limits    record.Limits
}

func (o *ReadOptions) input(formatName, path string) *lazy.Input {
	return &lazy.Input{Path: path, IgnoreChecksums: o.IgnoreCRC, Options: input.Options{SplitSize: o.SplitSize, ReadOptions: format.ReadOptions{
		Format: formatName, KeyLayout: o.KeyLayout, ValueLayout: o.ValueLayout, Raw: o.Raw, ValueAs: o.ValueAs,
		Encoding: o.Encoding, Lossy: o.Lossy, Delimiter: o.Delimiter, Separator: o.Separator, Offsets: o.Offsets, SkipLines: o.SkipLines,
		Columns: o.Columns, Header: o.Header, NoHeader: o.NoHeader, Null: o.Null, Escape: o.Escape, EmptyRows: o.EmptyRows,
		ItemSeparator: o.ItemSeparator, MapKeySeparator: o.MapKeySeparator, Limits: o.Limits,
	}}}
}

// needsColumns reports whether the format's rows have no names unless the options give them.
func (o *ReadOptions) needsColumns(formatName string) bool {
	return o.Columns == "" && o.ValueAs == "" && !o.Offsets && (o.NoHeader || strings.EqualFold(formatName, format.Text.Name))
}

// Read returns the records at path as elements of type T, with a partition for
// each file or, of a large one, each split. format is a name that hfmt's --from
// takes, such as "jsonl" or "parquet", or empty to detect it. path is a file, a
// directory, a glob, a comma list, "-" for stdin, or a file, hdfs, s3 or s3a URL.
func Read[T any](format, path string, opts *ReadOptions) Dataset[T] {
	o := orZero(opts)
	c, err := newCodec[T]()
	switch {
	case err != nil:
		return failed[T](err)
	case o.SplitSize < 0 || o.SkipLines < 0:
		return failed[T](record.Errorf(record.ErrUsage, "neither SplitSize nor SkipLines can be negative"))
	case o.Header && o.NoHeader:
		return failed[T](record.Errorf(record.ErrUsage, "Header and NoHeader contradict each other"))
	case o.needsColumns(format) && c.schema.Key == nil && c.schema.Value.Kind == record.Struct:
		o.Columns = strings.TrimSuffix(strings.TrimPrefix(c.schema.Value.String(), "struct<"), ">")
	}
	files := Dataset[T](lazy.Of[T](o.input(format, path).Node()))
	return derive[T](files.open, files.node())
}

// TextFile returns the lines of text files, which may be compressed.
func TextFile(path string, opts *ReadOptions) Dataset[string] {
	return Read[string]("text", path, opts)
}

// SequenceFile returns the records of SequenceFiles or MapFiles.
func SequenceFile[K, V any](path string, opts *ReadOptions) Dataset[Pair[K, V]] {
	return Read[Pair[K, V]]("sequencefile", path, opts)
}

// PickleFile returns the values that PySpark's saveAsPickleFile wrote. Nothing in them is run.
func PickleFile[T any](path string, opts *ReadOptions) Dataset[T] {
	return Read[T]("pickle", path, opts)
}

// ObjectFile returns the objects that Spark's saveAsObjectFile wrote. Nothing in them is run.
func ObjectFile[T any](path string, opts *ReadOptions) Dataset[T] {
	return Read[T]("objectfile", path, opts)
}

// WholeTextFiles returns each file's URL and text.
func WholeTextFiles(path string, opts *ReadOptions) Dataset[Pair[string, string]] {
	return Read[Pair[string, string]]("wholetext", path, opts)
}

// BinaryFiles returns each file's URL and bytes.
func BinaryFiles(path string, opts *ReadOptions) Dataset[Pair[string, []byte]] {
	return Read[Pair[string, []byte]]("binary", path, opts)
}

// Parallelize returns values in the given number of partitions, cut where Spark's JVM cuts
// them; 0 means one. The values are not copied, so they must not change while the Dataset is in use.
func Parallelize[T any](values []T, partitions int) Dataset[T] {
	if err := checkPartitions(partitions, 0); err != nil {
		return failed[T](err)
	}
	// Pieces are small enough for even a few slow elements to use every core.
	const pieces, mostInPiece = 256, 4096
	size, parts := min(len(values)/pieces+1, mostInPiece), max(partitions, 1)
	return derive[T](func(*lazy.Action) (lazy.Flow, error) {
		src := new(engine.Source)
		for i := range parts {
			src.Partitions = append(src.Partitions, slicePartition(share(values, i, parts), size))
		}
		return lazy.Flow{Source: src}, nil
	})
}

// share returns the i-th of n even runs of all.
func share[T any](all []T, i, n int) []T {
	cut := func(i int) int64 { return int64(i) * int64(len(all)) / int64(n) }
	return all[cut(i):cut(i+1)]
}

func slicePartition[T any](values []T, pieceSize int) engine.Partition {
	return func(yield func(engine.Piece) bool) {
		for start := 0; start < len(values); start += pieceSize {
			push := func(ctx context.Context, emit func(T) error) error {
				return emitAll(ctx, values[start:min(start+pieceSize, len(values))], emit)
			}
			if !yield(pieceOf(start > 0, push)) {
				return
			}
		}
	}
}

func emitAll[T any](ctx context.Context, values []T, emit func(T) error) error {
	for _, v := range values {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := emit(v); err != nil {
			return err
		}
	}
	return nil
}

func checkPartitions(n, least int) error {
	const most = 1_000_000
	if n < least || n > most {
		return record.Errorf(record.ErrUsage, "the number of partitions is %d; want %d to %d", n, least, most)
	}
	return nil
}
