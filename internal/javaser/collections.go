package javaser

import (
	"bytes"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// readTuple reads the fields _1, _2 and so on. A specialised subclass comes later, with its own, such as _1$mcI$sp.
func readTuple(o instance) (id, bool) {
	var elements [22]id
	count := 0
	for _, s := range o.slots {
		name, _, _ := bytes.Cut(o.text(s.name), []byte("$"))
		place := 0
		for _, c := range name[min(1, len(name)):] {
			place = min(place*10+int(c-'0'), len(elements)+1)
		}
		if place == 0 || place > len(elements) || name[0] != '_' {
			return null, false
		}
		elements[place-1], count = s.value, max(count, place)
	}
	o.pushAll(elements[:count])
	return o.end(o.mark, record.List, record.Tuple, record.Span{}), count > 0
}

// readWritten reads a collection that writes its elements, or its keys and values, in turn.
func readWritten(o instance) (id, bool) {
	o.pushWritten()
	return o.finish()
}

// readTreeSet passes over the comparator.
func readTreeSet(o instance) (id, bool) {
	o.slots = o.slots[min(1, len(o.slots)):]
	return readWritten(o)
}

// readConcurrentMap passes over the null key and value at the end.
func readConcurrentMap(o instance) (id, bool) {
	o.slots = o.slots[:max(len(o.slots)-2, 0)]
	return readWritten(o)
}

// immutableShapes are what List.of, Set.of, Map.of and Stream.toList make, by their tags.
var immutableShapes = [...]shape{1: {form: javaList}, 2: {form: javaSet}, 3: {form: javaMap}, 4: {form: javaList}}

func readImmutable(o instance) (id, bool) {
	tag, _ := o.integer("tag")
	if tag &= 0xff; tag == 0 || tag >= int64(len(immutableShapes)) {
		return null, false
	}
	o.shape = &immutableShapes[tag]
	return readWritten(o)
}

// readFields reads a small collection from its fields, which are in the order of their names: keys before values.
func readFields(o instance) (id, bool) {
	if slices.ContainsFunc(o.slots, func(s slot) bool { return s.name == null || bytes.HasSuffix(o.text(s.name), []byte("$outer")) }) {
		return null, false
	}
	half := len(o.slots) / 2
	for i, s := range o.slots {
		if o.shape.kind == record.Map && len(o.slots)%2 == 0 {
			s = o.slots[i/2+i%2*half]
		}
		o.push(s.value)
	}
	return o.finish()
}

// readBacked reads a collection whose elements start an array.
func readBacked(o instance) (id, bool) {
	array := o.nodes[o.field("array", "unsafeArray", "a", "elementData", "values")]
	if array.kind == record.Bytes {
		return o.add(array), true
	}
	if array.kind != record.List {
		return null, false
	}
	if count, ok := o.lookup("size0", "elementCount"); ok {
		n := o.nodes[count].moment.Seconds
		if array.primitive != 0 || uint64(n) > uint64(array.span.End-array.span.Start) {
			return null, false
		}
		array.span.End = array.span.Start + uint32(n)
	}
	array.label = o.label(o.shape.label)
	return o.add(array), true
}

func readWrapper(o instance) (id, bool) {
	v := o.field("c", "m")
	return v, o.nodes[v].kind == record.List || o.nodes[v].kind == record.Map
}

// readProxy reads a collection of Scala 2.13. The factory that would rebuild it names its class.
func readProxy(o instance) (id, bool) {
	factory := o.field("factory")
	if companion := o.member(factory, "factory"); companion != null {
		factory = companion
	}
	name := o.className(factory)
	name, _, _ = bytes.Cut(name[bytes.LastIndexByte(name, '.')+1:], []byte("$"))
	const longestName = 64
	if len(name) == 0 || len(name) > longestName {
		return null, false
	}
	o.pushWritten()
	label := o.endMade(append(o.made, name...))
	if bytes.HasSuffix(name, []byte("Set")) {
		return o.end(o.mark, record.List, record.Set, label), true
	}
	list := o.end(o.mark, record.List, record.Plain, label)
	if !bytes.HasSuffix(name, []byte("Map")) {
		return list, true
	}
	for _, pair := range o.children(list) {
		if o.nodes[pair].tag != record.Tuple || len(o.children(pair)) != 2 {
			return null, false
		}
		o.pushAll(o.children(pair))
	}
	return o.end(o.mark, record.Map, record.Plain, label), true
}

// readVector reads Scala 2.11's Vector, a trie of 32-way arrays. Where an index
// shares its leading digits with the focus, the lower displays are the newer.
func readVector(o instance) (id, bool) {
	const bits, levels = 5, 6
	displays := [levels]id{}
	for level, name := range [levels]string{"display0", "display1", "display2", "display3", "display4", "display5"} {
		displays[level] = o.field(name)
	}
	start, _ := o.integer("startIndex")
	end, ok := o.integer("endIndex")
	focus, _ := o.integer("focus")
	if !ok || start < 0 || focus < 0 || max(end, focus) > 1<<(bits*levels)-1 {
		return null, false
	}
	for index := start; index < end && o.err == nil; index++ {
		level := 0
		for (index^focus)>>(bits*(level+1)) != 0 {
			level++
		}
		v := displays[level]
		for ; level >= 0; level-- {
			array, place := o.children(v), int(index>>(bits*level))&(1<<bits-1)
			if place >= len(array) {
				return null, false
			}
			v = array[place]
		}
		o.push(v)
	}
	return o.finish()
}

func readQueue(o instance) (id, bool) {
	front, back := o.field("out"), o.field("in")
	if o.nodes[front].kind != record.List || o.nodes[back].kind != record.List {
		return null, false
	}
	o.pushAll(o.children(front))
	for _, v := range slices.Backward(o.children(back)) {
		o.push(v)
	}
	return o.finish()
}

func readTree(o instance) (id, bool) {
	root, ok := o.lookup("tree")
	if !ok || root != null && o.member(root, "key") == null || o.nodes[root].cyclic || int(o.nodes[root].depth) > o.limits.MaxDepth() {
		return null, false
	}
	o.pushTree(root)
	return o.finish()
}

func (o instance) pushTree(tree id) {
	if tree == null || o.err != nil {
		return
	}
	o.pushTree(o.member(tree, "left"))
	if o.push(o.member(tree, "key")); o.shape.kind == record.Map {
		o.push(o.member(tree, "value"))
	}
	o.pushTree(o.member(tree, "right"))
}

func readListMap(o instance) (id, bool) {
	before := o.field("$outer")
	key, hasKey := o.lookup("key")
	if !hasKey || o.nodes[before].kind != record.Map {
		return null, false
	}
	o.pushAll(o.children(before))
	o.push(key)
	o.push(o.field("value"))
	return o.finish()
}

// readCompactBuffer reads the values of groupByKey: two in fields, and the rest in an array.
func readCompactBuffer(o instance) (id, bool) {
	count, ok := o.integer("curSize")
	o.push(o.field("element0"))
	o.push(o.field("element1"))
	o.pushAll(o.children(o.field("otherElements")))
	if !ok || uint64(count) > uint64(len(o.pending)-o.mark) {
		return null, false
	}
	o.pending = o.pending[:o.mark+int(count)]
	return o.finish()
}

func readRow(o instance) (id, bool) {
	columns, values := o.children(o.member(o.field("schema"), "fields")), o.children(o.field("values"))
	if len(columns) != len(values) || o.nodes[o.field("values")].kind != record.List {
		return null, false
	}
	for i, column := range columns {
		name := o.member(column, "name")
		if o.nodes[name].kind != record.String {
			return null, false
		}
		o.push(name)
		o.push(values[i])
	}
	return o.end(o.mark, record.Struct, record.Row, record.Span{}), true
}
