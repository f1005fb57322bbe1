package writable

import (
	"cmp"
	"math"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// hadoopMap is a MapWritable or a SortedMapWritable.
type hadoopMap struct {
	tag    record.Tag
	reused bool // Hadoop may read every record into one object, which remembers class ids
}

// firstFixedID is the id of fixedClass(0). Other classes are listed in each map's own table.
const firstFixedID = -127

// fixedClasses returns the classes that have an id in every map, in the order
// of their ids. ArrayWritable and TwoDArrayWritable cannot be read, and are nil.
func fixedClasses() [15]*Class {
	return [...]*Class{
		nil, booleanClass, bytesClass, floatClass, intClass, longClass, mapClass, md5Class,
		nullClass, objectClass, sortedMapClass, textClass, nil, vintClass, vlongClass,
	}
}

// listing is a line of a map's class table.
type listing struct {
	id    int8
	name  []byte
	class *Class // nil: not looked up yet, or unknown
}

func (s *hadoopMap) valueType() *record.Type {
	return &record.Type{Kind: record.Map, Tag: s.tag, Open: true}
}

// readTable appends the listings of a class table.
func readTable(in *Input, table []listing) []listing {
	for n := in.bounded(int64(in.Int8())); n > 0 && in.err == nil; n-- {
		table = append(table, listing{id: in.Int8(), name: in.utf()})
	}
	return table
}

func (s *hadoopMap) read(d *decoder) {
	var room [4]listing
	site := mapSite{shape: s, start: d.at}
	table := readTable(&d.Input, room[:0])
	site.end = d.at
	count := d.Count()
	ref := d.begin(record.Map, s.tag)
	fixed := fixedClasses()
	for i := 0; i < 2*count && d.err == nil; i++ {
		if d.maps != nil && s.reused {
			site.ids = append(site.ids, d.at)
		}
		if c := d.classWithID(d.Int8(), fixed[:], table); c != nil {
			d.member(c)
		}
	}
	if d.end(ref, count); d.err != nil {
		return
	}
	d.remark(ref, aboutTable, "", d.data[site.start:site.end])
	if d.maps != nil && s.reused {
		*d.maps = append(*d.maps, site)
	}
}

// classWithID returns the class of a map's member, or fails and returns nil.
func (d *decoder) classWithID(id int8, fixed []*Class, table []listing) *Class {
	if i := int(id) - firstFixedID; uint(i) < uint(len(fixed)) {
		if fixed[i] == nil {
			d.Fail(record.Errorf(record.ErrUnsupported,
				"it holds a class whose bytes do not describe themselves, such as the ArrayWritable that PySpark makes of a tuple; --raw shows the bytes"))
		}
		return fixed[i]
	}
	for i := range table {
		if l := &table[i]; l.id == id {
			if l.class == nil {
				l.class = d.scope.class(l.name)
			}
			if l.class == nil {
				d.unknownClass(l.name)
			}
			return l.class
		}
	}
	d.failAt(d.at-1, "the class id %d is not in the map's table", id)
	return nil
}

// entry is a map's key and value, ready to be written.
type entry struct {
	members [2]member
	hash    uint32
	order   uint32 // of insertion
}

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
	if !stored || v.Tag() != s.tag {
		s.arrange(e, entries)
	}
	e.writeTable(e.classes[tableStart:])
	e.Int32(int32(len(entries)))
	for i := 0; i < len(entries) && e.err == nil; i++ {
		for _, m := range &entries[i].members {
			e.Int8(m.id)
			m.class.write(e, m.value)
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
	var order uint32
	for key, value := range v.Entries() {
		next := entry{order: order}
		for i, item := range [...]record.Value{key, value} {
			m := &next.members[i]
			m.class, m.value = e.classOf(item)
			m.id = e.idOf(m.class, fixed, tableStart, firstID)
		}
		if e.err != nil {
			e.path = append(e.path, string(AppendString(nil, key)))
			return
		}
		e.entries = append(e.entries, next)
		order++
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

// arrange puts entries in the order that Hadoop would write them in.
func (s *hadoopMap) arrange(e *encoder, entries []entry) {
	for i := range entries {
		entries[i].hash = spread(Hash(entries[i].members[0].value))
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if s.tag != record.Sorted && a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return cmp.Or(cmp.Compare(a.members[0].id, b.members[0].id), Compare(a.members[0].value, b.members[0].value))
	})
	for i := 1; i < len(entries); i++ {
		switch a, b := &entries[i-1].members[0], &entries[i].members[0]; {
		case a.id != b.id && s.tag == record.Sorted:
			e.refuse("the keys of a sorted map must have one class, not %s and %s", a.class.shortName(), b.class.shortName())
		case a.id == b.id && Compare(a.value, b.value) == 0 && !e.lossy:
			e.refuse("%s is a key twice, and Hadoop would keep only one", a.value.Describe())
		}
	}
	if s.tag != record.Sorted {
		sortAsHashMap(entries)
	}
}

func spread(hash int32) uint32 { return uint32(hash) ^ uint32(hash)>>16 }

// sortAsHashMap gives the order in which a new java.util.HashMap would hold the entries.
func sortAsHashMap(entries []entry) {
	size := uint32(16)
	for uint32(len(entries)) > size/4*3 {
		size *= 2
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.hash&(size-1), b.hash&(size-1)), cmp.Compare(a.order, b.order))
	})
}
