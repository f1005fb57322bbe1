package textformat

import (
	"bytes"
	"encoding/base64"

	"github.com/hfmt/hfmt/record"
)

func (p *jsonParser) objectOrWrapper() bool {
	if p.skipSpace() == '"' && p.at+1 < len(p.data) && p.data[p.at+1] == '$' {
		start := p.at
		switch {
		case p.opensWith(start, classMember, '"') && p.isUnescaped():
			p.at = start
			return p.object(record.Struct, record.Object)
		case p.opensWith(start, objectMember, '{'):
			p.at++
			return p.unwrap()
		case p.opensWith(start, textMember, '"') && p.rawText():
			return true
		}
		p.at = start
	}
	return p.object(record.Map, record.JSON)
}

// opensWith moves to the value of the member at start, if it has this name and that value this first byte.
func (p *jsonParser) opensWith(start int, name string, first byte) bool {
	p.at = start + 1
	return p.takeWord(name) && p.take('"') && p.skipSpace() == ':' && p.take(':') && p.skipSpace() == first
}

// isUnescaped reports whether the string at p.at has no escapes, as no class's name has.
func (p *jsonParser) isUnescaped() bool {
	rest := p.data[p.at+1:]
	return bytes.HasPrefix(rest[plainRun(rest, 0):], []byte{'"'})
}

// unwrap adds the object inside {"$object":...}, whose members mean nothing special.
func (p *jsonParser) unwrap() bool {
	outermost := p.depth == 1
	if !p.object(record.Map, record.JSON) {
		return false
	}
	if outermost {
		p.key = record.NoKey
	}
	return p.expect('}', `'}', since "`+objectMember+`" stands alone`)
}

// rawText adds the bytes of {"$text":"<base64>"}, if that is all that the object holds.
func (p *jsonParser) rawText() bool {
	encoded, _, _ := bytes.Cut(p.data[p.at+1:], []byte{'"'})
	p.at += len(encoded) + 2
	buf, start := p.tree.BeginBytes()
	buf, err := base64.StdEncoding.AppendDecode(buf, encoded)
	if err != nil || p.skipSpace() != '}' {
		return false
	}
	p.at++
	p.depth--
	p.tree.EndBytes(record.String, record.Plain, buf, start)
	return true
}

func (p *jsonParser) object(kind record.Kind, tag record.Tag) bool {
	object := p.tree.Begin(kind, tag)
	if p.skipSpace() == '}' {
		return p.leave(object, 0)
	}
	for count := 1; p.member(); count++ {
		if p.skipSpace() == '}' {
			if name, repeated := p.names.pop(count); repeated {
				p.err = record.Errorf(record.ErrCorrupt, "a JSON object has the member %.80q twice", name)
				return false
			}
			return p.leave(object, count)
		}
		if !p.take(',') {
			return p.unexpected(p.at, "',' or '}'")
		}
	}
	return false
}

func (p *jsonParser) member() bool {
	if p.skipSpace() != '"' {
		return p.unexpected(p.at, "a name in double quotes")
	}
	name, ok := p.text(record.JSON)
	if !ok || !p.expect(':', "':'") {
		return false
	}
	p.names.push(name)
	if p.depth == 1 {
		switch string(name) {
		case "key":
			p.key = p.tree.Next()
		case "value":
			p.value = p.tree.Next()
		}
	}
	return p.element()
}
