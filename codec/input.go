package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/hfmt/hfmt/record"
)

const inputBufferSize = 64 << 10

// input gives decoders the stored bytes, from memory or from a stream. It keeps
// them in the two types for which the flate library has a fast path.
type input struct {
	memory bytes.Buffer
	stream *bufio.Reader // nil when reading from memory
	source source
	spill  []byte // for a take that is larger than the stream's buffer

	ranDry bool // a decoder asked for more than there is
}

// source counts what a stream has delivered, and remembers how it ended.
type source struct {
	reader io.Reader
	count  int64
	err    error
}

func (s *source) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.reader.Read(p)
		s.count += int64(n)
	}
	return n, s.err
}

func (in *input) fromMemory(src []byte) {
	in.memory, in.stream, in.ranDry = *bytes.NewBuffer(src), nil, false
	in.source = source{count: int64(len(src))}
}

func (in *input) fromStream(r io.Reader, buffer *bufio.Reader) {
	in.source, in.stream, in.ranDry = source{reader: r}, buffer, false
	buffer.Reset(&in.source)
}

// reader returns the input as a library wants it.
func (in *input) reader() io.Reader {
	if in.stream == nil {
		return &in.memory
	}
	return in.stream
}

// Read serves libraries that do not tell a cut from other damage.
func (in *input) Read(p []byte) (int, error) {
	n, err := in.reader().Read(p)
	in.ranDry = err != nil
	return n, err
}

// offset returns how many bytes have been taken.
func (in *input) offset() int64 {
	if in.stream == nil {
		return in.source.count - int64(in.memory.Len())
	}
	return in.source.count - int64(in.stream.Buffered())
}

// peek returns the bytes at hand: at least n, which is small, unless the input ends first.
func (in *input) peek(n int) []byte {
	if in.stream == nil {
		return in.memory.Bytes()
	}
	_, _ = in.stream.Peek(n) // source keeps the error
	b, _ := in.stream.Peek(in.stream.Buffered())
	return b
}

// skip passes over n bytes that peek returned.
func (in *input) skip(n int) {
	if in.stream == nil {
		in.memory.Next(n)
	} else {
		_, _ = in.stream.Discard(n)
	}
}

func (in *input) atEnd() bool { return len(in.peek(1)) == 0 }

// take returns the next n bytes, which are valid until the input is used again.
func (in *input) take(n int) ([]byte, error) {
	if in.stream != nil && n > inputBufferSize {
		var err error
		if in.spill, err = record.AppendRead(in.spill[:0], in.stream, n); err != nil {
			return nil, io.ErrUnexpectedEOF
		}
		return in.spill, nil
	}
	b := in.peek(n)
	if len(b) < n {
		return nil, io.ErrUnexpectedEOF
	}
	in.skip(n)
	return b[:n], nil
}

// takeUint32 returns a big-endian integer.
func (in *input) takeUint32() (uint32, error) {
	b, err := in.take(4)
	if err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint32(b), nil
}

// takeMagic passes over magic, or returns wrong if the input goes on otherwise.
func (in *input) takeMagic(magic string, wrong error) error {
	b := in.peek(len(magic))
	if n := min(len(b), len(magic)); string(b[:n]) != magic[:n] {
		return wrong
	}
	_, err := in.take(len(magic))
	return err
}

// failure returns the stream's own error, if it has had one.
func (in *input) failure() error {
	if in.source.err == io.EOF { //nolint:errorlint // a wrapped one is a broken connection
		return nil
	}
	return in.source.err
}
