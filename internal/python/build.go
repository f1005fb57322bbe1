package python

import (
	"math/big"

	"github.com/hfmt/hfmt/record"
)

// The fields of an inert object. A Reference has only the first, and the last three are left out when empty.
const (
	classField   = "$class"
	ArgsField    = "args"
	StateField   = "state"
	KwargsField  = "kwargs"
	ItemsField   = "items"
	EntriesField = "entries"
)

// BeginObject opens an inert object and adds its first field, the dotted name of the note's global.
func BeginObject(t *record.Tree, n Note) record.Ref {
	object := t.Begin(record.Struct, record.Object)
	t.AddString(record.Plain, classField)
	module, name := n.Global()
	buf, start := t.BeginBytes()
	t.EndBytes(record.String, record.Plain, append(append(append(buf, module...), '.'), name...), start)
	return object
}

// addCall adds the inert object global(*args), whose count arguments addArgs adds.
func addCall(t *record.Tree, global string, count int, addArgs func()) {
	note := Note{Type: Call, Detail: []byte(global)}
	object := BeginObject(t, note)
	t.AddString(record.Plain, ArgsField)
	args := t.Begin(record.List, record.Tuple)
	addArgs()
	t.End(args, count)
	t.AddString(record.Plain, StateField)
	t.AddNull()
	note.Attach(t, t.End(object, 3))
}

func addIntegersCall(t *record.Tree, global string, args []int64) {
	addCall(t, global, len(args), func() {
		for _, n := range args {
			t.AddInt(record.Plain, n)
		}
	})
}

// addUUID adds a UUID as Python pickles one.
func addUUID(t *record.Tree, n *big.Int) {
	note := Note{Type: New, Detail: []byte("uuid\nUUID")}
	object := BeginObject(t, note)
	t.AddString(record.Plain, ArgsField)
	t.End(t.Begin(record.List, record.Tuple), 0)
	t.AddString(record.Plain, StateField)
	state := t.Begin(record.Map, record.Plain)
	t.AddString(record.Plain, "int")
	t.AddBigInt(n)
	t.End(state, 1)
	note.Attach(t, t.End(object, 3))
}

const complexClass = "builtins\ncomplex"

// addComplex adds a complex number, which is an inert object.
func addComplex(t *record.Tree, width record.Tag, re, im float64) {
	addCall(t, complexClass, 2, func() {
		t.AddFloat(width, re)
		t.AddFloat(width, im)
	})
}

// AddDecimal adds the Decimal that text spells, unless it is one that JSON cannot, such as a signalling NaN.
func AddDecimal(t *record.Tree, text []byte) bool {
	buf, start := t.BeginBytes()
	buf, ok := record.AppendScientific(buf, text)
	if string(text) == "NaN" || string(text) == "Infinity" || string(text) == "-Infinity" {
		buf, ok = append(buf, text...), true
	}
	if ok {
		t.EndBytes(record.Decimal, record.Plain, buf, start)
	}
	return ok
}
