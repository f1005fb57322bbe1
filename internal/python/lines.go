package python

import (
	"bytes"

	"github.com/hfmt/hfmt/record"
)

// Lines is the record.Encoding in which each line is what str printed for an
// element. It evaluates nothing. A line that str prints for nothing but a string is that string.
type Lines struct {
	Limits record.Limits
	// Transcode, if set, appends the escaped bytes of Python 2's str as UTF-8. Many goroutines call it at once.
	Transcode func(dst, src []byte) ([]byte, error)
}

// Decode implements record.Encoding.
func (e Lines) Decode(b *record.Batch) error {
	p := parser{tree: &b.Rows.Tree, depthLeft: e.Limits.MaxDepth(), limits: e.Limits, transcode: e.Transcode}
	for i := range b.Values {
		key, value := p.record(b.Value(i))
		if p.err != nil {
			return b.Fail(i, p.err)
		}
		b.Rows.AddRecord(key, value)
	}
	return nil
}

func (p *parser) record(line []byte) (key, value record.Ref) {
	ref := p.tree.Next()
	if p.whole(line) && p.isStrOf(ref, line) {
		if v := p.tree.Value(ref); v.Tag() == record.Tuple && v.Len() == 2 && v.Note() == nil {
			return ref + 1, p.last
		}
		return record.NoKey, ref
	}
	p.tree.Rewind(ref)
	if first, second, ok := cutPair(line); ok {
		if key = p.tree.Next(); p.half(first) {
			if value = p.tree.Next(); p.half(second) {
				return key, value
			}
		}
		p.tree.Rewind(ref)
	}
	return record.NoKey, p.tree.AddBytes(record.String, record.Plain, line)
}

// whole reads one value that fills text.
func (p *parser) whole(text []byte) bool {
	p.rest, p.inFirst = text, false
	return p.value() && len(bytes.TrimRight(p.rest, " \t")) == 0
}

// isStrOf reports whether str prints line for the value that its repr would be. It may put a Decimal in a Float's place.
func (p *parser) isStrOf(ref record.Ref, line []byte) bool {
	v := p.tree.Value(ref)
	if t := NoteOf(v).Type; t == DenseVector || t == SparseVector || t == LabeledPoint {
		return false // their str is not their repr
	}
	if v.Kind() >= record.List && v.Tag() != record.Object || v.Tag() == record.ByteArray {
		return true
	}
	// A scalar must be spelled just as str has it, or "007" and "1.10" would lose something.
	var room [32]byte
	if v.Kind() != record.String && v.Kind() != record.Bytes && bytes.Equal(appendStr(room[:0], v), line) {
		return true
	}
	isFloat := v.Kind() == record.Float
	p.tree.Rewind(ref)
	return isFloat && AddDecimal(p.tree, line) && bytes.Equal(v.Bytes(), line)
}

// cutPair returns the two halves of a line that has the punctuation of a pair.
func cutPair(line []byte) (first, second []byte, ok bool) {
	if len(line) < 2 || line[0] != '(' || line[len(line)-1] != ')' {
		return nil, nil, false
	}
	inside, depth, comma := line[1:len(line)-1], 0, -1
	for at := 0; at < len(inside) && depth >= 0; at++ {
		switch c := inside[at]; {
		case c == '\'' || c == '"':
			size, _ := quotedSize(inside[at:])
			if at += size - 1; size == 0 {
				return nil, nil, false
			}
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == ',' && depth == 0 && comma >= 0:
			return nil, nil, false
		case c == ',' && depth == 0:
			comma = at
		}
	}
	if comma < 0 || depth != 0 {
		return nil, nil, false
	}
	second, ok = bytes.CutPrefix(inside[comma+1:], []byte(" "))
	return inside[:comma], second, ok
}

// half reads a pair's key or value. One that holds what only a class's own code could read is kept as its text.
func (p *parser) half(text []byte) bool {
	ref := p.tree.Next()
	if p.whole(text) {
		return true
	}
	p.tree.Rewind(ref)
	p.tree.AddBytes(record.String, record.Plain, text)
	p.rest = text
	if name := p.name(); len(p.rest) < 2 || len(name) > 0 && p.rest[0] != '(' {
		return false
	}
	switch string([]byte{p.rest[0], p.rest[len(p.rest)-1]}) {
	case "()", "[]", "{}", "<>", "<)": // the last for <lambda>()
		return true
	default:
		return false
	}
}
