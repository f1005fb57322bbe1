package javaser

import (
	"math"
	"slices"

	"github.com/hfmt/hfmt/internal/mutf"
	"github.com/hfmt/hfmt/internal/sharing"
	"github.com/hfmt/hfmt/record"
)

// id is a value's index in its graph.
type id int32

// The values that every graph starts with.
const (
	null       id = iota
	unfinished    // stands for an object that is still being read
)

// node is a value. It is made after its children, so it knows what it would come to without sharing.
type node struct {
	kind      record.Kind
	tag       record.Tag
	primitive byte  // for an array of primitives, their type code
	somes     uint8 // how many times Some wraps it
	cyclic    bool
	depth     int32
	moment    record.Moment // Seconds is also the bits of a number
	span      record.Span   // of its bytes, or of its children in graph.links
	label     record.Span   // what its toString needs; see [AppendString]
	size      sharing.Size
}

// graph is the values of one stream.
type graph struct {
	data    []byte
	made    []byte // spans past the end of data lie here
	nodes   []node
	links   []id
	pending []id // the children of the containers that are being made
	work    int  // left for the steps that read no byte of the stream
	limits  record.Limits
	err     error
}

func (g *graph) reset(data []byte, limits record.Limits) {
	g.data, g.limits, g.err = data, limits, nil
	g.made, g.links, g.pending = append(g.made[:0], arrayText...), g.links[:0], g.pending[:0]
	g.nodes = append(g.nodes[:0], node{size: sharing.Node(0, 0)}, node{cyclic: true})
	const ample = 1 << 20
	g.work = min(len(data)*min(limits.MaxExpansion(), ample), len(data)*4+limits.MaxBlockSize()/64)
}

func (g *graph) fail(err error) {
	if g.err == nil {
		g.err = err
	}
}

// spend reports whether n more steps may be taken.
func (g *graph) spend(n int) bool {
	if g.work -= n; g.work < 0 && g.err == nil {
		g.err = g.limits.TooExpanded()
	}
	return g.err == nil
}

func (g *graph) bytes(s record.Span) []byte {
	if size := uint32(len(g.data)); s.End > size {
		return g.made[s.Start-size : s.End-size]
	}
	return g.data[s.Start:s.End]
}

// endMade returns the span of what grown, an extension of g.made, has gained.
func (g *graph) endMade(grown []byte) record.Span {
	start := len(g.data) + len(g.made)
	g.made = grown
	return record.Span{Start: uint32(start), End: uint32(len(g.data) + len(grown))}
}

// text returns a String's bytes, and nothing for other values.
func (g *graph) text(v id) []byte { return g.bytesOf(v, record.String) }

func (g *graph) bytesOf(v id, kind record.Kind) []byte {
	if n := &g.nodes[v]; n.kind == kind {
		return g.bytes(n.span)
	}
	return nil
}

func (g *graph) add(n node) id {
	if n.size == (sharing.Size{}) {
		n.size = sharing.Node(0, 0)
	}
	g.nodes = append(g.nodes, n)
	return id(len(g.nodes) - 1)
}

// newNode is a faster add, for the commonest values: the caller fills the node where it lies.
func (g *graph) newNode(kind record.Kind, tag record.Tag) (*node, id) {
	v := id(len(g.nodes))
	g.nodes = append(g.nodes, node{})
	n := &g.nodes[v]
	n.kind, n.tag = kind, tag
	return n, v
}

func (g *graph) addText(kind record.Kind, tag record.Tag, s record.Span) id {
	n, v := g.newNode(kind, tag)
	if n.span, n.size = s, sharing.Node(int(s.End-s.Start), 0); int(s.End) > len(g.data) {
		n.size = sharing.Node(0, int(s.End-s.Start))
	}
	return v
}

func (g *graph) addString(s string) id {
	return g.addText(record.String, record.Plain, g.endMade(append(g.made, s...)))
}

func (g *graph) addNumber(kind record.Kind, tag record.Tag, bits int64) id {
	n, v := g.newNode(kind, tag)
	n.moment.Seconds, n.size = bits, sharing.Node(0, 0)
	return v
}

func primitiveSize(code byte) int {
	switch code {
	case 'B', 'Z':
		return 1
	case 'C', 'S':
		return 2
	case 'I', 'F':
		return 4
	case 'J', 'D':
		return 8
	default:
		return 0
	}
}

func (g *graph) addPrimitive(code byte, bits uint64) id {
	switch code {
	case 'Z':
		return g.addNumber(record.Bool, record.Plain, int64(bits))
	case 'B':
		return g.addNumber(record.Int, record.Int8, int64(int8(bits)))
	case 'S':
		return g.addNumber(record.Int, record.Int16, int64(int16(bits)))
	case 'I':
		return g.addNumber(record.Int, record.Int32, int64(int32(bits)))
	case 'J':
		return g.addNumber(record.Int, record.Int64, int64(bits))
	case 'F':
		return g.addNumber(record.Float, record.Float32, int64(math.Float64bits(float64(math.Float32frombits(uint32(bits))))))
	case 'D':
		return g.addNumber(record.Float, record.Plain, int64(bits))
	}
	return g.addText(record.String, record.Plain, g.endMade(mutf.AppendUnit(g.made, rune(bits))))
}

// addPrimitives adds an array, whose elements stay packed until they are needed.
func (g *graph) addPrimitives(code byte, s record.Span) id {
	if code == 'B' {
		return g.addText(record.Bytes, record.Plain, s)
	}
	each, count := sharing.Node(0, 0), int64(s.End-s.Start)/int64(primitiveSize(code))+1
	size := sharing.Size{Stored: count * each.Stored, Memory: count * each.Memory}
	return g.add(node{kind: record.List, primitive: code, span: s, depth: 1, size: size, label: g.arrayLabel()})
}

// arrayText starts graph.made, since so many values have it as their label.
const arrayText = "Array"

func (g *graph) arrayLabel() record.Span {
	return record.Span{Start: uint32(len(g.data)), End: uint32(len(g.data) + len(arrayText))}
}

// push gives the container that is being made another child.
func (g *graph) push(v id) {
	if g.spend(1) {
		g.pending = append(g.pending, v)
	}
}

// end adds a container of the children that were pushed since there were mark of them.
func (g *graph) end(mark int, kind record.Kind, tag record.Tag, label record.Span) id {
	children := g.pending[mark:]
	if kind != record.List {
		children = children[:len(children)&^1] // after a fault
	}
	n, v := g.newNode(kind, tag)
	n.label, n.size = label, sharing.Node(0, int(label.End-label.Start))
	for _, c := range children {
		child := &g.nodes[c]
		n.size, n.depth, n.cyclic = n.size.Plus(child.size), max(n.depth, child.depth), n.cyclic || child.cyclic
	}
	n.depth++
	n.span = record.Span{Start: uint32(len(g.links)), End: uint32(len(g.links) + len(children))}
	g.links, g.pending = append(g.links, children...), g.pending[:mark]
	return v
}

// children returns the elements of a List, or the keys and values of a Map or Struct in turn.
func (g *graph) children(v id) []id {
	n := g.nodes[v]
	if n.kind == record.Bytes {
		n.primitive = 'B'
	} else if n.kind < record.List {
		return nil
	}
	if n.primitive == 0 {
		return g.links[n.span.Start:n.span.End]
	}
	start := len(g.links)
	for packed := range slices.Chunk(g.bytes(n.span), primitiveSize(n.primitive)) {
		if !g.spend(1) {
			break
		}
		g.links = append(g.links, g.addPrimitive(n.primitive, bigEndian(packed)))
	}
	return g.links[start:]
}

// member returns a field of an object that was not interpreted, or null.
func (g *graph) member(v id, name string) id {
	if g.nodes[v].tag == record.Object {
		for fields := g.children(v); len(fields) > 0 && g.spend(1); fields = fields[2:] {
			if isNamed(g.text(fields[0]), name) {
				return fields[1]
			}
		}
	}
	return null
}

// className returns the class of an object that was not interpreted.
func (g *graph) className(v id) []byte {
	if g.nodes[v].tag != record.Object || g.err != nil {
		return nil
	}
	return g.text(g.children(v)[1])
}
