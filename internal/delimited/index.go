package delimited

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// index is bytes.Index for the short fields of a row.
func index(text []byte, separator string) int {
	if len(separator) != 1 {
		return bytes.Index(text, []byte(separator))
	}
	if at := fieldSize(text, separator[0]); at < len(text) {
		return at
	}
	return -1
}

// fieldSize returns how many bytes come before the separator or the end. It tests a
// few words, which may reach into text's spare capacity, before it calls the library.
func fieldSize(text []byte, separator byte) int {
	const eachByte, highBits, word, inline = 0x0101010101010101, 0x8080808080808080, 8, 16
	for at := 0; at < inline && cap(text) >= inline; at += word {
		w := binary.LittleEndian.Uint64(text[at:at+word]) ^ eachByte*uint64(separator)
		if size := bits.TrailingZeros64((w-eachByte)&^w&highBits) / 8; size < word || at+word >= len(text) {
			return min(at+size, len(text))
		}
	}
	if at := bytes.IndexByte(text, separator); at >= 0 {
		return at
	}
	return len(text)
}
