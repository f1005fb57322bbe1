package writable

import "math/bits"

// A vint from smallestInline up is its one byte. A lower first byte gives the
// sign and the number of bytes that follow.
const (
	smallestInline = -112
	negativeLead   = -120
)

// AppendVInt appends n in Hadoop's variable-length encoding, which vint and vlong share.
func AppendVInt(dst []byte, n int64) []byte {
	if n >= smallestInline && n <= 127 {
		return append(dst, byte(n))
	}
	return appendLongVInt(dst, n)
}

func appendLongVInt(dst []byte, n int64) []byte {
	lead := smallestInline
	if n < 0 {
		n, lead = ^n, negativeLead
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	dst = append(dst, byte(lead-size))
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(n>>shift))
	}
	return dst
}

// vintSize returns how many bytes a vint has, given its first.
func vintSize(first byte) int {
	switch lead := int(int8(first)); {
	case lead >= smallestInline:
		return 1
	case lead >= negativeLead:
		return 1 + smallestInline - lead
	default:
		return 1 + negativeLead - lead
	}
}

// ReadVInt returns the vint or vlong that starts b, and its size. The size is 0 if b ends first.
func ReadVInt(b []byte) (n int64, size int) {
	if len(b) == 0 {
		return 0, 0
	}
	if n = int64(int8(b[0])); n >= smallestInline {
		return n, 1
	}
	return readLongVInt(b)
}

func readLongVInt(b []byte) (n int64, size int) {
	if size = vintSize(b[0]); size > len(b) {
		return 0, 0
	}
	for _, c := range b[1:size] {
		n = n<<8 | int64(c)
	}
	if int8(b[0]) < negativeLead {
		n = ^n
	}
	return n, size
}
