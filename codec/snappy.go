package codec

import (
	"slices"

	"github.com/golang/snappy"
)

func newSnappyEncoder() encoder {
	return &hadoopEncoder{chunkSize: snappyChunk, appendBlock: appendSnappy}
}

func newSnappyDecoder() decoder {
	return &chunkDecoder{framing: new(hadoopFraming), format: snappyFormat{}}
}

func appendSnappy(dst, plain []byte) []byte {
	dst = slices.Grow(dst, snappy.MaxEncodedLen(len(plain)))
	return dst[:len(dst)+len(snappy.Encode(dst[len(dst):cap(dst)], plain))]
}

type snappyFormat struct{}

func (snappyFormat) plainSize(src []byte) (int, error) {
	const maxRatio = 22 // a copy of 64 bytes takes 3
	size, err := snappy.DecodedLen(src)
	if err != nil || size/maxRatio > len(src) {
		return 0, errBlock
	}
	return size, nil
}

func (f snappyFormat) decode(dst, src []byte) (int, error) {
	if size, err := f.plainSize(src); err != nil || size > len(dst) {
		return 0, errBlock
	}
	plain, err := snappy.Decode(dst, src)
	return len(plain), err
}
