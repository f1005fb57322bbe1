package codec

import (
	"encoding/binary"
	"errors"
	"io"
)

// The most plain bytes that Hadoop puts in a chunk, so that even incompressible
// data fits a default reader's buffer.
const (
	snappyChunk = usualChunk - (usualChunk/6 + 32)
	lz4Chunk    = usualChunk - (usualChunk/255 + 16)
	lzoChunk    = usualChunk - (usualChunk/16 + 67)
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
	for len(plain) > 0 {
		n := min(len(plain), e.chunkSize)
		dst, plain = appendChunk(dst, plain[:n], e.appendBlock), plain[n:]
	}
	return dst
}

// appendChunk appends the plain length, the stored length and a raw block.
func appendChunk(dst, plain []byte, appendBlock func(dst, plain []byte) []byte) []byte {
	dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(plain))), 0, 0, 0, 0)
	start := len(dst)
	dst = appendBlock(dst, plain)
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

// hadoopFraming reads Hadoop's block framing.
type hadoopFraming struct {
	remaining int // plain bytes that the current block still owes
}

func (f *hadoopFraming) restart() { f.remaining = 0 }

func (f *hadoopFraming) next(in *input, maxChunk int) (chunk, error) {
	if f.remaining == 0 {
		if err := f.startBlock(in); err != nil {
			return chunk{}, err
		}
	}
	length, err := in.takeUint32()
	if err != nil {
		return chunk{}, err
	}
	data, err := takeChunk(in, length, f.remaining, maxChunk)
	return chunk{data: data, atMost: f.remaining}, err
}

// startBlock passes over empty blocks: Hadoop stops at one, and loses what follows.
func (f *hadoopFraming) startBlock(in *input) error {
	for afterEmpty := false; f.remaining == 0; afterEmpty = true {
		// Zeros after an empty block are padding. After any other, they are a cut length.
		if rest := in.peek(4); len(rest) == 0 || afterEmpty && len(rest) < 4 && allZero(rest) {
			return io.EOF
		}
		total, err := in.takeUint32()
		if err != nil {
			return err
		}
		if total >= 1<<31 {
			return errors.New("a block has a negative length")
		}
		f.remaining = int(total)
	}
	return nil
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
