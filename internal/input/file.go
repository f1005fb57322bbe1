package input

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// File is one input file, opened while its pieces are being read.
type File struct {
	storage.File
	// Format and Header are set on a plan's first file. Header is nil if it could not be read.
	Format *format.Format
	Header *format.File

	plan *Plan
	lead *File // stands for the files of the same PATH
	rank rank
	pipe *pipe
	// whole is set once the file is known to be unsplittable.
	whole atomic.Bool
	// largestBatch is the most uncompressed bytes that a batch has needed, if that is more than a piece.
	largestBatch atomic.Int64

	mu     sync.Mutex
	users  int
	opened *opened
}

// rank is how much a file tells about the others beside it.
type rank uint8

const (
	hasNoBytes rank = iota
	hasNoRecords
	hasRecords
)

// opened is a file whose header has been read.
type opened struct {
	format *format.Format
	header *format.File // nil for a file of no bytes
	closer io.Closer    // nil for a pipe
}

// Name returns the path as messages give it.
func (f *File) Name() string {
	if f.Path == "-" {
		return "stdin"
	}
	return f.Path
}

// Describe returns the file's format and header. The header is nil for a file of no bytes.
func (f *File) Describe(ctx context.Context) (*format.Format, *format.File, error) {
	o, err := f.acquire(ctx)
	if err != nil {
		return o.format, nil, err
	}
	f.release()
	return o.format, o.header, nil
}

// inspect sets the file's Format, Header and rank.
func (f *File) inspect(ctx context.Context) error {
	// A larger file is taken to have records: only its header could show otherwise.
	const largestWithoutRecords = 64 << 10
	o, err := f.acquire(ctx)
	f.Format, f.Header, f.rank = o.format, o.header, hasRecords
	if err != nil {
		return err
	}
	defer f.release()
	switch {
	case o.header == nil:
		f.rank = hasNoBytes
	case f.pipe == nil && f.Size <= largestWithoutRecords && !o.format.Textual && isEmpty(o.header, f.Size):
		f.rank = hasNoRecords
	}
	return nil
}

func isEmpty(header *format.File, size int64) bool {
	r, err := header.Read(0, size)
	if err != nil {
		return false
	}
	defer func() { _ = batches.Close(r) }()
	return r.ReadBatch(&record.Batch{}) == io.EOF //nolint:errorlint // a wrapped EOF is a fault
}

// acquire opens the file, or shares it if it is open. Even with an error, the result has a format.
func (f *File) acquire(ctx context.Context) (*opened, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// A pipe is read from its start each time, and under the caller's context.
	if f.opened == nil || f.pipe != nil {
		o := &opened{format: f.formatByName()}
		if err := f.open(ctx, o); err != nil {
			o.close()
			return o, f.locate(err)
		}
		f.opened = o
		f.whole.Store(o.header == nil || !o.header.Splittable)
	}
	f.users++
	return f.opened, nil
}

func (f *File) open(ctx context.Context, o *opened) error {
	in := &format.Input{Path: f.Path, Size: f.Size}
	var err error
	if f.pipe != nil {
		in.Stream = func() io.Reader { return f.pipe.reader(ctx, &f.plan.read) }
		in.Spool = func() (io.ReaderAt, int64, error) { return f.pipe.spool(in.Stream()) }
		in.Head, err = readPipeHead(in.Stream())
	} else {
		stored, openErr := f.plan.store.Open(f.plan.ctx, f.File)
		if openErr != nil {
			return openErr
		}
		o.closer = stored
		err = f.attach(in, stored)
	}
	if err != nil || len(in.Head) == 0 && !o.format.ReadsEmpty {
		return err
	}
	if f.plan.named == nil {
		if o.format, err = f.detect(in); err != nil {
			return err
		}
	}
	opts := &f.plan.opts.ReadOptions
	if o.header, err = o.format.OpenRecords(in, opts); err != nil {
		return err
	}
	return o.format.AddDirectoryColumns(o.header, opts, f.plan.directories, belowRoot(f.File))
}

// attach gives in its bytes. A file that fits in its head is read only once.
func (f *File) attach(in *format.Input, stored io.ReaderAt) error {
	in.At = &headedReader{file: f, stored: stored, in: in}
	in.Stream = func() io.Reader { return io.NewSectionReader(in.At, 0, in.Size) }
	head := make([]byte, min(f.Size, format.HeadSize))
	if n, err := stored.ReadAt(head, 0); n < len(head) {
		return shortRead(int64(n), err)
	}
	in.Head = head
	return nil
}

// headedReader reads a stored file up to its listed size.
type headedReader struct {
	file   *File
	stored io.ReaderAt
	in     *format.Input
}

func (r *headedReader) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset >= r.in.Size {
		return 0, io.EOF
	}
	want := p[:min(int64(len(p)), r.in.Size-offset)]
	if offset+int64(len(want)) <= int64(len(r.in.Head)) {
		n = copy(want, r.in.Head[offset:])
	} else if n, err = r.stored.ReadAt(want, offset); n < len(want) {
		return n, shortRead(offset+int64(n), err)
	}
	if r.file.whole.Load() {
		r.file.plan.read.Add(int64(n))
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// shortRead keeps a file that shrank from passing for one that ended.
func shortRead(offset int64, err error) error {
	if err == io.EOF { //nolint:errorlint // as io.ReaderAt returns it
		err = record.Errorf(record.ErrTruncated, "the file is shorter than when it was listed; run again once nothing is writing it")
	}
	return record.Locate("", offset, err)
}

// release gives up one use. The last few files of several pieces stay open for their next piece.
func (f *File) release() {
	f.mu.Lock()
	f.users--
	f.mu.Unlock()
	p := f.plan
	if f.Size <= min(pieceSize, p.opts.SplitSize) {
		f.closeIfUnused()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if slices.Contains(p.idle, f) {
		return
	}
	if p.idle = append(p.idle, f); len(p.idle) > p.opts.Jobs {
		p.idle[0].closeIfUnused()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

func (f *File) closeIfUnused() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.users == 0 && f.opened != nil {
		f.opened.close()
		f.opened = nil
	}
}

func (o *opened) close() {
	if o.closer != nil {
		_ = o.closer.Close() // it was only read
	}
}

func (f *File) locate(err error) error { return record.Locate(f.Name(), record.NoOffset, err) }
