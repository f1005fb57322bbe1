// Package charset turns text in a named character set into UTF-8 and back,
// through golang.org/x/text. Unlike that library, it replaces nothing unless asked to.
package charset

import (
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/hfmt/hfmt/record"
)

// Charset is a character set. Many goroutines may use one.
type Charset struct {
	name        string
	read, write encoding.Encoding
	marked      bool // a file starts with a byte order mark
	lossy       bool
}

// Named returns the character set with an IANA name or a common alias, or nil for
// an empty name. If lossy, what cannot be read becomes U+FFFD, and what cannot be written '?'.
func Named(name string, lossy bool) (*Charset, error) {
	if name == "" {
		return nil, nil
	}
	c := &Charset{name: name, lossy: lossy}
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "utf16":
		c.read, c.marked = unicode.UTF16(unicode.BigEndian, unicode.UseBOM), true
		c.write = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "utf32":
		c.read, c.marked = utf32.UTF32(utf32.BigEndian, utf32.UseBOM), true
		c.write = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case "utf32be":
		c.read = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case "utf32le":
		c.read = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case "latin1":
		c.read = charmap.ISO8859_1
	case "ascii":
		c.read = lookUp("US-ASCII")
	default:
		c.read = lookUp(name)
	}
	if c.read == nil || c.read == encoding.Replacement {
		return nil, record.Errorf(record.ErrUsage, "unknown encoding %q; use a name such as UTF-8, UTF-16, GBK, Shift_JIS or windows-1252", name)
	}
	if c.write == nil {
		c.write = c.read
	}
	return c, nil
}

// lookUp prefers IANA's names, which are Java's: on the web, ISO-8859-1 means windows-1252.
func lookUp(name string) encoding.Encoding {
	if found, _ := ianaindex.IANA.Encoding(name); found != nil {
		return found
	}
	found, _ := htmlindex.Get(name)
	return found
}

// Splittable reports whether lines can be cut at the delimiter's own bytes, and
// then decoded apart. An empty delimiter stands for CR and LF.
func (c *Charset) Splittable(delimiter string) bool {
	// In the multi-byte sets, bytes from '0' on are also the later bytes of other characters.
	if strings.ContainsFunc(delimiter, func(r rune) bool { return r >= '0' }) {
		return c.read == unicode.UTF8
	}
	if c.read == japanese.ISO2022JP || c.read == simplifiedchinese.HZGB2312 {
		return false
	}
	terminators := "\r\n" + delimiter
	encoded, err := c.write.NewEncoder().String(terminators)
	return err == nil && encoded == terminators
}

// Marked reports whether a file in this character set starts with U+FEFF.
func (c *Charset) Marked() bool { return c.marked }

// NewReader returns r's text as UTF-8. With a nil Charset, it is that already.
func (c *Charset) NewReader(r io.Reader) io.Reader {
	if c == nil {
		return r
	}
	return transform.NewReader(r, c.NewDecoder().transformer)
}

// Decoder turns pieces of text into UTF-8. One goroutine uses it at a time.
type Decoder struct{ transformer transform.Transformer }

// NewDecoder returns a Decoder.
func (c *Charset) NewDecoder() Decoder {
	if c.lossy {
		return Decoder{c.read.NewDecoder()}
	}
	return Decoder{newStrictDecoder(c)}
}

// Append appends the whole of text as UTF-8.
func (d Decoder) Append(dst, text []byte) ([]byte, error) {
	dst, _, err := transform.Append(d.transformer, dst, text)
	return dst, err
}

// AppendEncoded appends UTF-8 text in the character set, with no byte order mark.
func (c *Charset) AppendEncoded(dst, text []byte) ([]byte, error) {
	if !c.lossy && !utf8.Valid(text) {
		return dst, record.Errorf(record.ErrLossy, "text that is not UTF-8 cannot be written as %s; name the input's character set with --encoding, or use --lossy", c.name)
	}
	encoder := c.write.NewEncoder()
	for {
		out, done, err := transform.Append(encoder, dst, text)
		if err == nil {
			return out, nil
		}
		r, size := utf8.DecodeRune(text[done:])
		if !c.lossy || size == 0 {
			return dst, record.Errorf(record.ErrLossy, "%s has no character %q (%U); choose another encoding, or use --lossy to write '?'", c.name, r, r)
		}
		dst, _, _ = transform.Append(encoder, out, []byte{'?'})
		text = text[done+size:]
	}
}
