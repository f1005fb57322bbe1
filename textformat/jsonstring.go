package textformat

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/mutf"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x8080808080808080
)

// plainRun returns how many leading bytes of s a JSON string holds as they are,
// testing eight at a time. With stopAt set to highBits it also stops at non-ASCII.
func plainRun(s []byte, stopAt uint64) int {
	n := 0
	for ; n+8 <= len(s); n += 8 {
		if found := special(binary.LittleEndian.Uint64(s[n:n+8]), stopAt); found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	if len(s) >= 8 {
		return len(s) - 8 + bits.TrailingZeros64(special(binary.LittleEndian.Uint64(s[len(s)-8:]), stopAt))/8
	}
	for n < len(s) && s[n] >= ' ' && s[n] != '"' && s[n] != '\\' && s[n]&byte(stopAt) == 0 {
		n++
	}
	return n
}

// special sets the high bit of the first control character, quote or backslash in
// w, and perhaps of later bytes. Flipping bit 1 puts the quote next to the controls.
func special(w, stopAt uint64) uint64 {
	controlOrQuote := (w ^ eachByte*0x02) - eachByte*0x21
	backslash := (w ^ eachByte*'\\') - eachByte
	return (controlOrQuote|backslash)&^w&highBits | w&stopAt
}

// appendString appends text as a JSON string or, if it is not UTF-8, as base64 in a wrapper.
func appendString(dst, text []byte) []byte {
	out := append(dst, '"')
	for s, stopAt := text, uint64(highBits); ; {
		n := plainRun(s, stopAt)
		out = append(out, s[:n]...)
		switch s = s[n:]; {
		case len(s) == 0:
			return append(out, '"')
		case s[0] < utf8.RuneSelf:
			out, s = appendEscape(out, s[0]), s[1:]
		case utf8.Valid(s):
			stopAt = 0
		default:
			out = base64.StdEncoding.AppendEncode(append(out[:len(dst)], `{"`+textMember+`":"`...), text)
			return append(out, '"', '}')
		}
	}
}

func appendEscape(dst []byte, c byte) []byte {
	const hexDigits, fromBackspace = "0123456789abcdef", "btn fr"
	switch c {
	case '"', '\\':
		return append(dst, '\\', c)
	case '\b', '\t', '\n', '\f', '\r':
		return append(dst, '\\', fromBackspace[c-'\b'])
	default:
		return append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&0xf])
	}
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// appendUnescaped appends the character for the escape that s starts with, and
// returns the escape's length: 0 if it is none. A lone surrogate gets the three
// bytes that Python's "surrogatepass" gives it.
func appendUnescaped(dst, s []byte) ([]byte, int) {
	const unitSize = len(`\u0000`)
	if len(s) > 1 && unescaped[s[1]] != 0 {
		return append(dst, unescaped[s[1]]), 2
	}
	unit := escapedUnit(s)
	if unit < 0 {
		return dst, 0
	}
	if utf16.IsSurrogate(unit) {
		if r := utf16.DecodeRune(unit, escapedUnit(s[unitSize:])); r != utf8.RuneError {
			return utf8.AppendRune(dst, r), 2 * unitSize
		}
	}
	return mutf.AppendUnit(dst, unit), unitSize
}

// escapedUnit returns the UTF-16 unit of the \u escape that s starts with, or -1.
func escapedUnit(s []byte) rune {
	var unit [2]byte
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return -1
	}
	if _, err := hex.Decode(unit[:], s[2:6]); err != nil {
		return -1
	}
	return rune(binary.BigEndian.Uint16(unit[:]))
}
