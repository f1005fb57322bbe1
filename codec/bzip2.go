package codec

import (
	"encoding/binary"

	"github.com/dsnet/compress/bzip2"
	"github.com/hfmt/hfmt/codec/internal/bzblock"
)

const (
	// bzip2Piece always fits one block of 900,000 bytes, though bzip2's first step can add a quarter.
	bzip2Piece = 719_000

	bzip2Header = "BZh9"
)

// bzip2Encoder has the library make a stream of each piece, and splices their
// blocks into one stream, since Hadoop 2 does not read joined ones.
type bzip2Encoder struct {
	bzip2 *bzip2.Writer
	out   appender
}

func newBzip2Encoder() encoder { return new(bzip2Encoder) }

func (*bzip2Encoder) appendHeader(dst []byte) []byte { return append(dst, bzip2Header...) }

func (e *bzip2Encoder) appendPiece(dst, _, plain []byte, _ bool) []byte {
	if len(plain) == 0 {
		return dst
	}
	// The library fails only on an invalid level or when its destination does.
	if e.bzip2 == nil {
		e.bzip2, _ = bzip2.NewWriter(&e.out, &bzip2.WriterConfig{Level: bzip2.BestCompression})
	}
	e.out.buf = dst
	_ = e.bzip2.Reset(&e.out)
	_, _ = e.bzip2.Write(plain)
	_ = e.bzip2.Close()
	return e.out.take()
}

// join replaces a stream of one block by that block's bits, shifted to follow those before.
func (*bzip2Encoder) join(s *summary, dst []byte, start int, plain []byte) []byte {
	if len(plain) == 0 {
		return dst
	}
	body := dst[start+len(bzip2Header):]
	s.checksum = addBzip2Checksum(s.checksum, binary.BigEndian.Uint32(body[bzblock.MarkBits/8:]))
	size := bzip2BlockBits(body)
	dst = dst[:start]
	for _, b := range body[:size/8] {
		dst = s.appendBits(dst, uint64(b), 8)
	}
	return s.appendBits(dst, uint64(body[size/8]>>(8-size%8)), uint(size%8))
}

// bzip2BlockBits returns the bits before the end mark, which a checksum and 0 to 7 bits of padding follow.
func bzip2BlockBits(body []byte) int {
	tail := binary.BigEndian.Uint64(body[len(body)-12:])
	padding := 0
	for padding < 7 && tail>>padding&(1<<bzblock.MarkBits-1) != bzblock.EndMark {
		padding++
	}
	return 8*len(body) - padding - 32 - bzblock.MarkBits
}

func (*bzip2Encoder) appendTrailer(dst []byte, s *summary) []byte {
	dst = s.appendBits(dst, bzblock.EndMark, bzblock.MarkBits)
	return s.appendBits(s.appendBits(dst, uint64(s.checksum), 32), 0, 7)
}

func (s *summary) appendBits(dst []byte, value uint64, count uint) []byte {
	s.bits, s.bitCount = s.bits<<count|value, s.bitCount+count
	for s.bitCount >= 8 {
		s.bitCount -= 8
		dst = append(dst, byte(s.bits>>s.bitCount))
	}
	return dst
}

func addBzip2Checksum(stream, block uint32) uint32 { return (stream<<1 | stream>>31) ^ block }
