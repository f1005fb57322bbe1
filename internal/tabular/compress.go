package tabular

import (
	"bytes"
	"io"
	"slices"

	"github.com/golang/snappy"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/rawsnappy"
	"github.com/hfmt/hfmt/record"
)

// Compression is one of a format's codecs. Both functions append to dst.
type Compression struct {
	Name      string // as --codec spells it
	Extension string // as Spark puts it in a part's name
	Compress  func(dst, src []byte) []byte
	// Decompress fails with [record.ErrLimit] rather than add more than limit bytes.
	Decompress func(dst, src []byte, limit int) ([]byte, error)
}

// CompressionOf returns a Compression that stores what a codec makes of a whole block. A nil codec stores it as it is.
func CompressionOf(name, extension string, c *codec.Codec) Compression {
	return Compression{Name: name, Extension: extension, Compress: c.Compress, Decompress: c.Decompress}
}

var errBlock = Corrupt("a compressed block is invalid")

// ExpandSnappy appends what one raw Snappy block holds.
func ExpandSnappy(dst, src []byte, limit int) ([]byte, error) {
	size, ok := rawsnappy.Size(src)
	if !ok {
		return dst, errBlock
	}
	if size > limit {
		return dst, record.ErrLimit
	}
	dst = slices.Grow(dst, size)
	if _, err := snappy.Decode(dst[len(dst):][:size], src); err != nil {
		return dst, errBlock
	}
	return dst[:len(dst)+size], nil
}

// ExpandStream appends what a library's reader makes of src. A large result is
// measured before it is kept, so that refusing it takes little memory.
func ExpandStream(dst, src []byte, limit int, open func(*bytes.Reader) (io.Reader, error)) ([]byte, error) {
	const measureAbove = 8 << 20
	r, err := open(bytes.NewReader(src))
	if err != nil {
		return dst, errBlock
	}
	out, err := record.AppendRead(dst, r, min(limit+1, measureAbove))
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return out, nil
	}
	size := int64(len(out) - len(dst))
	if err == nil {
		var more int64
		more, err = io.Copy(io.Discard, io.LimitReader(r, int64(limit)+1-size))
		size += more
	}
	if size > int64(limit) {
		return dst, record.ErrLimit
	}
	if err == nil {
		r, err = open(bytes.NewReader(src))
	}
	if err != nil {
		return dst, errBlock
	}
	out = slices.Grow(dst, int(size))[:len(dst)+int(size)]
	_, err = io.ReadFull(r, out[len(dst):])
	return out, err
}
