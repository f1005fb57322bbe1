// Package rawsnappy handles single Snappy blocks, which Hadoop, Parquet and Avro each frame in their own way.
package rawsnappy

import (
	"slices"

	"github.com/golang/snappy"
	"github.com/klauspost/compress/s2"
)

// Append appends plain as one block. The blocks of package s2's encoder are a few
// percent smaller than those of package snappy's, and decode a fifth faster.
func Append(dst, plain []byte) []byte {
	dst = slices.Grow(dst, s2.MaxEncodedLen(len(plain)))
	return dst[:len(dst)+len(s2.EncodeSnappy(dst[len(dst):cap(dst)], plain))]
}

// Size returns how many bytes a block says that it holds, and whether a block of its length can hold so many.
func Size(block []byte) (size int, ok bool) {
	const maxRatio = 22 // a copy of 64 bytes takes 3
	size, err := snappy.DecodedLen(block)
	return size, err == nil && size/maxRatio <= len(block)
}
