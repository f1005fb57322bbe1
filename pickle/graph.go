package pickle

import (
	"math"
	"slices"
)

// kind says what an item is.
type kind uint8

const (
	kindNone kind = iota
	kindBool
	kindInt
	kindFloat
	kindUnset // a gap in the memo

	// The item gives the place of its bytes.
	kindBigInt // as decimal digits
	kindStr
	kindPython2Str
	kindBytes
	kindByteArray

	// The item gives the place of its children in graph.items.
	kindTuple
	kindFrozenSet

	// These change after they are made, so the item is an index into graph.runs.
	kindList
	kindDict
	kindSet

	kindObject // an index into graph.objects
)

// item is a Python value: on the stack, in the memo or inside another.
type item struct {
	kind kind
	made bool // the bytes are in graph.made, not in the pickle
	size uint32
	word uint64
}

func (v item) isText() bool   { return v.kind == kindStr || v.kind == kindPython2Str }
func (v item) isBinary() bool { return v.kind >= kindPython2Str && v.kind <= kindByteArray }
func (v item) int() int64     { return int64(v.word) }
func (v item) float() float64 { return math.Float64frombits(v.word) }

// hasChildren reports whether v is a container or an object, and not an empty one that can never change.
func (v item) hasChildren() bool { return v.kind >= kindList || v.kind >= kindTuple && v.size > 0 }

// run is the children of a list, dict or set, with room to grow.
type run struct{ start, size, room int }

// graph is the values of one pickle. It holds no pointers but its slices, which are reused.
type graph struct {
	data    []byte // the pickle
	made    []byte // strings that had to be unescaped or converted
	names   []byte // of globals
	items   []item
	runs    []run
	objects []object
}

func (g *graph) reset(data []byte) {
	g.data, g.made, g.names = data, g.made[:0], g.names[:0]
	g.items, g.runs, g.objects = g.items[:0], g.runs[:0], g.objects[:0]
}

func (g *graph) bytes(v item) []byte {
	if v.made {
		return g.made[v.word:][:v.size]
	}
	return g.data[v.word:][:v.size]
}

// isWord reports whether v is the given string.
func (g *graph) isWord(v item, word string) bool { return v.isText() && string(g.bytes(v)) == word }

// endMade returns the item for what grown, an extension of g.made, has gained.
func (g *graph) endMade(k kind, grown []byte) item {
	start := len(g.made)
	g.made = grown
	return item{kind: k, made: true, size: uint32(len(grown) - start), word: uint64(start)}
}

// children returns the elements of a container, or a dict's keys and values in turn. Other items have none.
func (g *graph) children(v item) []item {
	switch v.kind {
	case kindTuple, kindFrozenSet:
		return g.items[v.word:][:v.size]
	case kindList, kindDict, kindSet:
		r := &g.runs[v.word]
		return g.items[r.start:][:r.size]
	default:
		return nil
	}
}

// sequence returns the elements of a list or a tuple.
func (g *graph) sequence(v item) ([]item, bool) {
	return g.children(v), v.kind == kindList || v.kind == kindTuple
}

// lookup returns the value under a string key of a dict, or None.
func (g *graph) lookup(dict item, key string) item {
	if dict.kind == kindDict {
		for entries := g.children(dict); len(entries) > 0; entries = entries[2:] {
			if g.isWord(entries[0], key) {
				return entries[1]
			}
		}
	}
	return item{}
}

func (g *graph) newFrozen(k kind, children []item) item {
	start := len(g.items)
	g.items = append(g.items, children...)
	return item{kind: k, size: uint32(len(children)), word: uint64(start)}
}

func (g *graph) newMutable(k kind) item {
	g.runs = append(g.runs, run{})
	return item{kind: k, word: uint64(len(g.runs) - 1)}
}

// extend adds children to a list, dict or set. One that outgrows its room moves
// to the end of the items with twice as much, so the work stays linear.
func (g *graph) extend(v item, children []item) {
	r := &g.runs[v.word]
	size := r.size + len(children)
	switch {
	case r.size == 0:
		r.start, r.room = len(g.items), size
		g.items = append(g.items, children...)
	case size <= r.room:
		copy(g.items[r.start+r.size:], children)
	case r.start+r.room == len(g.items):
		r.room = size
		g.items = append(g.items[:r.start+r.size], children...)
	default:
		old := g.children(v)
		r.start, r.room = len(g.items), 2*size
		g.items = append(append(slices.Grow(g.items, r.room), old...), children...)[:r.start+r.room]
	}
	r.size = size
}
