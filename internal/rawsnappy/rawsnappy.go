// Package rawsnappy handles single Snappy blocks, which Hadoop, Parquet and Avro each frame in their own way.
package rawsnappy

import (
	"slices"

	"github.com/golang/snappy"
)

// Append appends plain as one block.
func Append(dst, plain []byte) []byte {
	dst = slices.Grow(dst, snappy.MaxEncodedLen(len(plain)))
	return dst[:len(dst)+len(snappy.Encode(dst[len(dst):cap(dst)], plain))]
}

// Size returns how many bytes a block says that it holds, and whether a block of its length can hold so many.
func Size(block []byte) (size int, ok bool) {
	const maxRatio = 22 // a copy of 64 bytes takes 3
	size, err := snappy.DecodedLen(block)
	return size, err == nil && size/maxRatio <= len(block)
}
