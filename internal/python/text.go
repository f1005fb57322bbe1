package python

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// appendRune is utf8.AppendRune, but keeps a lone surrogate as pickles do.
func appendRune(dst []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return append(dst, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
	}
	return utf8.AppendRune(dst, r)
}

// decodeRune is the inverse of appendRune.
func decodeRune(b []byte) (rune, int) {
	if len(b) >= 3 && b[0] == 0xed && b[1]&0xe0 == 0xa0 && b[2]&0xc0 == 0x80 {
		return 0xd000 | rune(b[1]&0x3f)<<6 | rune(b[2]&0x3f), 3
	}
	return utf8.DecodeRune(b)
}

// isPlain marks the bytes that stand for themselves between any quotes.
func isPlain(c byte) bool { return c-' ' < 0x7f-' ' && c != '\\' && c != '\'' }

// appendQuoted appends the repr of a str or, without its prefix, of bytes. A str
// that is not UTF-8 is shown as Python 2 would, with all its bytes escaped.
func appendQuoted(dst, s []byte, isText bool) []byte {
	plain := 0
	for plain < len(s) && isPlain(s[plain]) {
		plain++
	}
	quote := byte('\'')
	if plain < len(s) && bytes.IndexByte(s, '\'') >= 0 && bytes.IndexByte(s, '"') < 0 {
		quote = '"'
	}
	start := len(dst)
	dst = append(append(dst, quote), s[:plain]...)
	for rest := s[plain:]; len(rest) > 0; {
		r, size := rune(rest[0]), 1
		if isText && r >= utf8.RuneSelf {
			if r, size = decodeRune(rest); size == 1 {
				return appendByteString(dst[:start], s)
			}
		}
		switch {
		case r == rune(quote) || r == '\\':
			dst = append(dst, '\\', rest[0])
		case size == 1 && r >= ' ' && r < 0x7f:
			dst = append(dst, rest[0])
		case size > 1 && strconv.IsPrint(r):
			dst = append(dst, rest[:size]...)
		default:
			dst = appendEscape(dst, r)
		}
		rest = rest[size:]
	}
	return append(dst, quote)
}

// appendByteString appends Python 2's repr of a str. Where that is also how
// Python 3 shows other text, as with '\x92', it has octal escapes, which differ.
func appendByteString(dst, s []byte) []byte {
	start := len(dst)
	if dst = appendQuoted(dst, s, false); escapesBytes(dst[start:]) {
		return dst
	}
	for at := start; at < len(dst); at++ {
		if dst[at] != '\\' {
			continue
		}
		if c, _ := readEscape(dst[at:], ByteEscapes); c >= utf8.RuneSelf {
			dst[at+1], dst[at+2], dst[at+3] = '0'+byte(c>>6), '0'+byte(c>>3&7), '0'+byte(c&7)
		}
		at++
	}
	return dst
}

// escapesBytes reports whether a literal has an escape for a byte that Python 3 never prints in a str.
func escapesBytes(literal []byte) bool {
	for at := 0; at < len(literal); at++ {
		if literal[at] != '\\' {
			continue
		}
		if c, _ := readEscape(literal[at:], ByteEscapes); c >= utf8.RuneSelf && (literal[at+1] != 'x' || strconv.IsPrint(c)) {
			return true
		}
		at++
	}
	return false
}

func appendEscape(dst []byte, r rune) []byte {
	letter, digits := byte('U'), 8
	switch i := strings.IndexRune("\t\n\r", r); {
	case i >= 0:
		return append(dst, '\\', "tnr"[i])
	case r <= 0xff:
		letter, digits = 'x', 2
	case r <= 0xffff:
		letter, digits = 'u', 4
	}
	dst = append(dst, '\\', letter)
	for digits--; digits >= 0; digits-- {
		dst = append(dst, "0123456789abcdef"[r>>(4*digits)&0xf])
	}
	return dst
}

// Escapes says how a string was escaped.
type Escapes uint8

// The kinds of escaping.
const (
	ByteEscapes       Escapes = iota // of a bytes literal: \xe9 is one byte
	textEscapes                      // of a str literal: \xe9 and \u00e9 are characters
	byteStringEscapes                // of a str that is not UTF-8: \xe9 is one byte, and \u00e9 a character
	RawUnicodeEscapes                // of protocol 0: Latin-1, and only \u and \U
)

// AppendUnescaped appends what s stands for, and reports whether its escapes are sound.
func AppendUnescaped(dst, s []byte, escapes Escapes) ([]byte, bool) {
	for len(s) > 0 {
		r, size := rune(s[0]), 1
		switch {
		case r == '\\' && escapes == RawUnicodeEscapes && !bytes.HasPrefix(s[1:], []byte("u")) && !bytes.HasPrefix(s[1:], []byte("U")):
			if bytes.HasPrefix(s[1:], []byte(`\`)) {
				dst, size = append(dst, '\\'), 2
			}
		case r == '\\':
			if r, size = readEscape(s, escapes); size == 0 {
				return dst, false
			}
		}
		if escapes == ByteEscapes || escapes == textEscapes && size == 1 || escapes == byteStringEscapes && size <= len(`\xe9`) {
			dst = append(dst, byte(r))
		} else {
			dst = appendRune(dst, r)
		}
		s = s[size:]
	}
	return dst, true
}

// readEscape reads the escape that s starts with. The size of a bad one is 0.
func readEscape(s []byte, escapes Escapes) (r rune, size int) {
	if len(s) < 2 {
		return 0, 0
	}
	digits := 0
	switch i := strings.IndexByte(`\'"abfnrtv`, s[1]); {
	case i >= 0:
		return rune("\\'\"\a\b\f\n\r\t\v"[i]), 2
	case s[1]-'0' < 8:
		for size = 1; size < min(len(s), 4) && s[size]-'0' < 8; size++ {
			r = r*8 + rune(s[size]-'0')
		}
		return r, size
	case s[1] == 'x':
		digits = 2
	case s[1] == 'u' && escapes != ByteEscapes:
		digits = 4
	case s[1] == 'U' && escapes != ByteEscapes:
		digits = 8
	default:
		return '\\', 1
	}
	if size = 2 + digits; size > len(s) {
		return 0, 0
	}
	n, err := strconv.ParseUint(string(s[2:size]), 16, 32)
	if err != nil || n > utf8.MaxRune {
		return 0, 0
	}
	return rune(n), size
}
