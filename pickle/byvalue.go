package pickle

import (
	"slices"

	"github.com/hfmt/hfmt/internal/python"
)

// applyByValue follows the calls that rebuild a class or a function from its
// code, far enough to learn its name and, for a namedtuple, its fields.
func (m *machine) applyByValue(helper known, args []item) (v item, ok bool, err error) {
	switch n := len(args); {
	case helper == knownSkeletonClass && n >= 4 && args[1].isText():
		if v, err = m.newReference(m.moduleName(m.attribute(args[3], "__module__")), m.bytes(args[1]), true); err == nil {
			m.inherit(m.reference(v), args[2])
		}
	case helper == knownSkeletonEnum && n >= 5 && args[1].isText():
		v, err = m.newReference(m.moduleName(args[4]), m.bytes(args[1]), true)
	case helper == knownMakeFunction:
		v, err = m.newReference([]byte("__main__"), []byte("<function>"), true)
	case helper == knownSetState && n == 2 && m.reference(args[0]) != nil:
		v, err = args[0], m.describe(m.reference(args[0]), m.children(args[1]))
	case helper == knownNamedTupleClass && n == 2 && args[0].isText():
		if v, err = m.newReference([]byte("collections"), m.bytes(args[0]), true); err == nil {
			m.reference(v).fields = args[1]
		}
	default:
		return item{}, false, nil
	}
	return v, true, err
}

func (m *machine) moduleName(v item) []byte {
	if v.isText() {
		return m.bytes(v)
	}
	return []byte("__main__")
}

// search returns a container's children, or none once the same ones must have been searched many times over.
func (m *machine) search(v item) []item {
	const mostSearches = 8
	children := m.children(v)
	if m.searched += len(children); m.searched > mostSearches*len(m.data) {
		return nil
	}
	return children
}

func (m *machine) attribute(dict item, name string) item {
	if m.search(dict) == nil {
		return item{}
	}
	return m.lookup(dict, name)
}

// inherit gives a class the fields of a namedtuple among its bases.
func (m *machine) inherit(class *object, bases item) {
	for _, v := range m.search(bases) {
		if base := m.reference(v); base != nil && base.fields.kind != kindNone {
			class.fields, class.methods = base.fields, true
		}
	}
}

// describe takes what is of use from a class's or a function's attributes and slots.
func (m *machine) describe(ref *object, state []item) (err error) {
	if !ref.byValue || len(state) != 2 {
		return nil
	}
	attributes, slots := state[0], state[1]
	if name := m.attribute(slots, "__qualname__"); name.isText() {
		ref.name, err = m.addName(m.moduleName(m.attribute(slots, "__module__")), m.bytes(name))
		return err
	}
	if module := m.attribute(attributes, "__module__"); module.isText() {
		_, name := python.Note{Detail: m.global(ref)}.Global()
		ref.name, err = m.addName(m.bytes(module), name)
	}
	if fields := m.attribute(attributes, "_fields"); fields.kind == kindTuple {
		ref.fields = fields
		ref.methods = ref.methods || m.publicAttributes(attributes) > int(fields.size)
	}
	return err
}

func (m *machine) publicAttributes(dict item) (count int) {
	for entry := range slices.Chunk(m.search(dict), 2) {
		if key := entry[0]; key.isText() && key.size > 0 && m.bytes(key)[0] != '_' {
			count++
		}
	}
	return count
}
