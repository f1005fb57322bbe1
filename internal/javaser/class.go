package javaser

import (
	"bytes"

	"github.com/hfmt/hfmt/record"
)

// The flags of a class's description.
const (
	scWriteMethod    = 1
	scExternalizable = 4
	scBlockData      = 8
)

const noClass = -1

// class is a class's description.
type class struct {
	name       id
	flags      byte
	start, end int32 // of its own fields, in Parser.fields
	super      int32
	levels     int32 // of classes, from this one up; 0 until the description is whole
	shape      *shape
}

type field struct {
	name id
	code byte // of its type
}

// slot is a field's value, or one of the things that a class's own code wrote.
type slot struct {
	name    id // null if it is no field
	value   id
	isBlock bool // raw bytes, not an object
}

// requiredClass returns a description that is whole, and so never changes.
func (p *Parser) requiredClass() *class {
	index := p.class()
	if index == noClass {
		p.corrupt("an object has no class")
		return &class{}
	}
	return &p.classes[index]
}

// class reads a description, or a reference to one, and returns its index.
func (p *Parser) class() int32 {
	switch code := p.number(1); code {
	case tcNull:
	case tcReference:
		if h := p.reference(); h.isClass && p.classes[h.index].levels > 0 {
			return h.index
		}
		p.corrupt("a back-reference to a class finds something else")
	case tcClassDesc, tcProxyClassDesc:
		index := int32(noClass)
		if p.enter() {
			index = p.newClass(code == tcProxyClassDesc)
		}
		p.depth--
		return index
	default:
		p.corrupt("type code 0x%02x where a class should be described", code)
	}
	return noClass
}

func (p *Parser) newClass(isProxy bool) int32 {
	index := int32(len(p.classes))
	p.classes = append(p.classes, class{})
	p.handles = append(p.handles, handle{isClass: true, index: index})
	var c class
	if isProxy {
		for interfaces := p.number(4); interfaces > 0 && p.err == nil; interfaces-- {
			p.utf(2)
		}
		c.name = p.addString("java.lang.reflect.Proxy")
	} else {
		c.name = p.utf(2)
		p.take(8) // serialVersionUID
		c.flags = byte(p.number(1))
		c.start, c.end = p.readFields()
		c.shape = shapeOf(p.text(c.name))
	}
	mark := len(p.slots)
	p.annotations()
	p.slots = p.slots[:mark]
	if c.super, c.levels = p.class(), 1; c.super != noClass {
		c.levels += p.classes[c.super].levels
		p.qualifyShadowing(c)
	}
	if int(c.levels)/streamLevels > p.limits.MaxDepth() {
		p.fail(p.limits.TooDeep())
	}
	p.classes[index] = c
	return index
}

func (p *Parser) readFields() (start, end int32) {
	start = int32(len(p.fields))
	for count := p.number(2); count > 0 && p.err == nil; count-- {
		f := field{code: byte(p.number(1)), name: p.utf(2)}
		if next := p.peek(); (f.code == 'L' || f.code == '[') && (next == tcString || next == tcReference) {
			p.value() // the name of its class
		} else if primitiveSize(f.code) == 0 {
			p.corrupt("a field has no sound type")
		}
		p.fields = append(p.fields, f)
	}
	return start, int32(len(p.fields))
}

// qualifyShadowing puts the class's name before each field whose name a superclass uses too.
func (p *Parser) qualifyShadowing(c class) {
	own := p.fields[c.start:c.end]
	for super := c; super.super != noClass && p.spend(1); {
		super = p.classes[super.super]
		for _, inherited := range p.fields[super.start:super.end] {
			for i := 0; i < len(own) && p.spend(1); i++ {
				if name := p.text(own[i].name); bytes.Equal(name, p.text(inherited.name)) && p.spend(len(p.text(c.name))) {
					qualified := append(append(append(p.made, p.text(c.name)...), '.'), name...)
					own[i].name = p.addText(record.String, record.Plain, p.endMade(qualified))
				}
			}
		}
	}
}

// annotations reads what a class's own code wrote, up to its end mark.
func (p *Parser) annotations() {
	for p.err == nil {
		var s slot
		switch code := p.peek(); code {
		case tcEndBlockData:
			p.pos++
			return
		case tcBlockData, tcBlockDataLong:
			width := 1
			if p.pos++; code == tcBlockDataLong {
				width = 4
			}
			s = slot{isBlock: true, value: p.addText(record.Bytes, record.Plain, p.take(p.number(width)))}
		default:
			s.value = p.value()
		}
		p.slots = append(p.slots, s)
	}
}

func (p *Parser) object(c *class) id {
	mark := len(p.slots)
	switch {
	case c.flags&scExternalizable == 0:
		p.classData(c)
	case c.flags&scBlockData != 0:
		p.annotations()
	default:
		p.fail(record.Errorf(record.ErrUnsupported, "only its own code can read a %s, as Java 1.1 wrote it", p.text(c.name)))
	}
	v := p.interpret(instance{graph: &p.graph, class: c.name, slots: p.slots[mark:]}, c.shape)
	p.slots = p.slots[:mark]
	return v
}

// classData reads the data of a class, after that of its superclasses.
func (p *Parser) classData(c *class) {
	if c.super != noClass && p.spend(1) {
		p.classData(&p.classes[c.super])
	}
	for i := c.start; i < c.end && p.err == nil && (i > c.start || p.hasFieldValues(c)); i++ {
		s := slot{name: p.fields[i].name}
		if code := p.fields[i].code; primitiveSize(code) > 0 {
			s.value = p.addPrimitive(code, p.number(primitiveSize(code)))
		} else {
			s.value = p.value()
		}
		p.slots = append(p.slots, s)
	}
	if c.flags&scWriteMethod != 0 {
		p.annotations()
	}
}

// hasFieldValues reports false for a writeObject method that leaves out the
// fields. The stream does not say so; only what comes next can show it.
func (p *Parser) hasFieldValues(c *class) bool {
	if c.flags&scWriteMethod == 0 {
		return true
	}
	if primitiveSize(p.fields[c.start].code) > 0 {
		return c.shape == nil || !c.shape.withoutFields
	}
	next := p.peek()
	return next != tcBlockData && next != tcBlockDataLong && next != tcEndBlockData
}
