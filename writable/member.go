package writable

import "github.com/hfmt/hfmt/record"

// A member is a Writable inside another that names its class, as the entries of
// a MapWritable are. One with fields shows that name in a first field.
const classField = "$class"

// scope holds the types that a layout defines, by name.
type scope map[string]*Class

// class returns the class that a value's bytes name, or nil.
func (s *scope) class(name []byte) *Class {
	if s != nil {
		if c := (*s)[string(name)]; c != nil {
			return c
		}
	}
	return builtIn(name)
}

func (d *decoder) unknownClass(name []byte) {
	d.Fail(record.Errorf(record.ErrUnsupported,
		"it holds the unknown class %q; define that in a layout, as in 'com.example.Point = {x:int, y:int}; MapWritable', or pass --raw", name))
}

// member reads a value of class c, so that encoder.classOf gives c again.
func (d *decoder) member(c *Class) {
	ref, maps := d.tree.Next(), d.maps
	d.maps = nil // Hadoop makes a new object for each member
	if c.kind == record.Struct {
		d.begin(record.Struct, record.Object)
		d.name(classField)
		d.name(c.name)
		d.name("value")
		c.read(d)
		d.end(ref, 2)
	} else if c.read(d); impliedClass(c.kind, c.tag) != c {
		d.remark(ref, aboutClass, c.name, nil)
	}
	d.maps = maps
}

// memberNamed reads a member, whose class may be unknown if the member is all that is left.
func (d *decoder) memberNamed(name []byte, last bool) {
	switch c := d.scope.class(name); {
	case c != nil:
		d.member(c)
	case last && d.err == nil:
		ref := d.begin(record.Struct, record.Object)
		d.name(classField)
		d.tree.AddBytes(record.String, record.Plain, name)
		d.name("value")
		opaqueShape.read(d)
		d.end(ref, 2)
	default:
		d.unknownClass(name)
	}
}

// classOf returns the class to write a member as, and the value to give that
// class. Like PySpark, it gives an integer of no width the narrower class that holds it.
func (e *encoder) classOf(v record.Value) (*Class, record.Value) {
	if name, ok := remarksOn(v).find(aboutClass); ok && e.scope.class(name) != nil {
		return e.scope.class(name), v
	}
	kind, tag := v.Kind(), v.Tag()
	if name, content, ok := asObject(v); ok {
		if c := e.scope.class(name); c != nil {
			return c, content
		}
		if content.Tag() == record.Opaque || isJSONString(content) {
			return newClass(string(name), opaqueShape), content
		}
	}
	if kind == record.Int && tag == record.Plain && v.Int() == int64(int32(v.Int())) {
		return intClass, v
	}
	if c := impliedClass(kind, tag); c != nil {
		return c, v
	}
	if !e.lossy {
		e.Fail(noClassFor(kind, tag))
	}
	return textClass, v
}

// asObject takes apart {"$class": name, "value": content}, which a table gives back as a Row.
func asObject(v record.Value) (name []byte, content record.Value, ok bool) {
	if v.Kind() != record.Struct || v.Len() != 2 {
		return nil, v, false
	}
	class, content := v.Field(classField), v.Field("value")
	if class.Kind() != record.String || !content.Present() {
		return nil, v, false
	}
	return class.Bytes(), content, true
}

// instance is a class name, as writeUTF writes it, and then a Writable of that class.
type instance struct{}

func (instance) valueType() *record.Type { return &record.Type{Open: true} }

func (instance) read(d *decoder) {
	last := d.depth == 0
	d.descend()
	d.memberNamed(d.utf(), last)
	d.depth--
}

func (instance) write(e *encoder, v record.Value) {
	if c, content := e.classOf(v); e.descend() {
		e.UTF(c.name)
		c.write(e, content)
	}
	e.depth--
}
