package codec

import (
	"slices"

	"github.com/pierrec/lz4/v4"
)

func newLZ4Encoder() encoder {
	var compressor lz4.Compressor
	return &hadoopEncoder{chunkSize: lz4Chunk, appendBlock: func(dst, plain []byte) []byte {
		// With this much room, the library neither fails nor declines.
		dst = slices.Grow(dst, lz4.CompressBlockBound(len(plain)))
		n, _ := compressor.CompressBlock(plain, dst[len(dst):cap(dst)])
		return dst[:len(dst)+n]
	}}
}

func newLZ4Decoder() decoder {
	return &chunkDecoder{framing: new(hadoopFraming), format: lz4Format{}}
}

type lz4Format struct{}

func (lz4Format) decode(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }

// plainSize adds up a block's sequences: a token, literals, and in all but the last a match.
func (lz4Format) plainSize(src []byte) (int, error) {
	const minMatch, offsetSize = 4, 2
	size, i := 0, 0
	length := func(nibble byte) int {
		n := int(nibble)
		for more := nibble == 15; more && i < len(src); i++ {
			n += int(src[i])
			more = src[i] == 255
		}
		return n
	}
	for i < len(src) {
		token := src[i]
		i++
		literals := length(token >> 4)
		size, i = size+literals, i+literals
		if i == len(src) {
			return size, nil
		}
		i += offsetSize
		size += length(token&15) + minMatch
	}
	return 0, errBlock
}
