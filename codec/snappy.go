package codec

import (
	"github.com/golang/snappy"

	"github.com/hfmt/hfmt/internal/rawsnappy"
)

func newSnappyEncoder() encoder {
	return &hadoopEncoder{chunkSize: snappyChunk, appendBlock: rawsnappy.Append}
}

func newSnappyDecoder() decoder {
	return &chunkDecoder{framing: new(hadoopFraming), format: snappyFormat{}}
}

type snappyFormat struct{}

func (snappyFormat) plainSize(src []byte) (int, error) {
	size, ok := rawsnappy.Size(src)
	if !ok {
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
