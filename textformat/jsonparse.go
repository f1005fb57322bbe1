package textformat

import (
	"bytes"
	"math"
	"sync"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

// ParseJSON adds the one JSON value in data to tree, undoing [AppendJSON]'s wrappers.
//
// Strings and objects are tagged record.JSON. No digit is lost: a number that
// neither an int64 nor a float64 holds is a Decimal. NaN and Infinity may stand
// bare, as Python writes them. A member that stands twice is an error.
func ParseJSON(tree *record.Tree, data []byte, limits record.Limits) (record.Ref, error) {
	if !utf8.Valid(data) {
		return 0, errNotUTF8()
	}
	p := newJSONParser(tree, limits)
	defer p.release()
	return p.parse(data)
}

// JSON is the [record.Encoding] in which each line is a value for [ParseJSON].
// An object of exactly the members "key" and "value" is a pair.
type JSON struct{ Limits record.Limits }

// Decode implements [record.Encoding].
func (e JSON) Decode(b *record.Batch) error {
	p := newJSONParser(&b.Rows.Tree, e.Limits)
	defer p.release()
	for i := range b.Values {
		line := bytes.TrimPrefix(b.Value(i), []byte(byteOrderMark)) // where files were joined
		if !utf8.Valid(line) {
			return b.Fail(i, errNotUTF8())
		}
		ref, err := p.parse(line)
		if err != nil {
			return b.Fail(i, explainLine(line, err))
		}
		if p.key != record.NoKey && p.value != record.NoKey && b.Rows.Value(ref).Len() == 2 {
			b.Rows.AddRecord(p.key, p.value)
		} else {
			b.Rows.AddRecord(record.NoKey, ref)
		}
	}
	return nil
}

// jsonParser's methods return false at a fault, which is then in err.
type jsonParser struct {
	tree   *record.Tree
	limits record.Limits
	names  memberNames

	data       []byte
	at         int
	depth      int
	key, value record.Ref // those members of the outermost object, or NoKey
	err        error
}

var jsonParsers = sync.Pool{New: func() any { return new(jsonParser) }}

func newJSONParser(tree *record.Tree, limits record.Limits) *jsonParser {
	p := jsonParsers.Get().(*jsonParser)
	p.tree, p.limits = tree, limits
	return p
}

func (p *jsonParser) release() {
	p.names.reset()
	p.tree, p.data, p.err = nil, nil, nil
	jsonParsers.Put(p)
}

func (p *jsonParser) parse(data []byte) (record.Ref, error) {
	p.data, p.at, p.depth, p.key, p.value = data, 0, 0, record.NoKey, record.NoKey
	ref := p.tree.Next()
	if p.element() {
		if p.skipSpace(); p.at == len(data) {
			return ref, nil
		}
		p.unexpected(p.at, "nothing after the value")
	}
	p.tree.Rewind(ref)
	return ref, p.err
}

// peek returns the next byte, or 0 at the end.
func (p *jsonParser) peek() byte {
	if p.at < len(p.data) {
		return p.data[p.at]
	}
	return 0
}

func (p *jsonParser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

// skipSpace returns the next byte that is not white space, and stops at it.
func (p *jsonParser) skipSpace() byte {
	for ; p.at < len(p.data); p.at++ {
		if c := p.data[p.at]; c > ' ' || c != ' ' && c != '\t' && c != '\n' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *jsonParser) expect(c byte, wanted string) bool {
	if p.skipSpace() != c {
		return p.unexpected(p.at, wanted)
	}
	p.at++
	return true
}

func (p *jsonParser) element() bool {
	switch p.skipSpace() {
	case '"':
		_, ok := p.text(record.JSON)
		return ok
	case '{':
		return p.enter() && p.objectOrWrapper()
	case '[':
		return p.enter() && p.array()
	default:
		return p.number()
	}
}

// enter passes an opening bracket.
func (p *jsonParser) enter() bool {
	p.at++
	if p.depth++; p.depth > p.limits.MaxDepth() {
		p.err = p.limits.TooDeep()
		return false
	}
	return true
}

// leave passes a closing bracket.
func (p *jsonParser) leave(container record.Ref, count int) bool {
	p.at++
	p.depth--
	p.tree.End(container, count)
	return true
}

func (p *jsonParser) takeWord(word string) bool {
	rest := p.data[p.at:]
	if len(rest) < len(word) || string(rest[:len(word)]) != word {
		return false
	}
	p.at += len(word)
	return true
}

func (p *jsonParser) word() bool {
	switch {
	case p.takeWord("null"):
		p.tree.AddNull()
	case p.takeWord("true"):
		p.tree.AddBool(true)
	case p.takeWord("false"):
		p.tree.AddBool(false)
	case p.takeWord("NaN"):
		p.tree.AddFloat(record.Plain, math.NaN())
	case p.takeWord("Infinity"):
		p.tree.AddFloat(record.Plain, math.Inf(1))
	case p.takeWord("-Infinity"):
		p.tree.AddFloat(record.Plain, math.Inf(-1))
	default:
		return p.unexpected(p.at, "a value")
	}
	return true
}

// text adds the string whose quote is at p.at, and returns its content.
func (p *jsonParser) text(tag record.Tag) ([]byte, bool) {
	rest := p.data[p.at+1:]
	n := plainRun(rest, 0)
	if n < len(rest) && rest[n] == '"' {
		p.at += n + 2
		p.tree.AddBytes(record.String, tag, rest[:n])
		return rest[:n], true
	}
	buf, start := p.tree.BeginBytes()
	for ; n < len(rest) && rest[n] == '\\'; n = plainRun(rest, 0) {
		var size int
		if buf, size = appendUnescaped(append(buf, rest[:n]...), rest[n:]); size == 0 {
			return nil, p.unexpected(len(p.data)-len(rest)+n+1, "an escape such as \\n or \\u00e9")
		}
		rest = rest[n+size:]
	}
	p.at = len(p.data) - len(rest) + n
	if !p.take('"') {
		return nil, p.unexpected(p.at, "the rest of a string")
	}
	buf = append(buf, rest[:n]...)
	p.tree.EndBytes(record.String, tag, buf, start)
	return buf[start:], true
}

func (p *jsonParser) array() bool {
	list := p.tree.Begin(record.List, record.Plain)
	if p.skipSpace() == ']' {
		return p.leave(list, 0)
	}
	for count := 1; p.element(); count++ {
		if p.skipSpace() == ']' {
			return p.leave(list, count)
		}
		if !p.take(',') {
			return p.unexpected(p.at, "',' or ']'")
		}
	}
	return false
}
