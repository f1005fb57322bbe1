package writable

import (
	"slices"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// hiddenName is that of a field that is read but not shown, such as padding.
const hiddenName = "_"

// fields are stored one after another, with nothing to mark them.
type fields struct {
	all   []*field
	shown []string
}

type field struct {
	name  string
	shape shape
	slot  int // of its number, or noSlot if no later field depends on it
}

const noSlot = -1

func (s *fields) add(name string, of shape) *fields {
	s.all = append(s.all, &field{name, of, noSlot})
	if name != hiddenName {
		s.shown = append(s.shown, name)
	}
	return s
}

func (s *fields) valueType() *record.Type {
	var shown []record.Field
	for _, f := range s.all {
		if f.name != hiddenName {
			shown = append(shown, record.Field{Name: f.name, Type: f.shape.valueType()})
		}
	}
	return record.StructOf(record.Plain, shown)
}

func (s *fields) read(d *decoder) {
	ref := d.begin(record.Struct, record.Plain)
	for i := 0; i < len(s.all) && d.err == nil; i++ {
		f, mark := s.all[i], d.tree.Next()
		d.name(f.name)
		d.number = 0
		if f.shape.read(d); d.err != nil {
			d.path = append(d.path, f.name)
		}
		if f.name == hiddenName {
			d.tree.Rewind(mark)
		}
		if f.slot != noSlot {
			d.numbers[d.frame+f.slot] = d.number
		}
	}
	d.end(ref, len(s.shown))
}

func (s *fields) write(e *encoder, v record.Value) {
	e.descend()
	source := e.fieldsOf(v, s.shown)
	for i := 0; i < len(s.all) && e.err == nil; i++ {
		f, lossy := s.all[i], e.lossy
		var value record.Value
		if f.name == hiddenName {
			e.lossy = true // so that it is written as zero
		} else {
			value = source.next(f.name)
		}
		e.number = 0
		f.shape.write(e, value)
		if e.lossy = lossy; f.slot != noSlot {
			e.numbers[e.frame+f.slot] = e.number
		}
		if e.err != nil {
			e.blame(f.name, value)
		}
	}
	source.finish(e)
	e.depth--
}

// blame says which field a fault is in.
func (e *encoder) blame(name string, value record.Value) {
	if !value.Present() && len(e.path) == 0 {
		e.err = record.Errorf(record.ErrLossy, "it is missing")
	}
	e.path = append(e.path, name)
}

// fieldSource hands out a value's fields by name, or a List's elements in order.
type fieldSource struct {
	from  record.Value
	names []string
	child record.Value // the next, if they come in the expected order
	left  int          // children from child on
	used  int
}

func (e *encoder) fieldsOf(v record.Value, names []string) fieldSource {
	if v.Kind() == record.List && v.Len() != len(names) {
		e.refuse("a list of %d does not match the %d fields", v.Len(), len(names))
		return fieldSource{}
	}
	if v.Kind() != record.List && !e.hasEntries(v) {
		return fieldSource{}
	}
	return fieldSource{from: v, names: names, child: v.First(), left: v.Len()}
}

// next returns a field, which may be absent.
func (s *fieldSource) next(name string) (value record.Value) {
	switch {
	case !s.from.Present():
		return value
	case s.from.Kind() == record.List:
		value, s.child = s.child, s.child.Next()
	case s.left > 0 && s.child.Kind() == record.String && string(s.child.Bytes()) == name:
		value = s.child.Next()
		s.child, s.left = value.Next(), s.left-1
	default:
		if value = s.from.Field(name); !value.Present() {
			value = fieldInAnyCase(s.from, name, s.names)
		}
	}
	if value.Present() {
		s.used++
	}
	return value
}

// fieldInAnyCase finds the column ID for the field id, unless ID is a field too.
func fieldInAnyCase(from record.Value, name string, names []string) record.Value {
	for key, value := range from.Entries() {
		if key.Kind() == record.String && strings.EqualFold(string(key.Bytes()), name) && !slices.Contains(names, string(key.Bytes())) {
			return value
		}
	}
	return record.Value{}
}

// finish refuses a field that there was no place for.
func (s *fieldSource) finish(e *encoder) {
	if !s.from.Present() || s.used == s.from.Len() || e.lossy || e.err != nil {
		return
	}
	for key := range s.from.Entries() {
		if key.Kind() != record.String || !slices.ContainsFunc(s.names, func(name string) bool { return strings.EqualFold(name, string(key.Bytes())) }) {
			e.refuse("there is no field %q", AppendString(nil, key))
		}
	}
	e.refuse("a field is given twice")
}

// framed gives the fields inside it room for the numbers that later fields depend on.
type framed struct {
	shape
	slots int
}

func (s *framed) read(d *decoder) {
	outer := d.openFrame(s.slots)
	s.shape.read(d)
	d.closeFrame(outer)
}

func (s *framed) write(e *encoder, v record.Value) {
	outer := e.openFrame(s.slots)
	s.shape.write(e, v)
	e.closeFrame(outer)
}

// constant is a number that is always the same, and that a writer may leave out.
type constant struct {
	*integer
	value int64
}

func (s *constant) read(d *decoder) {
	start := d.at
	if s.integer.read(d); d.number != s.value {
		d.failAt(start, "it is %d, and must be %d", d.number, s.value)
	}
}

func (s *constant) write(e *encoder, v record.Value) {
	if v.Kind() != record.Null && s.convert(e, v) != s.value {
		e.refuse("%s is not %d", v.Describe(), s.value)
	}
	e.number = s.value
	s.put(e, s.value)
}

// label takes no bytes. It shows which of a class's forms was read, and picks the one to write.
type label string

func (label) valueType() *record.Type { return &record.Type{Kind: record.String} }
func (s label) read(d *decoder)       { d.name(string(s)) }

func (s label) write(e *encoder, v record.Value) {
	if v.Kind() != record.Null && string(e.textOf(v)) != string(s) {
		e.refuse("%s is not %q", v.Describe(), string(s))
	}
}
