package avro

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/rawsnappy"
	"github.com/hfmt/hfmt/internal/tabular"
)

// Compressions returns Avro's codecs. A file's header names one by its Extension, without the dot.
func Compressions() []tabular.Compression {
	return []tabular.Compression{
		tabular.CompressionOf("none", "", nil),
		{Name: "snappy", Extension: ".snappy", Compress: appendSnappy, Decompress: expandSnappy},
		{Name: "deflate", Extension: ".deflate", Compress: appendDeflate, Decompress: expandDeflate},
		tabular.CompressionOf("bzip2", ".bzip2", codec.Bzip2),
		tabular.CompressionOf("zstd", ".zstandard", codec.Zstd),
		{Name: "xz", Extension: ".xz", Decompress: expandXZ},
	}
}

func storedName(c tabular.Compression) string {
	if c.Extension == "" {
		return "null"
	}
	return c.Extension[1:]
}

func appendSnappy(dst, src []byte) []byte {
	return binary.BigEndian.AppendUint32(rawsnappy.Append(dst, src), crc32.ChecksumIEEE(src))
}

func expandSnappy(dst, src []byte, limit int) ([]byte, error) {
	end := max(0, len(src)-crc32.Size)
	out, err := tabular.ExpandSnappy(dst, src[:end], limit)
	if err == nil && crc32.ChecksumIEEE(out[len(dst):]) != binary.BigEndian.Uint32(src[end:]) {
		return dst, tabular.Corrupt("a block's checksum does not match")
	}
	return out, err
}

// appendDeflate takes zlib's header and checksum off the stream between them.
func appendDeflate(dst, src []byte) []byte {
	const header, trailer = 2, 4
	out := codec.Deflate.Compress(dst, src)
	return append(out[:len(dst)], out[len(dst)+header:len(out)-trailer]...)
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func expandDeflate(dst, src []byte, limit int) ([]byte, error) {
	inflater := inflaters.Get().(io.ReadCloser)
	defer inflaters.Put(inflater)
	return tabular.ExpandStream(dst, src, limit, func(r *bytes.Reader) (io.Reader, error) {
		return inflater, inflater.(flate.Resetter).Reset(r, nil)
	})
}
