package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/rawsnappy"
	"github.com/hfmt/hfmt/internal/tabular"
)

// Compressions returns Parquet's codecs, each at the number that stands for it in a file.
func Compressions() []tabular.Compression {
	return []tabular.Compression{
		format.Uncompressed: tabular.CompressionOf("none", "", nil),
		format.Snappy:       {Name: "snappy", Extension: ".snappy", Compress: rawsnappy.Append, Decompress: tabular.ExpandSnappy},
		format.Gzip:         tabular.CompressionOf("gzip", ".gz", codec.Gzip),
		format.LZO:          tabular.CompressionOf("lzo", ".lzo", codec.LZO),
		format.Brotli:       {Name: "brotli", Decompress: expandBrotli},
		format.Lz4:          {Name: "lz4hadoop", Decompress: expandOldLZ4},
		format.Zstd:         tabular.CompressionOf("zstd", ".zstd", codec.Zstd),
		format.Lz4Raw:       {Name: "lz4", Extension: ".lz4raw", Compress: appendLZ4, Decompress: expandLZ4},
	}
}

func expandBrotli(dst, src []byte, size int) ([]byte, error) {
	return tabular.ExpandStream(dst, src, size, func(r *bytes.Reader) (io.Reader, error) { return brotli.NewReader(r), nil })
}

var lz4Compressors = sync.Pool{New: func() any { return new(lz4.Compressor) }}

func appendLZ4(dst, src []byte) []byte {
	compressor := lz4Compressors.Get().(*lz4.Compressor)
	defer lz4Compressors.Put(compressor)
	dst = slices.Grow(dst, lz4.CompressBlockBound(len(src)))
	n, _ := compressor.CompressBlock(src, dst[len(dst):cap(dst)]) // with this much room, it cannot fail
	return dst[:len(dst)+n]
}

func expandLZ4(dst, src []byte, size int) ([]byte, error) {
	const maxRatio = 255
	size = min(size, maxRatio*len(src))
	dst = slices.Grow(dst, size)
	n, err := lz4.UncompressBlock(src, dst[len(dst):][:size])
	if err != nil {
		return dst, tabular.Corrupt("a compressed block is invalid")
	}
	return dst[:len(dst)+n], nil
}

// expandOldLZ4 reads Hadoop's framing, or the bare block that older C++ writers stored under the same number.
func expandOldLZ4(dst, src []byte, size int) ([]byte, error) {
	if len(src) >= lengthSize && int64(binary.BigEndian.Uint32(src)) <= int64(size) {
		if out, err := codec.LZ4.Decompress(dst, src, size); err == nil {
			return out, nil
		}
	}
	return expandLZ4(dst, src, size)
}
