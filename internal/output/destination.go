// Package output writes an engine source in a format: to a stream, to one file,
// or to a directory of parts, with types that hold for the whole output.
package output

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"path"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/show"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// Options say how to write the output. They are plain data.
type Options struct {
	format.WriteOptions
	// DefaultFormat is the format if neither Format nor DST names one.
	DefaultFormat string
	// DefaultCompression is the mode of a SequenceFile if Compression is empty.
	DefaultCompression string
	Overwrite          bool
	// Runs cuts the records, in order, into this many parts. 0 keeps the source's partitions.
	Runs int
	// NewAPINames gives part-r-00000, as Hadoop's mapreduce package does, for part-00000.
	NewAPINames bool
	// Limit, if set, is the most records to write.
	Limit *int64
}

// Destination is an output that is being written. Nothing shows there until Save succeeds.
type Destination struct {
	Options
	Format *format.Format
	// Directory says that the output is part files, not one file or a stream.
	Directory bool

	final  bool // what is written cannot be taken back
	stream io.Writer
	begin  func() (*storage.Output, error)
	stored *storage.Output

	// The rest differs from stored's only where other processes write the other parts.
	files     files
	firstPart int
	skip      int64
}

// files is where parts are made.
type files interface {
	Create(name string) (io.WriteCloser, error)
	Abort()
}

// Resolve settles what a DST implies: it fills in the format, if the name gives
// one, and the codec, and reports whether DST is a directory of parts.
func (o *Options) Resolve(dst string) (directory bool, err error) {
	named, err := codec.Lookup(o.Codec)
	if err != nil {
		return false, record.Errorf(record.ErrUsage, "--codec: %w", err)
	}
	implied, compressed := format.ForDestination(dst)
	if implied == nil {
		return !storage.IsStream(dst), nil
	}
	o.Format = cmp.Or(o.Format, implied.Name)
	chosen, err := format.Named(o.Format)
	switch {
	case err != nil:
		return false, err
	case o.Codec == "" && compressed != nil:
		o.Codec = compressed.Name()
	case chosen.Textual && named.Name() != compressed.Name():
		return false, record.Errorf(record.ErrUsage,
			"--codec %s contradicts the name %s, and readers go by a text file's name; end it in %s%s or drop --codec",
			o.Codec, dst, implied.Extensions[0], named.Extension())
	}
	return false, nil
}

// ToStream returns a destination that writes to w.
func ToStream(w io.Writer, opts Options) (*Destination, error) {
	d, err := resolved(storage.Stdio, opts)
	if err == nil {
		d.stream = w
	}
	return d, err
}

// Begin claims the path dst, so that a refusal comes before any work. Defer Abort.
func Begin(ctx context.Context, store *storage.Store, dst string, opts Options, inputs []storage.File) (*Destination, error) {
	d, err := resolved(dst, opts)
	if err != nil {
		return nil, err
	}
	claim := storage.OutputOptions{Directory: d.Directory, Overwrite: opts.Overwrite, Inputs: oneOfEachDirectory(inputs)}
	d.begin = func() (*storage.Output, error) { return store.Begin(ctx, dst, claim) }
	return d, d.startOver()
}

// oneOfEachDirectory lets one of a directory's own files, which may be very many, stand for all.
func oneOfEachDirectory(files []storage.File) (kept []storage.File) {
	for i, f := range files {
		if i == 0 || !f.Direct || !files[i-1].Direct || path.Dir(f.Path) != path.Dir(files[i-1].Path) {
			kept = append(kept, f)
		}
	}
	return kept
}

func resolved(dst string, opts Options) (*Destination, error) {
	directory, err := opts.Resolve(dst)
	if err != nil {
		return nil, err
	}
	return newDestination(dst, directory, opts)
}

func newDestination(dst string, directory bool, opts Options) (_ *Destination, err error) {
	opts.Jobs = engine.Jobs(opts.Jobs)
	d := &Destination{Options: opts, Directory: directory, final: storage.IsStream(dst)}
	if d.Format, err = format.Named(opts.Format); err != nil {
		return nil, err
	}
	if d.Format.Target == nil {
		return nil, record.Errorf(record.ErrUsage, "the format %s can be read but not written; name another with --to", d.Format.Name)
	}
	if d.Excel && !d.Format.SplitsRows {
		return nil, record.Errorf(record.ErrUsage, "--excel makes only csv and tsv safe for spreadsheets, not %s", d.Format.Name)
	}
	if d.Format == format.Table {
		d.Rows = min(*cmp.Or(d.Limit, new(int64(show.DefaultRows))), math.MaxInt64-1)
		d.Limit = new(d.Rows + 1)
	}
	if d.Format == format.MapFile && !directory {
		return nil, record.Errorf(record.ErrUsage, "a MapFile is a directory, but %s names one file; end it in /, or write --to sequencefile", dst)
	}
	return d, nil
}

// Abort discards whatever has been written, unless Save has succeeded.
func (d *Destination) Abort() {
	if d.files != nil {
		d.files.Abort()
	}
}

// startOver discards anything that has been written, and claims the path.
func (d *Destination) startOver() (err error) {
	d.Abort()
	if d.stored, err = d.begin(); err == nil {
		d.files = d.stored
	}
	return err
}

// partName returns the name of a directory's part, before any extension.
func (o *Options) partName(part int) string {
	if o.NewAPINames {
		return fmt.Sprintf("part-r-%05d", part)
	}
	return fmt.Sprintf("part-%05d", part)
}

func (d *Destination) create(part int, extension string) (io.WriteCloser, error) {
	switch {
	case d.stream != nil:
		return storage.Unclosed{Writer: d.stream}, nil
	case d.Directory:
		return d.files.Create(d.partName(d.firstPart+part) + extension)
	default:
		return d.files.Create("")
	}
}
