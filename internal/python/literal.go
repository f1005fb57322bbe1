package python

import (
	"bytes"
	"cmp"
	"strconv"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

// parser adds the values that rest spells. A method that reports false leaves the tree to be rewound.
type parser struct {
	tree      *record.Tree
	rest      []byte
	last      record.Ref // the last element of the last sequence to be closed
	depthLeft int
	err       error
	limits    record.Limits
	transcode func(dst, src []byte) ([]byte, error)
	scratch   []byte
	inFirst   bool // inside the first item in braces, which is read twice if they hold a set
}

// peek returns the next byte that is not a space, or 0.
func (p *parser) peek() byte {
	for ; len(p.rest) > 0; p.rest = p.rest[1:] {
		if c := p.rest[0]; c != ' ' && c != '\t' {
			return c
		}
	}
	return 0
}

// take passes over token if it comes next.
func (p *parser) take(token string) bool {
	if p.peek() != token[0] || len(p.rest) < len(token) || string(p.rest[:len(token)]) != token {
		return false
	}
	p.rest = p.rest[len(token):]
	return true
}

func (p *parser) value() (ok bool) {
	switch c := p.peek(); {
	case c == '\'' || c == '"':
		return p.quoted(record.String, record.Plain, false)
	case c-'0' <= 9 || c == '-' || c == '+' || c == '.':
		return p.number()
	case p.take("("):
		return p.tuple()
	case p.take("["):
		return p.sequence(record.Plain, "]")
	case p.take("{"):
		return !p.inFirst && p.braces()
	case p.take("<Row("):
		ref := p.tree.Next()
		return p.sequence(record.Tuple, ")>") && p.note(ref, Note{Type: NamelessRow})
	default:
		return p.named()
	}
}

func (p *parser) note(ref record.Ref, note Note) bool {
	note.Attach(p.tree, ref)
	return true
}

// items calls item for each of the items before end, and closes container around them.
func (p *parser) items(container record.Ref, end string, item func() bool) bool {
	if p.depthLeft == 0 {
		p.err = p.limits.TooDeep()
		return false
	}
	p.depthLeft--
	count, ok, last := 0, true, container
	for ok && !p.take(end) {
		last = p.tree.Next()
		ok = item() && (p.take(",") || p.peek() == end[0])
		count++
	}
	p.depthLeft++
	p.tree.End(container, count)
	p.last = last
	return ok
}

func (p *parser) sequence(tag record.Tag, end string) bool {
	return p.items(p.tree.Begin(record.List, tag), end, p.value)
}

func (p *parser) tuple() bool {
	inside, ref := p.rest, p.tree.Next()
	if !p.sequence(record.Tuple, ")") {
		p.tree.Rewind(ref)
		p.rest = inside
		return p.complex()
	}
	// Without a comma, one element is only in parentheses.
	inside = bytes.TrimRight(inside[:len(inside)-len(p.rest)-1], " \t")
	return p.tree.Value(ref).Len() != 1 || inside[len(inside)-1] == ','
}

// braces reads a dict or a set.
func (p *parser) braces() bool {
	inside, ref := p.rest, p.tree.Next()
	isSet := false
	if p.peek() != '}' {
		p.inFirst = true
		ok := p.value()
		p.inFirst, isSet = false, p.peek() != ':'
		if !ok {
			return false
		}
	}
	p.tree.Rewind(ref)
	if p.rest = inside; isSet {
		return p.sequence(record.Set, "}")
	}
	return p.dict()
}

func (p *parser) dict() bool {
	return p.items(p.tree.Begin(record.Map, record.Plain), "}", func() bool { return p.value() && p.take(":") && p.value() })
}

// quoted reads a string, or bytes. isUnicode says that it has Python 2's u before it.
func (p *parser) quoted(kind record.Kind, tag record.Tag, isUnicode bool) bool {
	size, escaped := quotedSize(p.rest)
	if size == 0 {
		return false
	}
	inside, escapes := p.rest[1:size-1], textEscapes
	switch p.rest = p.rest[size:]; {
	case !escaped:
		p.tree.AddBytes(kind, tag, inside)
		return true
	case kind == record.Bytes:
		escapes = ByteEscapes
	case !isUnicode && escapesBytes(inside):
		return p.byteString(inside)
	}
	buf, start := p.tree.BeginBytes()
	buf, ok := AppendUnescaped(buf, inside, escapes)
	p.tree.EndBytes(kind, tag, buf, start)
	return ok
}

// quotedSize returns the size of the literal that text starts with, or 0 if it is not closed.
func quotedSize(text []byte) (size int, escaped bool) {
	for end := 1; end < len(text); end++ {
		switch text[end] {
		case text[0]:
			return end + 1, escaped
		case '\\':
			end, escaped = end+1, true
		}
	}
	return 0, false
}

// byteString adds Python 2's str: as text if it is that, and otherwise as its bytes.
func (p *parser) byteString(inside []byte) (ok bool) {
	p.scratch, ok = AppendUnescaped(p.scratch[:0], inside, byteStringEscapes)
	buf, start := p.tree.BeginBytes()
	tag := record.Plain
	if p.transcode != nil {
		text, err := p.transcode(buf, p.scratch)
		if p.err = cmp.Or(p.err, err); err == nil {
			buf = text
		}
	} else if buf = append(buf, p.scratch...); !utf8.Valid(p.scratch) {
		tag = record.Python2Str
	}
	p.tree.EndBytes(record.String, tag, buf, start)
	return ok
}

// IsInteger reports whether b is an integer as Python prints one.
func IsInteger(b []byte) bool {
	b = bytes.TrimPrefix(b, []byte("-"))
	for _, c := range b {
		if c-'0' > 9 {
			return false
		}
	}
	return len(b) == 1 || len(b) > 1 && b[0] != '0'
}

// numeral passes over what may be a number.
func (p *parser) numeral() []byte {
	n := 0
	if c := p.peek(); c == '-' || c == '+' {
		n++
	}
	if word := p.rest[n:]; bytes.HasPrefix(word, []byte("inf")) || bytes.HasPrefix(word, []byte("nan")) {
		n += 3
	} else {
		for ; n < len(p.rest); n++ {
			c := p.rest[n]
			if c-'0' > 9 && c != '.' && (n == 0 || c|0x20 != 'e' && (c != '-' && c != '+' || p.rest[n-1]|0x20 != 'e')) {
				break
			}
		}
	}
	text := p.rest[:n]
	p.rest = p.rest[n:]
	return text
}

func parseFloat(text []byte) (float64, bool) {
	if string(text) == "+nan" {
		text = text[1:]
	}
	f, err := strconv.ParseFloat(string(text), 64)
	return f, err == nil
}

func (p *parser) number() bool {
	text := p.numeral()
	if p.take("j") {
		im, ok := parseFloat(text)
		addComplex(p.tree, record.Plain, 0, im)
		return ok
	}
	if !IsInteger(text) {
		f, ok := parseFloat(text)
		p.tree.AddFloat(record.Plain, f)
		return ok && bytes.ContainsAny(text, ".eEn")
	}
	p.take("L")
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		p.tree.AddInt(record.Plain, n)
	} else {
		p.tree.AddBytes(record.Decimal, record.BigInt, text)
	}
	return true
}

// complex reads the rest of (1+2j).
func (p *parser) complex() bool {
	first, second := p.numeral(), p.numeral()
	if !p.take("j)") || len(second) == 0 || second[0] != '+' && second[0] != '-' {
		return false
	}
	re, hasReal := parseFloat(first)
	im, hasImaginary := parseFloat(second)
	addComplex(p.tree, record.Plain, re, im)
	return hasReal && hasImaginary
}
