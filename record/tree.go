package record

import (
	"encoding/binary"
	"math"
)

// node is one value. A container is followed by its children, and a noted value by its note.
type node struct {
	head
	size uint32 // of bytes, elements or entries
	word uint64 // a number's bits, where bytes start, or how many nodes a container holds
}

// head stands apart because the compiler keeps a struct in registers only if it has at most four fields.
type head struct {
	kind  Kind
	tag   Tag
	lent  bool // the bytes are in Tree.lent, not Tree.own
	noted bool // a note follows the value
}

// Ref is a value's place in its [Tree].
type Ref int32

// Tree holds values as flat nodes. Each Add method appends one value: to the
// container that is open, if there is one. The zero Tree is empty and ready.
type Tree struct {
	nodes []node
	own   []byte
	lent  []byte
}

// Reset empties the tree and keeps its memory. Until the next Reset, bytes
// that lie inside lent are referred to, not copied, so lent must not change.
func (t *Tree) Reset(lent []byte) {
	t.nodes, t.own, t.lent = t.nodes[:0], t.own[:0], lent
}

// Value returns the value at ref. It is valid until the tree is reset.
func (t *Tree) Value(ref Ref) Value { return Value{t, ref} }

// Next returns the place that the next added value will have.
func (t *Tree) Next() Ref { return Ref(len(t.nodes)) }

// Rewind drops the values added since [Tree.Next] returned mark.
func (t *Tree) Rewind(mark Ref) { t.nodes = t.nodes[:mark] }

// Size returns the bytes of memory that the tree's values take, lent bytes apart.
func (t *Tree) Size() int {
	const nodeSize = 16
	return len(t.nodes)*nodeSize + len(t.own)
}

func (t *Tree) add(n node) Ref {
	t.nodes = append(t.nodes, n)
	return Ref(len(t.nodes) - 1)
}

// AddNull adds a Null.
func (t *Tree) AddNull() Ref { return t.add(node{}) }

// AddBool adds a Bool.
func (t *Tree) AddBool(b bool) Ref {
	if b {
		return t.add(node{head: head{kind: Bool}, word: 1})
	}
	return t.add(node{head: head{kind: Bool}})
}

// AddInt adds an Int.
func (t *Tree) AddInt(tag Tag, n int64) Ref {
	return t.add(node{head: head{kind: Int, tag: tag}, word: uint64(n)})
}

// AddFloat adds a Float.
func (t *Tree) AddFloat(tag Tag, f float64) Ref {
	return t.add(node{head: head{kind: Float, tag: tag}, word: math.Float64bits(f)})
}

// AddDate adds a Date.
func (t *Tree) AddDate(days int64) Ref {
	return t.add(node{head: head{kind: Date}, word: uint64(days)})
}

// AddMoment adds a Time or a Timestamp.
func (t *Tree) AddMoment(kind Kind, tag Tag, m Moment) Ref {
	start := len(t.own)
	t.own = binary.LittleEndian.AppendUint64(t.own, uint64(m.Seconds))
	t.own = binary.LittleEndian.AppendUint32(t.own, uint32(m.Nanos))
	t.own = binary.LittleEndian.AppendUint32(t.own, uint32(m.Offset))
	return t.EndBytes(kind, tag, t.own, start)
}

// AddBytes adds a String, Bytes or Decimal. It copies b unless b is part of the lent bytes.
func (t *Tree) AddBytes(kind Kind, tag Tag, b []byte) Ref {
	// A part of a slice ends its capacity where the whole does, which gives its offset.
	if at := cap(t.lent) - cap(b); uint(at) < uint(len(t.lent)) && len(b) > 0 && &t.lent[at] == &b[0] {
		return t.AddLent(kind, tag, Span{uint32(at), uint32(at + len(b))})
	}
	return t.EndBytes(kind, tag, append(t.own, b...), len(t.own))
}

// AddLent is AddBytes for a caller that knows where in the lent bytes the value is.
func (t *Tree) AddLent(kind Kind, tag Tag, s Span) Ref {
	return t.add(node{head: head{kind: kind, tag: tag, lent: true}, size: s.End - s.Start, word: uint64(s.Start)})
}

// AddString adds a String.
func (t *Tree) AddString(tag Tag, s string) Ref {
	return t.EndBytes(String, tag, append(t.own, s...), len(t.own))
}

// BeginBytes returns the tree's own buffer, for a value to be appended to without
// a copy. Pass the grown buffer and start to [Tree.EndBytes] before adding anything else.
func (t *Tree) BeginBytes() (buf []byte, start int) { return t.own, len(t.own) }

// EndBytes adds buf[start:] as a String, Bytes or Decimal; see [Tree.BeginBytes].
func (t *Tree) EndBytes(kind Kind, tag Tag, buf []byte, start int) Ref {
	t.own = buf
	return t.add(node{head: head{kind: kind, tag: tag}, size: uint32(len(buf) - start), word: uint64(start)})
}

// Begin opens a List, Map or Struct. Add its elements, or each key and then its value, and call End.
func (t *Tree) Begin(kind Kind, tag Tag) Ref { return t.add(node{head: head{kind: kind, tag: tag}}) }

// End closes a container that was given count elements or entries, and returns it.
func (t *Tree) End(container Ref, count int) Ref {
	n := &t.nodes[container]
	n.size, n.word = uint32(count), uint64(len(t.nodes)-int(container)-1)
	return container
}

// Repeat adds a finished value of this tree again, sharing its bytes. It suits field names.
func (t *Tree) Repeat(ref Ref) Ref {
	at := t.Next()
	if end := t.skip(ref); end > ref+1 {
		t.nodes = append(t.nodes, t.nodes[ref:end]...)
	} else {
		t.nodes = append(t.nodes, t.nodes[ref])
	}
	return at
}

// Annotate attaches a note to the value just finished, which has none yet. A note
// holds what only the value's own format needs to write it back, such as a class
// name. Notes are copied with their values, and take no part in comparing them.
func (t *Tree) Annotate(ref Ref, note []byte) {
	t.AddBytes(Bytes, Plain, note)
	t.nodes[ref].noted = true
}

// Retag changes the tag of the value at ref.
func (t *Tree) Retag(ref Ref, tag Tag) { t.nodes[ref].tag = tag }

// Add copies v, which may belong to another tree.
func (t *Tree) Add(v Value) Ref {
	if v.tree == nil {
		return t.AddNull()
	}
	if v.tree == t {
		return t.Repeat(v.ref)
	}
	at := t.Next()
	from := v.tree.nodes[v.ref:v.tree.skip(v.ref)]
	for i := range from {
		if n := &from[i]; n.hasBytes() {
			t.nodes[t.AddBytes(n.kind, n.tag, v.tree.bytes(n))].noted = n.noted
		} else {
			t.add(*n)
		}
	}
	return at
}

func (n *node) hasBytes() bool {
	const kinds = 1<<Decimal | 1<<String | 1<<Bytes | 1<<Time | 1<<Timestamp
	return kinds>>n.kind&1 != 0
}

func (t *Tree) bytes(n *node) []byte {
	buf := t.own
	if n.lent {
		buf = t.lent
	}
	return buf[n.word : n.word+uint64(n.size)]
}

// skip returns the place after the value at ref.
func (t *Tree) skip(ref Ref) Ref {
	n := &t.nodes[ref]
	if n.kind >= List {
		ref += Ref(n.word)
	}
	if n.noted {
		ref++
	}
	return ref + 1
}
