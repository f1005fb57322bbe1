package writable

import "github.com/hfmt/hfmt/record"

// classFor returns the class that holds values of type t: the one that they were
// stored as, or else the one that PySpark would choose and can read. A nil type
// gives NullWritable. A type that no such class holds is [record.ErrLossy].
func classFor(t *record.Type) (*Class, error) {
	switch {
	case t == nil:
		return nullClass, nil
	case t.Class != "":
		c, err := ForHeader(t.Class, "")
		if t.Tag == record.Opaque && err == nil {
			c = c.Raw()
		}
		return c, err
	case t.Kind == record.Null && t.Open:
		return nil, record.Errorf(record.ErrLossy, "no one Writable class holds values of different kinds")
	}
	if c := impliedClass(t.Kind, t.Tag); c != nil {
		return c, nil
	}
	return nil, noClassFor(t.Kind, t.Tag)
}

// Choose returns the class to write values of type t as, given what the user
// said: name and layout may be empty, and t may be nil if there is a name. A
// layout that served to read another class is set aside when name is a class
// that needs none. An unknown name renames t's own class, keeping its bytes.
// With lossy, values that no class holds become Text.
func Choose(name, layout string, t *record.Type, lossy bool) (*Class, error) {
	stored := ""
	if t != nil {
		stored = t.Class
	}
	if name != "" {
		return chooseNamed(name, layout, stored, t)
	}
	if layout != "" && stored != "" {
		return ForHeader(stored, layout)
	}
	if layout != "" && t != nil && t.Kind >= record.List {
		return nil, record.Errorf(record.ErrUsage, "a layout needs the name of the class to write; give it with --key-class or --value-class")
	}
	c, err := classFor(t)
	if err != nil && lossy {
		return textClass, nil
	}
	return c, err
}

func chooseNamed(name, layout, stored string, t *record.Type) (*Class, error) {
	if stored != "" && headerName(name) == stored {
		return Choose("", layout, t, false)
	}
	c, err := Lookup(name, layout)
	if err != nil {
		return nil, err
	}
	if own := builtIn(c.name); own != nil && !c.completes(own) && (stored != "" || hadoopClass(c.name) != nil) {
		return own, nil
	}
	if !c.Opaque() || stored == "" {
		return c, nil
	}
	from, err := classFor(t)
	if err != nil {
		return nil, err
	}
	renamed := *from
	renamed.name = c.name
	return &renamed, nil
}

// completes reports whether c is own, with a layout that only tells of the classes inside it.
func (c *Class) completes(own *Class) bool {
	switch c.shape.(type) {
	case *hadoopMap, *enumSet:
		return c.kind == own.kind && c.tag == own.tag
	default:
		return c.shape == shape(own)
	}
}

// impliedClass returns the class that a kind and a tag stand for, or nil.
func impliedClass(kind record.Kind, tag record.Tag) *Class {
	switch tag {
	case record.Int8:
		return byteClass
	case record.Int16, record.Int32: // PySpark 2 cannot read ShortWritable
		return intClass
	case record.VInt:
		return vintClass
	case record.VLong:
		return vlongClass
	case record.Float32:
		return floatClass
	case record.LegacyUTF8:
		return utf8Class
	case record.MD5:
		return md5Class
	case record.Sorted:
		return sortedMapClass
	case record.Opaque, record.Tuple:
		return nil
	}
	switch kind {
	case record.Null:
		return nullClass
	case record.Bool:
		return booleanClass
	case record.Int:
		return longClass
	case record.Float:
		return doubleClass
	case record.String:
		return textClass
	case record.Bytes:
		return bytesClass
	case record.Map, record.Struct:
		return mapClass
	default:
		return nil
	}
}

func noClassFor(kind record.Kind, tag record.Tag) error {
	switch {
	case tag == record.Opaque:
		return record.Errorf(record.ErrLossy, "they are stored bytes, not all of one class ('hfmt info' shows each file's)")
	case tag == record.BigInt:
		return record.Errorf(record.ErrLossy, "no Writable holds an integer beyond 64 bits, except as Text")
	case kind == record.List || tag == record.Tuple:
		return record.Errorf(record.ErrLossy,
			"no Writable that PySpark reads holds a list; a pickle file does, as do ArrayPrimitiveWritable and an ArrayWritable subclass with a layout such as 'array<text>'")
	default:
		return record.Errorf(record.ErrLossy, "no Writable that PySpark reads holds a %s, except as Text; a pickle file does", kind)
	}
}
