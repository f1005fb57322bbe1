package codec

import "github.com/hfmt/hfmt/codec/internal/lzo1x"

func newLZOEncoder() encoder {
	return &hadoopEncoder{chunkSize: lzoChunk, appendBlock: new(lzo1x.Compressor).Append}
}

func newLZODecoder() decoder {
	return &chunkDecoder{framing: new(hadoopFraming), format: lzoFormat{}}
}

type lzoFormat struct{}

func (lzoFormat) plainSize(src []byte) (int, error)   { return lzo1x.Size(src) }
func (lzoFormat) decode(dst, src []byte) (int, error) { return lzo1x.Decode(dst, src) }
