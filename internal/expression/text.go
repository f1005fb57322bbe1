package expression

import (
	"bytes"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

// Places in text count characters, as len does, so that no slice cuts one in half.

// size counts the characters, bytes or elements of v.
func size(v record.Value) int64 {
	if v.Kind() == record.String {
		return int64(utf8.RuneCount(v.Bytes()))
	}
	return int64(v.Len())
}

// slice is v[from:to]. A bound may be nil, count from the end, or lie beyond it.
func slice(e *Evaluator, arguments []record.Value) (record.Value, error) {
	v := arguments[0]
	if !isText(v) && v.Kind() != record.List {
		return e.null, errOperands("[:]", v)
	}
	n := size(v)
	bounds := [2]int64{0, n}
	for i, bound := range arguments[1:] {
		switch {
		case bound.Kind() == record.Null:
		case bound.Kind() != record.Int:
			return e.null, errOperands("[:]", bound)
		case bound.Int() < 0:
			bounds[i] = max(n+bound.Int(), 0)
		default:
			bounds[i] = min(bound.Int(), n)
		}
	}
	return e.part(v, bounds[0], max(bounds[0], bounds[1])), nil
}

// part returns the characters, bytes or elements of v from one place up to another.
func (e *Evaluator) part(v record.Value, from, to int64) record.Value {
	switch v.Kind() {
	case record.String:
		rest := skipCharacters(v.Bytes(), from)
		return e.text(rest[:len(rest)-len(skipCharacters(rest, to-from))])
	case record.Bytes:
		return e.tree.Value(e.tree.AddBytes(record.Bytes, record.Plain, v.Bytes()[from:to]))
	}
	list := e.tree.Begin(record.List, record.Plain)
	for i, item := from, element(v, from); i < to; i, item = i+1, item.Next() {
		e.tree.Add(item)
	}
	return e.tree.Value(e.tree.End(list, int(to-from)))
}

func skipCharacters(text []byte, n int64) []byte {
	for range n {
		_, width := utf8.DecodeRune(text)
		text = text[width:]
	}
	return text
}

// character is text[i], which is absent beyond either end.
func (e *Evaluator) character(text record.Value, i int64) record.Value {
	n := size(text)
	if i < 0 {
		i += n
	}
	if i < 0 || i >= n {
		return record.Value{}
	}
	return e.part(text, i, i+1)
}

// finder returns indexOf or lastIndexOf.
func finder(name string, find func(text, part []byte) int) function {
	return func(e *Evaluator, arguments []record.Value) (record.Value, error) {
		text, part := arguments[0], arguments[1]
		if !isText(text) || !isText(part) {
			return e.null, errOperands(name, text, part)
		}
		at := find(text.Bytes(), part.Bytes())
		if at > 0 && text.Kind() == record.String {
			at = utf8.RuneCount(text.Bytes()[:at])
		}
		return e.integer(int64(at)), nil
	}
}

// words is split with no separator: the runs between white space.
func words(e *Evaluator, arguments []record.Value) (record.Value, error) {
	if arguments[0].Kind() != record.String {
		return e.null, errOperands("split", arguments...)
	}
	text := arguments[0].Bytes()
	list, count := e.tree.Begin(record.List, record.Plain), 0
	for word := range bytes.FieldsSeq(text) {
		e.tree.AddBytes(record.String, record.Plain, word)
		count++
	}
	return e.tree.Value(e.tree.End(list, count)), nil
}
