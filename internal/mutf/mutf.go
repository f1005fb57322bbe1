// Package mutf converts between UTF-8 and Java's modified UTF-8, in which NUL is
// c0 80 and a character above U+FFFF is two surrogates of three bytes each.
// Lengths are the caller's business.
package mutf

import (
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// IsPlain reports whether b reads the same in both encodings, so needs no decoding.
func IsPlain(b []byte) bool { return utf8.Valid(b) }

// Decode appends b as UTF-8. Whatever else b holds, such as a surrogate without
// its partner, is kept as it is, so that Encode restores it.
func Decode(dst, b []byte) []byte {
	for len(b) > 0 {
		if len(b) >= 2 && b[0] == 0xc0 && b[1] == 0x80 {
			dst, b = append(dst, 0), b[2:]
		} else if r := pairAt(b); r != utf8.RuneError {
			dst, b = utf8.AppendRune(dst, r), b[6:]
		} else {
			dst, b = append(dst, b[0]), b[1:]
		}
	}
	return dst
}

func pairAt(b []byte) rune {
	if len(b) < 6 || b[0] != 0xed {
		return utf8.RuneError
	}
	return utf16.DecodeRune(UnitAt(b), UnitAt(b[3:]))
}

// UnitAt returns the UTF-16 unit that three bytes hold, or -1.
func UnitAt(b []byte) rune {
	if len(b) < 3 || b[0]&0xf0 != 0xe0 || b[1]&0xc0 != 0x80 || b[2]&0xc0 != 0x80 {
		return -1
	}
	return rune(b[0]&0x0f)<<12 | rune(b[1]&0x3f)<<6 | rune(b[2]&0x3f)
}

// Encode appends text as DataOutput.writeUTF spells it.
func Encode(dst, text []byte) []byte { return encode(dst, text, "\xc0\x80") }

// EncodePlainNUL is Encode with NUL as one byte, as Hadoop's UTF8 class writes it.
func EncodePlainNUL(dst, text []byte) []byte { return encode(dst, text, "\x00") }

func encode(dst, text []byte, nul string) []byte {
	if !slices.ContainsFunc(text, func(c byte) bool { return c == 0 || c >= 0xf0 }) {
		return append(dst, text...)
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == 0:
			dst = append(dst, nul...)
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			dst = AppendUnit(AppendUnit(dst, high), low)
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}

// AppendUnit appends a UTF-16 unit as UTF-8 would hold it, even a surrogate.
func AppendUnit(dst []byte, unit rune) []byte {
	if !utf16.IsSurrogate(unit) {
		return utf8.AppendRune(dst, unit)
	}
	return append(dst, 0xe0|byte(unit>>12), 0x80|byte(unit>>6)&0x3f, 0x80|byte(unit)&0x3f)
}

// Valid reports whether Java can read what Encode makes of text: it is UTF-8,
// perhaps with lone surrogates.
func Valid(text []byte) bool {
	if utf8.Valid(text) {
		return true
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			if size = 3; !utf16.IsSurrogate(UnitAt(text)) {
				return false
			}
		}
		text = text[size:]
	}
	return true
}
