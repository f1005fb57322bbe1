package input

import (
	"context"
	"io"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

const (
	// DefaultSplitSize is the size of an HDFS block, so parts come out as Hadoop's would.
	DefaultSplitSize = 128 << 20
	// pieceSize is how much of a split one core reads at a time. It is small so
	// that little output waits its turn.
	pieceSize = 1 << 20
	// batchesInPiece lengthens the pieces of a file of large records, since starting a piece reads past half of one.
	batchesInPiece = 8

	maxSplits = 4 << 20
	// headerReads is how many headers are fetched at once, which hides a remote store's delay.
	headerReads = 8
)

// Split is the part of a file that becomes one partition.
type Split struct {
	File       int // in Plan.Files
	Start, End int64
}

// Splits cuts each file that is larger than the split size, and whose format allows it.
func (p *Plan) Splits(ctx context.Context) ([]Split, error) {
	size := p.opts.SplitSize
	var headers errgroup.Group
	headers.SetLimit(headerReads)
	unsplit := make([]bool, len(p.Files))
	for i, f := range p.Files {
		if f.Size > size {
			headers.Go(func() error {
				unsplit[i] = !f.canSplit(ctx, size)
				return ctx.Err()
			})
		}
	}
	if err := headers.Wait(); err != nil {
		return nil, err
	}
	var splits []Split
	for i, f := range p.Files {
		start := int64(0)
		// As in Hadoop, the last split may be a tenth larger than the others.
		for ; !unsplit[i] && f.Size-start-size > size/10; start += size {
			if splits = append(splits, Split{i, start, start + size}); len(splits) > maxSplits {
				return nil, record.Errorf(record.ErrUsage, "a --split-size of %d gives more than %d splits; raise it", size, maxSplits)
			}
		}
		splits = append(splits, Split{i, start, f.Size})
	}
	return splits, nil
}

// canSplit reports whether the file may be cut at each multiple of size. One that
// is a single piece by default is tried first, so that a small split size changes
// nothing: a copy of a sync mark inside a record would mislead a split.
func (f *File) canSplit(ctx context.Context, size int64) bool {
	o, err := f.acquire(ctx)
	if err != nil {
		f.whole.Store(true) // reading it will report the fault, in its turn
		return false
	}
	defer f.release()
	if splittable := !f.whole.Load(); !splittable || f.Size > pieceSize || o.format.Textual {
		return splittable
	}
	var b record.Batch
	for start := int64(0); start < f.Size && ctx.Err() == nil; start += size {
		r, err := o.header.Read(start, min(start+size, f.Size))
		if err != nil {
			return false
		}
		for err == nil {
			err = r.ReadBatch(&b)
		}
		if _ = batches.Close(r); err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return false
		}
	}
	return true
}

// Source returns the records of every file, one partition for each split.
func (p *Plan) Source(ctx context.Context) (*engine.Source, error) {
	splits, err := p.Splits(ctx)
	return p.SourceOf(splits), err
}

// SourceOf returns the records of the given splits.
func (p *Plan) SourceOf(splits []Split) *engine.Source {
	src := &engine.Source{Schema: p.Header().Schema, Uniform: len(p.Files) == 1, OnRetain: p.retainPipes}
	for i, split := range splits {
		src.Partitions = append(src.Partitions, func(yield func(engine.Piece) bool) {
			if i == 0 && split.File == 0 {
				p.read.Store(0)
			}
			p.Files[split.File].pieces(split, yield)
		})
	}
	return src
}

func (p *Plan) retainPipes() {
	for _, f := range p.Files {
		if f.pipe != nil {
			f.pipe.retain()
		}
	}
}

// pieces does not wait for the header. If that shows the file to be
// unsplittable, the first piece reads it all, and any others already given out are empty.
func (f *File) pieces(split Split, yield func(engine.Piece) bool) {
	for next := split.Start; ; {
		start, end := next, min(next+max(pieceSize, f.largestBatch.Load()*batchesInPiece), split.End)
		next = end
		open := func(ctx context.Context) (record.Reader, error) { return f.openPiece(ctx, start, end) }
		if !yield(engine.Piece{Open: open, Continues: start > 0}) || end == split.End || f.whole.Load() {
			return
		}
	}
}

func (f *File) openPiece(ctx context.Context, start, end int64) (record.Reader, error) {
	if f.pipe != nil {
		f.pipe.begin()
	}
	o, err := f.acquire(ctx)
	if err != nil {
		return nil, err
	}
	r := &pieceReader{file: f, opened: o}
	switch {
	case o.header == nil:
	case f.pipe != nil:
		r.records, err = o.header.Read(0, math.MaxInt64)
	case o.header.Splittable:
		r.size = end - start
		r.records, err = o.header.Read(start, end)
	case start == 0:
		r.records, err = o.header.Read(0, f.Size)
	}
	if err != nil {
		f.release()
		return nil, f.locate(err)
	}
	return r, nil
}

// pieceReader labels batches and errors with their file.
type pieceReader struct {
	file    *File
	opened  *opened
	records record.Reader // nil: there are none
	size    int64         // counted as progress at the end
}

func (r *pieceReader) ReadBatch(b *record.Batch) error {
	if r.records == nil {
		return io.EOF
	}
	err := r.records.ReadBatch(b)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return r.file.locate(err)
	}
	if size := int64(len(b.Data)); err == nil && b.Verbatim && size > pieceSize {
		r.file.largestBatch.Store(max(size, r.file.largestBatch.Load()))
	}
	b.Path, b.Format, b.Schema = r.file.Name(), r.opened.format.ShownAs(&r.file.plan.opts.ReadOptions).Name, r.opened.header.Schema
	return err
}

func (r *pieceReader) Close() error {
	defer r.file.release()
	r.file.plan.read.Add(r.size)
	return r.file.locate(batches.Close(r.records))
}
