package codec

import (
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// zstdPiece is the content of one frame. Every zstd reader goes on to the next.
	zstdPiece = 2 << 20
	// zstdMaxWindow is what the zstd program and Hadoop accept by default.
	zstdMaxWindow = 128 << 20
)

type zstdEncoder struct {
	bare
	zstd *zstd.Encoder
}

func newZstdEncoder() encoder {
	// The only errors are for invalid options.
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(zstdPiece), zstd.WithZeroFrames(true))
	return &zstdEncoder{zstd: e}
}

func (e *zstdEncoder) appendPiece(dst, _, plain []byte, _ bool) []byte {
	return e.zstd.EncodeAll(plain, dst)
}

func newZstdDecoder() decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdMaxWindow))
	return &libraryDecoder{open: func(r io.Reader) io.Reader {
		_ = d.Reset(r) // fails only once closed
		return d
	}}
}
