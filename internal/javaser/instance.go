package javaser

import (
	"bytes"

	"github.com/hfmt/hfmt/record"
)

// The members that an object has beside its fields.
const (
	classField = "$class"
	dataField  = "$data" // what its own code wrote: objects, and blocks of bytes
)

// instance is an object that has been read, and has yet to become a value.
type instance struct {
	*graph
	class id
	slots []slot
	shape *shape
	mark  int // of the children that it pushes
}

// interpret returns the value that an object stands for, or else the object as data.
func (p *Parser) interpret(o instance, s *shape) id {
	if p.err != nil {
		return null
	}
	if o.shape, o.mark = s, len(p.pending); s != nil && s.name == moduleProxy {
		// Scala 2.13 writes an object declaration as a proxy that names its class.
		if name := o.field("moduleClass"); len(p.text(name)) > 0 {
			o.class, o.slots, o.shape = name, nil, shapeOf(p.text(name))
		}
	}
	if o.shape != nil && o.shape.read != nil {
		if v, ok := o.shape.read(o); ok {
			return v
		}
		p.pending = p.pending[:o.mark]
	}
	return o.inert()
}

func (o instance) inert() id {
	o.push(o.addString(classField))
	o.push(o.class)
	for _, s := range o.slots {
		if s.name != null {
			o.push(s.name)
			o.push(s.value)
		}
	}
	written := len(o.pending)
	for _, s := range o.slots {
		if s.name == null {
			o.push(s.value)
		}
	}
	if len(o.pending) > written {
		data := o.end(written, record.List, record.Plain, record.Span{})
		o.push(o.addString(dataField))
		o.push(data)
	}
	return o.end(o.mark, record.Struct, record.Object, record.Span{})
}

// isNamed also knows the name that Scala gives a private field which inner classes use.
func isNamed(field []byte, name string) bool {
	rest := len(field) - len(name)
	return rest >= 0 && string(field[rest:]) == name && (rest == 0 || bytes.HasSuffix(field[:rest], []byte("$$")))
}

// lookup returns the first of the named fields that the object has.
func (o instance) lookup(names ...string) (id, bool) {
	for _, name := range names {
		for _, s := range o.slots {
			if isNamed(o.text(s.name), name) {
				return s.value, true
			}
		}
	}
	return null, false
}

func (o instance) field(names ...string) id {
	v, _ := o.lookup(names...)
	return v
}

func (o instance) integer(name string) (int64, bool) {
	n := &o.nodes[o.field(name)]
	return n.moment.Seconds, n.kind == record.Int
}

// block returns the first raw bytes that the object's code wrote.
func (o instance) block() []byte {
	for _, s := range o.slots {
		if s.isBlock {
			return o.bytesOf(s.value, record.Bytes)
		}
	}
	return nil
}

// pushWritten pushes the objects that the object's code wrote, but not the mark that ends a Scala collection.
func (o instance) pushWritten() {
	for _, s := range o.slots {
		if s.name == null && !s.isBlock && !bytes.HasSuffix(o.className(s.value), []byte("SerializeEnd$")) {
			o.push(s.value)
		}
	}
}

func (o instance) pushAll(values []id) {
	for _, v := range values {
		o.push(v)
	}
}

func (o instance) label(text string) record.Span { return o.endMade(append(o.made, text...)) }

// finish makes the pushed children into the collection that the shape names.
func (o instance) finish() (id, bool) {
	if o.shape.kind == record.Map && (len(o.pending)-o.mark)%2 != 0 {
		return null, false
	}
	return o.end(o.mark, o.shape.kind, o.shape.tag, o.label(o.shape.label)), true
}
