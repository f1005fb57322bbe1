package shuffle

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/short"
)

// entry is a record in a shuffle. It is stored as its key and its payload, each after its length.
//
// The key is the record's part if it is placed, what it is ordered by, its place
// in the source, and a byte with the length of that place. No key starts with another.
type entry struct{ key, payload, stored []byte }

// oneByteLengths is the bound below which a length is stored as the byte itself.
const oneByteLengths = 0x80

// endOfKeys returns bytes that come after every key.
func endOfKeys() []byte { return []byte{0xff} }

// groupOf returns the start of a key that equal records share.
func groupOf(key []byte) []byte { return key[:len(key)-1-int(key[len(key)-1])] }

// parse reads the entry at the start of data. If data is too short, it returns
// how many bytes to try again with, and otherwise 0.
func (e *entry) parse(data []byte) (wanted int) {
	// Most lengths take one byte, and counted is too large to be inlined.
	if len(data) > oneByteLengths && data[0] < oneByteLengths {
		keyEnd := 1 + int(data[0])
		if size := data[keyEnd]; size < oneByteLengths && keyEnd+int(size) < len(data) {
			end := keyEnd + 1 + int(size)
			e.key, e.payload, e.stored = data[1:keyEnd], data[keyEnd+1:end], data[:end]
			return 0
		}
	}
	keyStart, keyEnd := counted(data, 0)
	start, end := counted(data, keyEnd)
	if end > len(data) {
		return end
	}
	e.key, e.payload, e.stored = data[keyStart:keyEnd], data[start:end], data[:end]
	return 0
}

// counted returns the place of the bytes whose length is at data[at:]. It may lie past the end.
func counted(data []byte, at int) (start, end int) {
	if at < len(data) && data[at] < oneByteLengths {
		return at + 1, at + 1 + int(data[at])
	}
	return countedLong(data, at)
}

func countedLong(data []byte, at int) (start, end int) {
	size, n := binary.Uvarint(data[min(at, len(data)):])
	if n <= 0 || size > math.MaxInt32*2 {
		return 0, max(at, len(data)) + 1
	}
	return at + n, at + n + int(size)
}

// beginCounted leaves room for a length, and returns where the bytes that it counts start.
func beginCounted(dst []byte) (_ []byte, start int) { return append(dst, 0), len(dst) + 1 }

// endCounted fills in the length of dst[start:], moving those bytes up if it needs more room.
func endCounted(dst []byte, start int) []byte {
	if size := len(dst) - start; size < oneByteLengths {
		dst[start-1] = byte(size)
		return dst
	}
	return endCountedLong(dst, start)
}

func endCountedLong(dst []byte, start int) []byte {
	var length [binary.MaxVarintLen64]byte
	return slices.Replace(dst, start-1, start, binary.AppendUvarint(length[:0], uint64(len(dst)-start))...)
}

// lengthSize returns the number of bytes that a length is stored in.
func lengthSize(length uint32) int { return (bits.Len32(length|1) + 6) / 7 }

// appendOrdered appends a number, which is not negative, so that the bytes compare as it does.
func appendOrdered(dst []byte, n int) []byte {
	switch {
	case n < 1<<7:
		return append(dst, byte(n))
	case n < 1<<14:
		return append(dst, 0x80|byte(n>>8), byte(n))
	case n < 1<<21:
		return append(dst, 0xc0|byte(n>>16), byte(n>>8), byte(n))
	default:
		return binary.BigEndian.AppendUint64(append(dst, 0xe0), uint64(n))
	}
}

// skipOrdered returns what follows the number at the start of b.
func skipOrdered(b []byte) []byte { return b[[...]int{1, 2, 3, 9}[bits.LeadingZeros8(^b[0])]:] }

// appendBatchPlace appends the start that the places of a batch's records share.
func appendBatchPlace(dst []byte, at engine.Position) []byte {
	return appendOrdered(appendOrdered(dst, at.Piece), at.Batch)
}

// appendPlace ends a key with the place of record i of a batch.
func appendPlace(key, batchPlace []byte, i int) []byte {
	start := len(key)
	key = appendOrdered(short.Append(key, batchPlace), i)
	return append(key, byte(len(key)-start))
}
