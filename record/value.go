package record

import (
	"encoding/binary"
	"iter"
	"math"
)

// Value is a view of one value in a [Tree], valid until that tree is reset.
// The zero Value is absent: its kind is Null. The other accessors are for the
// kinds that they name.
type Value struct {
	tree *Tree
	ref  Ref
}

func (v Value) node() *node { return &v.tree.nodes[v.ref] }

// Present reports whether v is a value at all, if only a Null.
func (v Value) Present() bool { return v.tree != nil }

// Kind returns what v is.
func (v Value) Kind() Kind {
	if v.tree == nil {
		return Null
	}
	return v.node().kind
}

// Tag returns how v was spelled.
func (v Value) Tag() Tag {
	if v.tree == nil {
		return Plain
	}
	return v.node().tag
}

// Note returns what [Tree.Annotate] attached to v, or nil.
func (v Value) Note() []byte {
	if v.tree != nil && v.tree.nodes[v.ref].noted {
		return v.note()
	}
	return nil
}

// note stands apart so that Note is inlined, as most values have none.
//
//go:noinline
func (v Value) note() []byte { return v.tree.bytes(&v.tree.nodes[v.tree.skip(v.ref)-1]) }

// Bool returns a Bool's truth.
func (v Value) Bool() bool { return v.node().word != 0 }

// Int returns an Int's number or a Date's days.
func (v Value) Int() int64 { return int64(v.node().word) }

// Float returns a Float's number.
func (v Value) Float() float64 { return math.Float64frombits(v.node().word) }

// Bytes lends the bytes of a String, Bytes or Decimal. Do not change them or append to them.
func (v Value) Bytes() []byte { return v.tree.bytes(v.node()) }

// Moment returns a Time or a Timestamp.
func (v Value) Moment() Moment {
	b := v.Bytes()
	return Moment{
		Seconds: int64(binary.LittleEndian.Uint64(b)),
		Nanos:   int32(binary.LittleEndian.Uint32(b[8:])),
		Offset:  int32(binary.LittleEndian.Uint32(b[12:])),
	}
}

// Len returns the number of elements in a List, or of entries in a Map or Struct.
func (v Value) Len() int { return int(v.node().size) }

// First returns the first child of a container that is not empty: an element, or an entry's key.
func (v Value) First() Value { return Value{v.tree, v.ref + 1} }

// Next returns the child after v in its container. After the last child, the result must not be used.
func (v Value) Next() Value { return Value{v.tree, v.tree.skip(v.ref)} }

// Elements ranges over a List.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for n, e := v.Len(), v.First(); n > 0 && yield(e); n-- {
			e = e.Next()
		}
	}
}

// Entries ranges over the keys and values of a Map or Struct.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for n, key := v.Len(), v.First(); n > 0; n-- {
			value := key.Next()
			if !yield(key, value) {
				return
			}
			key = value.Next()
		}
	}
}

// Field returns the value under a String key of a Map or Struct; it is absent if there is none.
func (v Value) Field(name string) Value {
	for key, value := range v.Entries() {
		if key.Kind() == String && string(key.Bytes()) == name {
			return value
		}
	}
	return Value{}
}
