package codec

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/hfmt/hfmt/codec/internal/tinyflate"
	"github.com/klauspost/compress/flate"
)

const (
	deflatePiece  = 512 << 10
	deflateWindow = 32 << 10

	zlibHeader = "\x78\x9c"
	gzipMagic  = "\x1f\x8b\x08"
	gzipHeader = gzipMagic + "\x00\x00\x00\x00\x00\x00\x00"
)

// deflateHistory returns the part of plain that the next piece can refer to.
func deflateHistory(plain []byte) []byte { return plain[max(0, len(plain)-deflateWindow):] }

// deflater makes pieces that end on a byte boundary, so that they join into one deflate stream.
type deflater struct {
	flate *flate.Writer
	out   []byte
}

func (e *deflater) appendPiece(dst, history, plain []byte, last bool) []byte {
	if last && len(plain) <= tinyflate.MaxPlain {
		return tinyflate.Deflate(dst, plain)
	}
	// The library fails only on an invalid level or when its destination does.
	if e.flate == nil {
		e.flate, _ = flate.NewWriter(nil, flate.DefaultCompression)
	}
	e.out = dst
	e.flate.ResetDict(e, deflateHistory(history))
	_, _ = e.flate.Write(plain)
	if last {
		_ = e.flate.Close()
	} else {
		_ = e.flate.Flush()
	}
	dst, e.out = e.out, nil
	return dst
}

// Write takes the library's output.
func (e *deflater) Write(p []byte) (int, error) {
	e.out = append(e.out, p...)
	return len(p), nil
}

type zlibEncoder struct{ deflater }

func newZlibEncoder() encoder { return new(zlibEncoder) }

func (*zlibEncoder) appendHeader(dst []byte) []byte { return append(dst, zlibHeader...) }

func (*zlibEncoder) join(s *summary, dst []byte, _ int, plain []byte) []byte {
	if s.size == 0 {
		s.checksum = adlerStart
	}
	s.size, s.checksum = s.size+int64(len(plain)), updateAdler(s.checksum, plain)
	return dst
}

func (*zlibEncoder) appendTrailer(dst []byte, s *summary) []byte {
	return binary.BigEndian.AppendUint32(dst, s.checksum)
}

type gzipEncoder struct{ deflater }

func newGzipEncoder() encoder { return new(gzipEncoder) }

func (*gzipEncoder) appendHeader(dst []byte) []byte {
	return append(dst, gzipHeader...)
}

func (*gzipEncoder) join(s *summary, dst []byte, _ int, plain []byte) []byte {
	s.size, s.checksum = s.size+int64(len(plain)), crc32.Update(s.checksum, crc32.IEEETable, plain)
	return dst
}

func (*gzipEncoder) appendTrailer(dst []byte, s *summary) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(dst, s.checksum), uint32(s.size))
}
