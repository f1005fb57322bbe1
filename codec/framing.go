package codec

import (
	"encoding/binary"
	"io"
	"slices"
)

// The most plain bytes that Hadoop puts in a chunk, so that even incompressible
// data fits a default reader's buffer.
const (
	snappyChunk = usualChunk - (usualChunk/6 + 32)
	lz4Chunk    = usualChunk - (usualChunk/255 + 16)
	lzoChunk    = lzoBuffer - (lzoBuffer/16 + 67)

	// lzoBuffer is from Hadoop's core-default.xml, which overrides the codec's own larger default.
	lzoBuffer = 64 << 10
)

// hadoopEncoder writes Hadoop's block framing, one chunk to a block.
type hadoopEncoder struct {
	bare
	chunkSize   int
	appendBlock func(dst, plain []byte) []byte
}

func (e *hadoopEncoder) appendPiece(dst, _, plain []byte, _ bool) []byte {
	if len(plain) == 0 {
		return append(dst, 0, 0, 0, 0)
	}
	return appendChunks(dst, plain, e.chunkSize, e.appendBlock)
}

// appendChunks appends, for each size bytes, their length, the stored length and a raw block.
func appendChunks(dst, plain []byte, size int, appendBlock func(dst, plain []byte) []byte) []byte {
	for part := range slices.Chunk(plain, size) {
		dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(part))), 0, 0, 0, 0)
		start := len(dst)
		dst = appendBlock(dst, part)
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst
}

// hadoopFraming reads Hadoop's block framing.
type hadoopFraming struct {
	remaining  int // plain bytes that the current block still owes
	afterEmpty bool
}

func (f *hadoopFraming) restart() { *f = hadoopFraming{} }

// next goes on after an empty block. Hadoop stops at one, and loses what follows.
func (f *hadoopFraming) next(in *input, maxChunk int) (_ chunk, err error) {
	if f.remaining == 0 {
		// Zeros after an empty block are padding. After any other, they are a cut length.
		if rest := in.peek(4); len(rest) == 0 || f.afterEmpty && len(rest) < 4 && allZero(rest) {
			return chunk{}, io.EOF
		}
		f.remaining, err = takeLength(in)
		if f.afterEmpty = f.remaining == 0; f.afterEmpty {
			return chunk{}, err
		}
	}
	return takeLengthAndChunk(in, f.remaining, maxChunk)
}

func (f *hadoopFraming) check(plain []byte) error {
	f.remaining -= len(plain)
	return nil
}

func allZero(b []byte) bool {
	for _, c := range b {
		if c != 0 {
			return false
		}
	}
	return true
}
