// Package javaser reads Java's object serialization streams without the classes
// that wrote them, and so runs none of their code. Boxed values, numbers, dates,
// tuples, options and the usual collections become the values that they stand
// for. Any other object becomes a Struct of "$class" and its fields.
//
// The grammar is that of the Java Object Serialization Specification, chapter 6.
package javaser

import (
	"encoding/binary"

	"github.com/hfmt/hfmt/internal/mutf"
	"github.com/hfmt/hfmt/record"
)

// Magic starts a stream.
const Magic = "\xac\xed\x00\x05"

// The type codes.
const (
	tcNull = 0x70 + iota
	tcReference
	tcClassDesc
	tcObject
	tcString
	tcArray
	tcClass
	tcBlockData
	tcEndBlockData
	tcReset
	tcBlockDataLong
	tcException
	tcLongString
	tcProxyClassDesc
	tcEnum
)

const firstHandle = 0x7e0000

// streamLevels is the most levels of a stream that one level of a value takes, with wrappers and proxies.
const streamLevels = 4

// Parser reads one stream at a time, and reuses its memory. The zero Parser is ready.
type Parser struct {
	graph
	pos     int
	depth   int
	handles []handle
	classes []class
	fields  []field
	slots   []slot // of the objects that are being read
	spans   []record.Span
}

// handle is what a back-reference finds: a class's description, or else a value.
type handle struct {
	isClass bool
	index   int32
}

// Reset lets go of the last stream.
func (p *Parser) Reset() { p.data = nil }

// parse reads the one value that fills data from pos on.
func (p *Parser) parse(data []byte, pos int, limits record.Limits) (id, error) {
	p.reset(data, limits)
	p.pos, p.depth = pos, 0
	p.handles, p.classes, p.fields, p.slots = p.handles[:0], p.classes[:0], p.fields[:0], p.slots[:0]
	for p.peek() == tcReset {
		p.pos++
	}
	v := p.value()
	if p.pos < len(data) {
		p.corrupt("%d bytes follow its value", len(data)-p.pos)
	}
	return v, p.err
}

func (p *Parser) corrupt(format string, args ...any) {
	if p.err == nil {
		p.err = record.Errorf(record.ErrCorrupt, "bad Java serialization stream: "+format, args...)
	}
}

// take passes over n bytes. After a fault, it and all that is built on it return nothing.
func (p *Parser) take(n uint64) record.Span {
	if n > uint64(len(p.data)-p.pos) && p.err == nil {
		p.err = record.Errorf(record.ErrTruncated, "the Java serialization stream is truncated")
	}
	if p.err != nil {
		return record.Span{}
	}
	p.pos += int(n)
	return record.Span{Start: uint32(p.pos) - uint32(n), End: uint32(p.pos)}
}

// number reads an unsigned number of the given size.
func (p *Parser) number(size int) uint64 {
	if p.err == nil && len(p.data)-p.pos >= 8 {
		p.pos += size
		return binary.BigEndian.Uint64(p.data[p.pos-size:]) >> (64 - 8*size)
	}
	s := p.take(uint64(size))
	return bigEndian(p.data[s.Start:s.End])
}

func bigEndian(b []byte) (n uint64) {
	for _, c := range b {
		n = n<<8 | uint64(c)
	}
	return n
}

func (p *Parser) peek() byte {
	if p.pos < len(p.data) {
		return p.data[p.pos]
	}
	return 0
}

// utf reads a string whose length takes the given number of bytes.
func (p *Parser) utf(lengthSize int) id {
	s := p.take(p.number(lengthSize))
	if b := p.bytes(s); !mutf.IsPlain(b) {
		s = p.endMade(mutf.Decode(p.made, b))
	}
	return p.addText(record.String, record.Plain, s)
}

// enter goes one level down, unless that is too deep. The caller comes back up.
func (p *Parser) enter() bool {
	if p.depth++; p.depth/streamLevels > p.limits.MaxDepth() {
		p.fail(p.limits.TooDeep())
	}
	return p.err == nil
}

func (p *Parser) value() (v id) {
	switch code := p.number(1); code {
	case tcNull:
	case tcString:
		v = p.remember(p.newHandle(), p.utf(2))
	case tcLongString:
		v = p.remember(p.newHandle(), p.utf(8))
	case tcReference:
		h := p.reference()
		if v = id(h.index); h.isClass {
			v = p.classes[h.index].name
		}
	case tcClassDesc, tcProxyClassDesc:
		p.pos--
		v = p.requiredClass().name
	case tcObject, tcArray, tcEnum, tcClass:
		if c := p.requiredClass(); p.enter() {
			h := p.newHandle()
			v = p.remember(h, p.described(code, c))
		}
		p.depth--
	case tcException:
		p.corrupt("its writer failed with an exception")
	default:
		p.corrupt("type code 0x%02x where a value should start", code)
	}
	return v
}

// described reads what follows a class's description.
func (p *Parser) described(code uint64, c *class) id {
	switch code {
	case tcObject:
		return p.object(c)
	case tcArray:
		return p.array(c)
	case tcEnum:
		return p.value()
	default:
		return c.name
	}
}

// newHandle takes the next handle. Until its value is remembered, referring to it makes a cycle.
func (p *Parser) newHandle() int {
	p.handles = append(p.handles, handle{index: int32(unfinished)})
	return len(p.handles) - 1
}

func (p *Parser) remember(h int, v id) id {
	p.handles[h].index = int32(v)
	return v
}

func (p *Parser) reference() handle {
	n := p.number(4) - firstHandle
	if n >= uint64(len(p.handles)) {
		p.corrupt("a back-reference leads nowhere")
		return handle{}
	}
	return p.handles[n]
}

func (p *Parser) array(c *class) id {
	name, length := p.text(c.name), p.number(4)
	if len(name) < 2 || name[0] != '[' {
		p.corrupt("an array is of class %.80q", name)
		return null
	}
	if size := primitiveSize(name[1]); size > 0 {
		return p.addPrimitives(name[1], p.take(length*uint64(size)))
	}
	mark := len(p.pending)
	for ; length > 0 && p.err == nil; length-- {
		p.push(p.value())
	}
	return p.end(mark, record.List, record.Plain, p.arrayLabel())
}
