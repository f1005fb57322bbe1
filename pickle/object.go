package pickle

import (
	"bytes"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

// object is a class or a function, or what Python would get by calling one.
type object struct {
	how     python.Type // python.Reference, python.Call and so on
	known   known       // which class or function it is, or which one is called
	byValue bool        // of a reference: it was pickled as code
	methods bool        // of a namedtuple class: it adds to what collections.namedtuple makes
	name    record.Span // of a reference: its global, in graph.names
	fields  item        // of a namedtuple class: the names

	callee, args, kwargs item
	state                item // from BUILD
	items, entries       item // from APPENDS and SETITEMS
}

// maxNameSize bounds a global's name, which each of its objects repeats.
const maxNameSize = 1024

// newObject returns an object to fill in, and its item.
func (g *graph) newObject(how python.Type) (*object, item) {
	index := len(g.objects)
	g.objects = append(g.objects, object{})
	g.objects[index].how = how
	return &g.objects[index], item{kind: kindObject, word: uint64(index)}
}

// reference returns v if it is a class or a function, and otherwise nil.
func (g *graph) reference(v item) *object {
	if v.kind == kindObject && g.objects[v.word].how == python.Reference {
		return &g.objects[v.word]
	}
	return nil
}

// isKnown reports whether v is the given class or function.
func (g *graph) isKnown(v item, k known) bool {
	ref := g.reference(v)
	return ref != nil && ref.known == k
}

func (g *graph) global(ref *object) []byte { return g.names[ref.name.Start:ref.name.End] }

// addName stores a global, under the name that Python 3 has for it.
func (m *machine) addName(module, name []byte) (record.Span, error) {
	if len(module)+len(name) > maxNameSize || bytes.IndexByte(module, '\n') >= 0 || bytes.IndexByte(name, '\n') >= 0 {
		return record.Span{}, corrupt("%.40q in %.40q is not the name of a class or function", name, module)
	}
	if len(m.names) > m.limits.MaxBlockSize()/16+len(m.data) {
		return record.Span{}, m.limits.BlockTooLarge()
	}
	start := len(m.names)
	m.names = appendPython3Name(m.names, module, name)
	return record.Span{Start: uint32(start), End: uint32(len(m.names))}, nil
}

func (m *machine) newReference(module, name []byte, byValue bool) (item, error) {
	span, err := m.addName(module, name)
	o, v := m.newObject(python.Reference)
	if o.name, o.byValue = span, byValue; !byValue {
		o.known = knownGlobal(m.global(o))
	}
	return v, err
}

// textGlobal reads the two lines that name a global.
func (m *machine) textGlobal() (item, error) {
	module, err := m.line()
	if err != nil {
		return item{}, err
	}
	name, err := m.line()
	if err != nil {
		return item{}, err
	}
	return m.newReference(module, name, false)
}

func (m *machine) stepObject(op byte) error {
	var v item
	var err error
	switch from := m.popN(int(stackNeeded[op])); {
	case op == opGlobal:
		v, err = m.textGlobal()
	case op == opStackGlobal && from[0].isText() && from[1].isText():
		v, err = m.newReference(m.bytes(from[0]), m.bytes(from[1]), false)
	case op == opBuild && from[0].kind == kindObject:
		v = from[0]
		err = m.build(&m.objects[v.word], from[1])
	case op == opReduce:
		v, err = m.apply(python.Call, from[0], from[1], item{})
	case op == opNewObj:
		v, err = m.apply(python.New, from[0], from[1], item{})
	case op == opNewObjEx && from[2].kind == kindDict:
		v, err = m.apply(python.New, from[0], from[1], from[2])
	default:
		err = corrupt("opcode 0x%02x finds the wrong kind of value on the stack", op)
	}
	m.push(v)
	return err
}

func (m *machine) build(o *object, state item) error {
	if o.state.kind != kindNone {
		return record.Errorf(record.ErrUnsupported, "the pickle gives one object two states")
	}
	o.state = state
	return nil
}

// pushInstance makes an instance of an old-style class from the items above a mark.
func (m *machine) pushInstance(op byte, items []item) error {
	var class item
	var err error
	if op == opInst {
		class, err = m.textGlobal()
	} else if len(items) > 0 {
		class, items = items[0], items[1:]
	}
	if err == nil {
		class, err = m.apply(python.Instance, class, m.newFrozen(kindTuple, items), item{})
	}
	m.push(class)
	return err
}

// contents returns the list or dict that takes the items added to an object.
func (m *machine) contents(o *object, k kind) (item, kind) {
	target := &o.entries
	if k != kindDict {
		target, k = &o.items, kindList
	}
	if target.kind == kindNone {
		*target = m.newMutable(k)
	}
	return *target, k
}

// apply records a call without making it.
func (m *machine) apply(how python.Type, callee, args, kwargs item) (item, error) {
	ref := m.reference(callee)
	if callee.kind != kindObject || args.kind != kindTuple || ref == nil && how != python.Call {
		return item{}, corrupt("a call needs a class or function and a tuple")
	}
	class := unknown
	if ref == nil {
		how = python.CallFirst
	} else if class = ref.known; how == python.Call && class >= firstHelper {
		if v, ok, err := m.applyHelper(class, m.children(args)); ok {
			return v, err
		}
	}
	o, v := m.newObject(how)
	o.known, o.callee, o.args, o.kwargs = class, callee, args, kwargs
	return v, nil
}

// applyHelper stands in for the functions that only spell bytes, a class or a function.
func (m *machine) applyHelper(helper known, args []item) (v item, ok bool, err error) {
	switch n := len(args); {
	case helper == knownBytes && n == 0:
		return item{kind: kindBytes}, true, nil
	case helper == knownEncode && n == 2:
		v, ok = m.latin1(kindBytes, args[0], args[1])
	case helper == knownByteArray && n == 0:
		return item{kind: kindByteArray}, true, nil
	case helper == knownByteArray && n == 1 && args[0].isBinary():
		v, ok = args[0], true
		v.kind = kindByteArray
	case helper == knownByteArray && n == 2:
		v, ok = m.latin1(kindByteArray, args[0], args[1])
	case helper == knownGetattr && n == 2 && args[1].isText():
		if owner := m.reference(args[0]); owner != nil {
			var room [64]byte
			module, name := python.Note{Detail: m.global(owner)}.Global()
			name = append(append(append(room[:0], name...), '.'), m.bytes(args[1])...)
			v, err = m.newReference(module, name, owner.byValue)
			ok = true
		}
	default:
		return m.applyByValue(helper, args)
	}
	return v, ok, err
}

// latin1 converts a string whose characters are bytes, as protocols 0 to 2 spell them.
func (m *machine) latin1(k kind, text, encoding item) (item, bool) {
	const mostMade = 4 // times the pickle's size; more means that one string is converted again and again
	if text.kind != kindStr || !m.isWord(encoding, "latin1") && !m.isWord(encoding, "latin-1") || len(m.made) > mostMade*len(m.data) {
		return item{}, false
	}
	grown := m.made
	for b := m.bytes(text); len(b) > 0; {
		r, size := utf8.DecodeRune(b)
		if r > 0xff {
			m.made = grown
			return item{}, false
		}
		grown, b = append(grown, byte(r)), b[size:]
	}
	return m.endMade(k, grown), true
}
