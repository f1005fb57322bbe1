package python

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

// identifierSize returns the size of the identifier that b starts with.
func identifierSize(b []byte) (n int) {
	for n < len(b) {
		r, size := utf8.DecodeRune(b[n:])
		if r != '_' && !unicode.IsLetter(r) && (n == 0 || !unicode.IsDigit(r) && !unicode.In(r, unicode.Mn, unicode.Mc)) {
			break
		}
		n += size
	}
	return n
}

func isIdentifier(b []byte) bool { return len(b) > 0 && identifierSize(b) == len(b) }

const keywords = " False None True and as assert async await break class continue def del elif else except finally for from " +
	"global if import in is lambda nonlocal not or pass raise return try while with yield "

func isFreeName(b []byte) bool {
	return isIdentifier(b) && (len(b) > len("continue") || !strings.Contains(keywords, " "+string(b)+" "))
}

// CanNameTuple reports whether collections.namedtuple accepts a class's name and a Struct's field names.
func CanNameTuple(name []byte, v record.Value) bool {
	for field := range v.Entries() {
		if !isFreeName(field.Bytes()) || bytes.HasPrefix(field.Bytes(), []byte("_")) {
			return false
		}
	}
	return isFreeName(name)
}
