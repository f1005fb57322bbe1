package writable

import (
	"cmp"
	"math"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// entry is a map's key and value, ready to be written.
type entry [2]member

type member struct {
	id    int8
	class *Class
	value record.Value
}

func (s *hadoopMap) write(e *encoder, v record.Value) {
	entriesStart, tableStart := len(e.entries), len(e.classes)
	table, stored := remarksOn(v).find(aboutTable)
	if stored {
		e.classes = readTable(&Input{data: table}, e.classes)
	}
	if fixed := fixedClasses(); e.descend() && e.hasEntries(v) {
		e.gather(v, fixed[:], tableStart, 1)
	}
	entries := e.entries[entriesStart:]
	var room [16]place
	places := room[:0]
	for i := range entries {
		places = append(places, place(i))
	}
	if !stored || v.Tag() != s.tag {
		s.arrange(e, entries, places)
	}
	e.writeTable(e.classes[tableStart:])
	e.Int32(int32(len(entries)))
	for i := 0; i < len(entries) && e.err == nil; i++ {
		for _, m := range &entries[places[i].index()] {
			e.Int8(m.id)
			var done bool
			if e.buf, done = m.class.quick.append(e.buf, m.value); !done {
				m.class.write(e, m.value)
			}
		}
	}
	e.pop(entriesStart, tableStart)
}

// pop leaves a map, and drops what was gathered for it.
func (e *encoder) pop(entriesStart, tableStart int) {
	clear(e.entries[entriesStart:])
	e.entries, e.classes = e.entries[:entriesStart], e.classes[:tableStart]
	e.depth--
}

func (e *encoder) writeTable(table []listing) {
	e.Int8(int8(len(table)))
	for _, l := range table {
		e.Int8(l.id)
		if l.name == nil {
			e.UTF(l.class.name)
		} else {
			e.Int16(int16(len(l.name)))
			e.Raw(l.name)
		}
	}
}

// gather pushes v's entries, and the listings that they add to the table, whose ids run up from firstID.
func (e *encoder) gather(v record.Value, fixed []*Class, tableStart, firstID int) {
	inTable := v.Kind() == record.Struct // a null that was taken out into a new map is only a null
	for key, value := range v.Entries() {
		if inTable && value.Tag() == record.Missing {
			continue
		}
		if inTable && value.Tag() == record.MaybeMissing && !e.lossy {
			e.refuse("the table does not say whether this null was a NullWritable or an entry that its map lacked")
		}
		var next entry
		for i, item := range [...]record.Value{key, value} {
			m := &next[i]
			m.class, m.value = e.classOf(item)
			m.id = e.idOf(m.class, fixed, tableStart, firstID)
		}
		if e.err != nil {
			e.path = append(e.path, string(AppendString(nil, key)))
			return
		}
		e.entries = append(e.entries, next)
	}
}

func (e *encoder) idOf(c *Class, fixed []*Class, tableStart, firstID int) int8 {
	if i := slices.Index(fixed, c); i >= 0 {
		return int8(firstFixedID + i)
	}
	id := firstID
	for _, l := range e.classes[tableStart:] {
		if string(l.name) == c.name || l.class != nil && l.class.name == c.name {
			return l.id
		}
		id = max(id, int(l.id)+1)
	}
	if id > math.MaxInt8 {
		e.refuse("a map holds more classes than it has ids for")
	}
	e.classes = append(e.classes, listing{id: int8(id), class: c})
	return int8(id)
}

// A place orders an entry: its hash bucket is in the high half, and its index in the low.
type place uint64

func (p place) index() uint32 { return uint32(p) }

// placeIn returns where a new java.util.HashMap of count entries holds the key that was put in at index.
func placeIn(count, index int, key record.Value) place {
	buckets := 16
	for count > buckets/4*3 {
		buckets *= 2
	}
	hash := uint32(Hash(key))
	return place((hash^hash>>16)&uint32(buckets-1))<<32 | place(index)
}

// arrange sorts places into the order that Hadoop would write the entries in.
func (s *hadoopMap) arrange(e *encoder, entries []entry, places []place) {
	if s.tag == record.Sorted {
		e.sortByKey(entries, places)
		if n := len(places); n > 0 && entries[places[0].index()][0].id != entries[places[n-1].index()][0].id {
			e.refuse("the keys of a sorted map must all be of one class")
		}
		return
	}
	for i := range entries {
		places[i] = placeIn(len(entries), i, entries[i][0].value)
	}
	slices.Sort(places)
	for len(places) > 1 {
		n := 1
		for n < len(places) && places[n]>>32 == places[0]>>32 {
			n++
		}
		if n > 1 { // equal keys would be in one bucket
			e.sortByKey(entries, places[:n])
			slices.Sort(places[:n])
		}
		places = places[n:]
	}
}

// sortByKey also refuses a key that stands twice.
func (e *encoder) sortByKey(entries []entry, places []place) {
	compare := func(p, q place) int {
		a, b := &entries[p.index()][0], &entries[q.index()][0]
		if a.id != b.id {
			return cmp.Compare(a.id, b.id)
		}
		return Compare(a.value, b.value)
	}
	slices.SortStableFunc(places, compare)
	for i := 1; i < len(places) && !e.lossy; i++ {
		if compare(places[i-1], places[i]) == 0 {
			e.refuse("%s is a key twice, and Hadoop would keep only one", entries[places[i].index()][0].value.Describe())
		}
	}
}
