package format

import (
	"io"

	"github.com/hfmt/hfmt/codec"
)

// openStream returns in's bytes, decompressed as its extension says.
func openStream(in *Input, opts *ReadOptions) *codec.Reader {
	return codec.ForPath(in.Path).NewReader(in.Stream(), codec.ReaderOptions{Concurrency: opts.Jobs, Limits: opts.Limits})
}

// fullReader fills each buffer, so that batches are whole where nobody waits for the next line.
type fullReader struct{ io.Reader }

func (r fullReader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var got int
		got, err = r.Reader.Read(p[n:])
		n += got
	}
	return n, err
}

// secondPass reads a stream again, on first use, for a reader that looks ahead.
// Each read must start no earlier than the one before it.
type secondPass struct {
	open   func() io.Reader
	stream io.Reader
	last   []byte // what was read last
	end    int64  // of last
}

func (s *secondPass) ReadAt(p []byte, offset int64) (int, error) {
	if s.stream == nil {
		s.stream = fullReader{s.open()}
	}
	if _, err := io.CopyN(io.Discard, s.stream, max(0, offset-s.end)); err != nil {
		return 0, err
	}
	kept := copy(p, s.last[len(s.last)-int(max(0, s.end-offset)):])
	n, err := s.stream.Read(p[kept:])
	s.last, s.end = append(s.last[:0], p[:kept+n]...), offset+int64(kept+n)
	return kept + n, err
}
