package codec

import (
	"io"
	"math"

	"github.com/golang/snappy"
	"github.com/pierrec/lz4/v4"
)

// The marks of the framings that other programs save under Hadoop's extensions.
const (
	snappyJavaMagic   = "\x82SNAPPY\x00"
	snappyFramesMagic = "\xff\x06\x00\x00sNaPpY"
	lz4FrameMagic     = "\x04\x22\x4d\x18"
)

// foreignDecoder returns a decoder for such a framing, if head starts one.
func (c *Codec) foreignDecoder(head []byte) decoder {
	switch {
	case c.scheme == Snappy.scheme && hasMagic(head, snappyJavaMagic):
		return &chunkDecoder{framing: snappyJavaFraming{}, format: snappyFormat{}}
	case c.scheme == Snappy.scheme && hasMagic(head, snappyFramesMagic):
		return &libraryDecoder{open: func(r io.Reader) io.Reader { return snappy.NewReader(r) }}
	// The magic is also a possible block length, but no chunk length starts with a frame's version bits.
	case c.scheme == LZ4.scheme && hasMagic(head, lz4FrameMagic) && len(head) > 4 && head[4]>>6 == 1:
		return &libraryDecoder{open: func(r io.Reader) io.Reader { return lz4.NewReader(r) }}
	}
	return nil
}

// snappyJavaFraming reads SnappyOutputStream's layout: the magic and two
// int32 versions, then raw blocks, each after its int32 length.
type snappyJavaFraming struct{}

func (snappyJavaFraming) restart()           {}
func (snappyJavaFraming) check([]byte) error { return nil }

func (snappyJavaFraming) next(in *input, maxChunk int) (chunk, error) {
	const versionsSize = 8
	switch {
	case in.atEnd():
		return chunk{}, io.EOF
	case in.peek(1)[0] != snappyJavaMagic[0]:
		return takeLengthAndChunk(in, math.MaxInt32, maxChunk)
	}
	err := in.takeMagic(snappyJavaMagic, errLength)
	if err == nil {
		_, err = in.take(versionsSize)
	}
	return chunk{}, err
}
