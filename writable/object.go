package writable

import (
	"bytes"
	"math"

	"github.com/hfmt/hfmt/record"
)

// The names that an ObjectWritable gives a meaning of its own.
const (
	javaString        = "java.lang.String"
	javaObjectArray   = "[Ljava.lang.Object;"
	writableInterface = hadoopIO + "Writable"
	nullInstance      = hadoopIO + "ObjectWritable$NullInstance"
	compactArray      = hadoopIO + "ArrayPrimitiveWritable$Internal"
)

// primitive returns the shape of one of Java's primitive types, or nil.
func primitive[S string | []byte](name S) shape {
	switch string(name) {
	case "boolean":
		return boolean{}
	case "byte":
		return byteShape
	case "char":
		return char{}
	case "short":
		return shortShape
	case "int":
		return intShape
	case "long":
		return longShape
	case "float":
		return floatShape
	case "double":
		return doubleShape
	default:
		return nil
	}
}

// primitiveFor returns the primitive type that holds v, or "".
func primitiveFor(v record.Value) string {
	switch kind, tag := v.Kind(), v.Tag(); {
	case kind == record.Bool:
		return "boolean"
	case tag == record.Int8:
		return "byte"
	case tag == record.Int16:
		return "short"
	case kind == record.Int && (tag.Bits() == 32 || tag == record.Plain && v.Int() == int64(int32(v.Int()))):
		return "int"
	case kind == record.Int:
		return "long"
	case tag == record.Float32:
		return "float"
	case kind == record.Float:
		return "double"
	default:
		return ""
	}
}

// object is an ObjectWritable. Its value is that of the object inside.
type object struct {
	element bool // of an array, whose toString does not show its class
}

func (object) valueType() *record.Type { return &record.Type{Open: true} }

func (s object) read(d *decoder) {
	ref, last := d.tree.Next(), d.depth == 0
	d.descend()
	declared := readPayload(d, d.utf(), last)
	d.depth--
	if !s.element {
		d.remark(ref, aboutObject, "", declared)
	}
}

// readPayload reads what follows a declared class, and returns the class that toString shows.
func readPayload(d *decoder, declared []byte, last bool) []byte {
	switch s := primitive(declared); {
	case d.err != nil:
	case s != nil:
		s.read(d)
	case string(declared) == "void":
		d.tree.AddNull()
	case string(declared) == javaString:
		javaStringShape.read(d)
	case string(declared) == compactArray:
		primitiveArray{}.read(d)
	case bytes.HasPrefix(declared, []byte("[")):
		ref := d.tree.Begin(record.List, record.Plain)
		d.tree.End(ref, d.repeat(intShape, int64(d.Int32()), nil, object{element: true}))
	default:
		return readEnumOrWritable(d, declared, last)
	}
	return declared
}

// readEnumOrWritable tells the two apart by what follows: a constant's name has no dot, and ends the value.
func readEnumOrWritable(d *decoder, declared []byte, last bool) []byte {
	start := d.at
	switch name := d.utf(); {
	case string(name) == nullInstance:
		d.tree.AddNull()
		return d.utf()
	case bytes.IndexByte(name, '.') < 0 && !bytes.Equal(name, declared) && d.err == nil:
		d.at = start
		javaStringShape.read(d)
	default:
		d.memberNamed(name, last)
	}
	return declared
}

func (object) write(e *encoder, v record.Value) {
	const longestString = math.MaxUint16 / 3 // Hadoop's own writer cuts what may not fit
	switch name := primitiveFor(v); {
	case !e.descend():
	case name != "":
		e.UTF(name)
		primitive(name).write(e, v)
	case v.Kind() == record.Null:
		e.UTF(writableInterface)
		e.UTF(nullInstance)
		e.UTF(javaString)
	case v.Kind() == record.String && len(v.Bytes()) <= longestString:
		e.UTF(javaString)
		javaStringShape.write(e, v)
	case v.Kind() == record.List:
		e.UTF(javaObjectArray)
		e.Int32(int32(v.Len()))
		e.each(v, object{})
	default:
		c, content := e.classOf(v)
		if c == objectClass { // as a map's member; its bytes are gone
			c = textClass
		}
		e.UTF(c.name)
		e.UTF(c.name)
		c.write(e, content)
	}
	e.depth--
}

// primitiveArray is an ArrayPrimitiveWritable.
type primitiveArray struct{}

func (primitiveArray) valueType() *record.Type { return &record.Type{Kind: record.List, Open: true} }

func (primitiveArray) read(d *decoder) {
	start := d.at
	element := primitive(d.utf())
	if element == nil {
		d.failAt(start, "the elements' type is not a primitive one")
		return
	}
	ref := d.begin(record.List, record.Plain)
	d.end(ref, d.repeat(intShape, int64(d.Int32()), nil, element))
}

func (primitiveArray) write(e *encoder, v record.Value) {
	name := "int"
	n := e.length(v)
	if n > 0 {
		name = widestPrimitive(v)
	}
	e.UTF(name)
	e.Int32(int32(n))
	e.each(v, primitive(name))
}

// widestPrimitive returns the type for a list that is not empty. Writing then finds any element that does not fit.
func widestPrimitive(v record.Value) string {
	widest := primitiveFor(v.First())
	for element := range v.Elements() {
		switch name := primitiveFor(element); {
		case name == "" && element.Kind() == record.String && len(element.Bytes()) <= 3 && string(element.Bytes()) != "NaN":
			return "char"
		case name == "" || name != widest && (element.Kind() == record.Float || widest == "float" || widest == "double"):
			return "double"
		case name != widest:
			widest = "long"
		}
	}
	return widest
}

// enumSet is an EnumSetWritable: a List of the constants' names, or null.
type enumSet struct {
	class string // of the enum, which writing needs
}

func (*enumSet) valueType() *record.Type {
	return &record.Type{Kind: record.List, Tag: record.Set, Elem: &record.Type{Kind: record.String}}
}

func (*enumSet) read(d *decoder) {
	n := d.Int32()
	if n == nullLength {
		d.tree.AddNull()
	} else {
		ref := d.begin(record.List, record.Set)
		count := d.bounded(int64(n))
		for i := 0; i < count && d.err == nil; i++ {
			d.utf()
			javaStringShape.read(d)
		}
		d.end(ref, count)
	}
	if n <= 0 {
		d.Bytes() // the enum's class
	}
}

func (s *enumSet) write(e *encoder, v record.Value) {
	n := nullLength
	if v.Kind() != record.Null {
		n = e.length(v)
	}
	if s.class == "" {
		e.refuse("the enum's class is not known; give it in a layout such as 'enumset(com.example.Colour)'")
	}
	if e.Int32(int32(n)); n <= 0 {
		e.Bytes([]byte(s.class))
		return
	}
	for constant := range v.Elements() {
		e.UTF(s.class)
		javaStringShape.write(e, constant)
	}
}
