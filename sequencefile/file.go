package sequencefile

import (
	"errors"
	"io"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// How far a file is read ahead for its header, and for the run that a split must finish.
const (
	headerStep  = 4 << 10
	overrunStep = 16 << 10
)

// ReaderOptions tune reading. A nil pointer or the zero value suits most files.
type ReaderOptions struct {
	Path   string // names the file in errors
	Limits record.Limits
	// KeyLayout and ValueLayout give the fields of a custom class, as [writable.Lookup] takes them.
	KeyLayout, ValueLayout string
}

// File is a SequenceFile whose header has been read. Many goroutines may use it at once.
type File struct {
	header   Header
	mark     [markSize]byte
	opts     ReaderOptions
	encoding *writable.Encoding
	codec    *codec.Codec
	codecErr error // an unknown codec matters only once there is something to decompress
	// minSize is 1 if no record can be empty, which tells zeroed bytes from records.
	minSize uint64

	at     io.ReaderAt
	size   int64
	closer io.Closer
}

// NewFile reads the header of the SequenceFile in the first size bytes of r.
func NewFile(r io.ReaderAt, size int64, opts *ReaderOptions) (*File, error) {
	s := getScratch()
	defer s.release()
	in := input{file: r, size: size, step: headerStep, buf: s.window[:0]}
	f, err := newFile(&in, opts)
	s.window = in.buf
	return f, err
}

func newFile(in *input, opts *ReaderOptions) (*File, error) {
	f := &File{at: in.file, size: in.size}
	if opts != nil {
		f.opts = *opts
	}
	limits := &f.opts.Limits
	limits.RecordSize, limits.BlockSize = min(limits.RecordSize, maxSize), min(limits.BlockSize, maxSize)
	var err error
	if f.header, err = readHeader(in, *limits); err != nil {
		return nil, record.Locate(f.opts.Path, record.NoOffset, err)
	}
	f.mark = f.header.Mark()
	f.codec, f.codecErr = codec.Lookup(f.header.Codec)
	if f.encoding, err = f.header.classes(&f.opts); err != nil {
		return nil, err
	}
	if !f.allowsEmpty() {
		f.minSize = 1
	}
	return f, nil
}

// Header returns the file's header. Do not change its Metadata.
func (f *File) Header() Header { return f.header }

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return f.size }

// Close closes the file if [OpenFile] opened it.
func (f *File) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

// Split returns a reader of the records that the bytes from start up to end own,
// by Hadoop's rule: the records after a mark belong to the split that has the
// mark's first byte, and the first records to the one that has the byte after the
// header. Splits that tile a file give each record once, and between them report
// any damage. Nothing is read until the reader is used.
func (f *File) Split(start, end int64) *Reader {
	r := &Reader{file: f, end: end, in: input{file: f.at, size: f.size, ahead: end, step: overrunStep}}
	r.startSplit(start)
	return r
}

// decompress appends the content of a codec stream to dst, and calls tooLarge if that is more than limit bytes.
func (f *File) decompress(dst, stored []byte, limit int, tooLarge func() error) ([]byte, error) {
	if f.codecErr != nil {
		return dst, f.codecErr
	}
	dst, err := f.codec.Decompress(dst, stored, limit)
	if err != nil && errors.Is(err, record.ErrLimit) {
		err = tooLarge()
	}
	return dst, err
}
