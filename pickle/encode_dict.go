package pickle

import (
	"math"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

// setItems appends the opcodes that give a dict the entries of a Map or Struct.
func (e *encoder) setItems(v record.Value) {
	if e.hashable {
		e.refuse("a map is used as a key, which no Python dict or set allows; write jsonl")
	}
	if v.Len() == 0 {
		return
	}
	e.op(opMark)
	mixed, first := false, v.First()
	for key, value := range v.Entries() {
		mixed = mixed || key.Kind() != first.Kind() || key.Tag() != first.Tag()
		e.hashable = true
		e.value(key)
		e.hashable = false
		e.value(value)
	}
	e.op(opSetItems)
	if mixed && !e.lossy {
		e.checkKeys(v)
	}
}

// checkKeys refuses keys that differ in type alone, such as 1, 1.0 and true, which are one key to Python.
func (e *encoder) checkKeys(v record.Value) {
	type identity struct {
		text   string
		number float64
		whole  int64
		kind   record.Kind
	}
	seen := map[identity]bool{}
	for key := range v.Entries() {
		id := identity{kind: record.Int}
		switch kind := key.Kind(); {
		case kind == record.Bool || kind == record.Int:
			id.whole = key.Int()
		case kind == record.Float && key.Float() == math.Trunc(key.Float()) && math.Abs(key.Float()) < 1<<63:
			id.whole = int64(key.Float())
		case kind == record.Float:
			id = identity{kind: kind, number: key.Float()}
		case kind == record.String && key.Tag() != record.Python2Str:
			id = identity{kind: kind, text: string(key.Bytes())}
		default:
			continue
		}
		if seen[id] {
			e.refuse("two keys of a map are both %s to Python; write a SequenceFile, or use --lossy to keep the last", python.AppendRepr(nil, key))
		}
		seen[id] = true
	}
}
