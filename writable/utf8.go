package writable

import "unicode/utf8"

// AppendValidUTF8 appends text as Java decodes it: one U+FFFD replaces each
// longest run of bytes that could still have begun a character.
func AppendValidUTF8(dst, text []byte) []byte {
	if utf8.Valid(text) {
		return append(dst, text...)
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			size = malformedLength(text)
		}
		dst, text = utf8.AppendRune(dst, r), text[size:]
	}
	return dst
}

func malformedLength(text []byte) int {
	if text[0] == 0xed { // Java takes in a whole surrogate before it objects
		n := 1
		for n < min(3, len(text)) && !utf8.RuneStart(text[n]) {
			n++
		}
		return n
	}
	n := 1
	for n < len(text) && !utf8.FullRune(text[:n+1]) {
		n++
	}
	return n
}
