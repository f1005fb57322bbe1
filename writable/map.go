package writable

import "github.com/hfmt/hfmt/record"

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
		switch c := d.classWithID(d.Int8(), fixed[:], table); c {
		case nil:
		case textClass, intClass, longClass, doubleClass:
			c.shape.read(d)
		default:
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
