package codec

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/hfmt/hfmt/record"
	"github.com/klauspost/compress/zstd"
)

const (
	// zstdPiece fits a core's cache. Twice as much saves about 1% of the bytes, for a quarter more time.
	zstdPiece = 1 << 20
	// zstdMaxWindow is what the zstd program and Hadoop accept by default.
	zstdMaxWindow = 128 << 20

	zstdMagic = "\x28\xb5\x2f\xfd"
	// zstdOpenHeader starts a frame of unknown size, with a checksum and a window of zstdPiece.
	zstdOpenHeader  = zstdMagic + "\x04\x50"
	zstdHasChecksum = 0x04
)

// zstdEncoder has the library make a frame of each piece, and splices their
// blocks into one frame: Hadoop misread joined ones before HDFS-14099. That is
// sound because the library's blocks never use offsets left by an earlier block,
// on which its own parallel mode also rests.
type zstdEncoder struct{ zstd *zstd.Encoder }

func newZstdEncoder() encoder {
	// The only errors are for invalid options.
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(zstdPiece),
		zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false))
	return zstdEncoder{e}
}

// appendHeader leaves the header to the first piece, which knows the size if it is the only one.
func (zstdEncoder) appendHeader(dst []byte) []byte { return dst }

func (e zstdEncoder) appendPiece(dst, history, plain []byte, last bool) []byte {
	start, first := len(dst), len(history) == 0
	if first && last {
		dst = e.zstd.EncodeAll(plain, dst)
		dst[start+len(zstdMagic)] |= zstdHasChecksum
		return dst
	}
	if first {
		dst, start = append(dst, zstdOpenHeader...), start+len(zstdOpenHeader)
	}
	dst = e.zstd.EncodeAll(plain, dst)
	var header zstd.Header
	_ = header.Decode(dst[start:])
	dst = append(dst[:start], dst[start+header.HeaderSize:]...)
	if !last {
		unmarkLastZstdBlock(dst[start:])
	}
	return dst
}

// unmarkLastZstdBlock walks the blocks. Each starts with 24 bits: "last", two for the type, and the size.
func unmarkLastZstdBlock(blocks []byte) {
	const repeatedByte = 1
	for blocks[0]&1 == 0 {
		size := int(binary.LittleEndian.Uint32(blocks) << 8 >> 11)
		if blocks[0]>>1&3 == repeatedByte {
			size = 1
		}
		blocks = blocks[3+size:]
	}
	blocks[0] &^= 1
}

func (zstdEncoder) join(s *summary, dst []byte, _ int, plain []byte) []byte {
	if s.size == 0 {
		s.xxhash.Reset()
	}
	s.size += int64(len(plain))
	_, _ = s.xxhash.Write(plain)
	return dst
}

func (zstdEncoder) appendTrailer(dst []byte, s *summary) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(s.xxhash.Sum64()))
}

func newZstdDecoder() decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdMaxWindow))
	return &libraryDecoder{open: func(r io.Reader) io.Reader {
		_ = d.Reset(r) // fails only once closed
		return zstdReader{d}
	}}
}

// zstdReader tells sound streams that need more from corrupt ones.
type zstdReader struct{ zstd *zstd.Decoder }

func (r zstdReader) Read(p []byte) (int, error) {
	n, err := r.zstd.Read(p)
	switch {
	case err == nil:
	case errors.Is(err, zstd.ErrUnknownDictionary):
		err = record.Errorf(record.ErrUnsupported, "the zstd stream needs a dictionary")
	case errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = record.Errorf(record.ErrUnsupported, "the zstd stream is corrupt, or needs a window of over %d MB; if it is sound, unpack it with zstd -d --long=31", zstdMaxWindow>>20)
	}
	return n, err
}
