package sequencefile

import (
	"errors"
	"io"
	"slices"

	"github.com/hfmt/hfmt/internal/grow"
	"github.com/hfmt/hfmt/record"
)

const unknownSize = -1

// is matches a sentinel that is not wrapped. Inside another error, it is some source's fault.
func is(err, sentinel error) bool { return err == sentinel } //nolint:errorlint // as said above

// input is a window that moves forward over a file or a stream.
type input struct {
	stream io.Reader
	file   io.ReaderAt
	size   int64 // unknownSize for a stream
	ahead  int64 // up to here a file is read in large steps,
	step   int   // and past it in steps of this size

	buf    []byte
	head   int   // buf[head:] is unread
	offset int64 // of buf[head]
}

func (in *input) unread() []byte { return in.buf[in.head:] }

func (in *input) skip(n int) {
	in.head += n
	in.offset += int64(n)
}

// moveTo puts the window of a file at offset.
func (in *input) moveTo(offset int64) { in.buf, in.head, in.offset = in.buf[:0], 0, offset }

// swap moves the window into the memory of buf, and returns the memory that it leaves.
func (in *input) swap(buf []byte) []byte {
	old := in.buf
	in.buf, in.head = append(buf[:0], in.unread()...), 0
	return old
}

// lacks reports whether the input is known to end within the next n bytes.
func (in *input) lacks(n int) bool { return in.size != unknownSize && int64(n) > in.size-in.offset }

// fill makes at least n bytes unread, or returns io.EOF. It may move them within
// buf. Memory grows only by what the input really has, so n may be a length field.
func (in *input) fill(n int) error {
	if len(in.unread()) >= n {
		return nil
	}
	if in.lacks(n) {
		return io.EOF
	}
	in.swap(in.buf)
	if in.stream != nil {
		return in.readStream(n)
	}
	return in.readFile(n)
}

// more reports whether any byte is left.
func (in *input) more() (bool, error) {
	err := in.fill(1)
	if is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}

func (in *input) readFile(n int) error {
	have := len(in.buf)
	want := max(int64(n-1+in.step), min(in.ahead-in.offset, record.BatchSize))
	want = min(want, in.size-in.offset)
	in.buf = grow.Untouched(in.buf, int(want)-have)
	got, err := in.file.ReadAt(in.buf[have:want], in.offset+int64(have))
	in.buf = in.buf[:have+got]
	switch {
	case len(in.buf) >= n:
		return nil // an error comes again when the bytes after these are needed
	case err == nil || errors.Is(err, io.EOF):
		return record.Errorf(record.ErrTruncated, "the file became shorter than its %d bytes while it was read", in.size)
	default:
		return err
	}
}

// readStream takes what the stream has ready, and waits only for the n bytes.
func (in *input) readStream(n int) (err error) {
	if have := len(in.buf); n < record.BatchSize {
		in.buf = slices.Grow(in.buf, record.BatchSize-have)
		var got int
		got, err = in.stream.Read(in.buf[have:record.BatchSize])
		if in.buf = in.buf[:have+got]; err != nil {
			in.stream = failedStream{err}
		}
	}
	in.buf, err = record.AppendRead(in.buf, in.stream, n-len(in.buf))
	return err
}

// failedStream keeps an error until the bytes that came with it are used.
type failedStream struct{ err error }

func (f failedStream) Read([]byte) (int, error) { return 0, f.err }
