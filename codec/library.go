package codec

import (
	"errors"
	"io"
)

// libraryDecoder reads a stream through a library that does its own framing.
type libraryDecoder struct {
	open   func(io.Reader) io.Reader
	in     *input
	reader io.Reader
}

func (d *libraryDecoder) reset(in *input, _ decodeOptions) { d.in, d.reader = in, nil }
func (d *libraryDecoder) position() int64                  { return d.in.offset() }

func (d *libraryDecoder) Read(p []byte) (int, error) {
	if d.reader == nil {
		d.reader = d.open(d.in)
	}
	n, err := d.reader.Read(p)
	switch {
	case err == nil || err == io.EOF:
	case d.in.ranDry || errors.Is(err, io.EOF): // a wrapped EOF must not pass for a clean end
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
