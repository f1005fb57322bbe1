package record

import (
	"fmt"
	"slices"
	"strings"
)

// Schema gives the types of a file's records.
type Schema struct {
	Key   *Type // nil: the records are single values
	Value *Type
	// Avro is the schema's own text, if it came from an Avro file. It is what a copy of that file keeps.
	Avro string
}

// Type describes the values of a key, a value or a part of one. Any of them may be null.
type Type struct {
	Kind Kind // Null: no other value is known
	Tag  Tag
	// Open means that the kind, or the type of something inside, is known only from the data.
	Open bool
	// Class is the Writable class that the values were stored as, or should be.
	Class string
	// NullTag is the tag of a field's nulls: Plain, Missing or MaybeMissing.
	NullTag Tag

	Precision, Scale int     // of a Decimal; a Time or Timestamp has a Scale of 0 or NanoScale
	Key              *Type   // of a Map
	Elem             *Type   // of a List, or a Map's values
	Fields           []Field // of a Struct
}

// NanoScale is the Scale of times that need nanoseconds. Microseconds hold all others.
const NanoScale = 9

// Field is a column, or a field of a Struct.
type Field struct {
	Name string
	Type *Type
}

// Halves returns the types of the keys and of the values. One that s does not
// declare is Open, so both can go into another Schema. s may be nil.
func (s *Schema) Halves() (key, value *Type) {
	open := &Type{Open: true}
	switch {
	case s == nil || s.Value == nil || s.Key == nil && s.Value.Open && s.Value.Kind == Null:
		return open, open
	case s.Key == nil:
		return open, s.Value
	default:
		return s.Key, s.Value
	}
}

// StructOf returns the type of a Struct with the given fields, which is Open if one of them is.
func StructOf(tag Tag, fields []Field) *Type {
	open := slices.ContainsFunc(fields, func(f Field) bool { return f.Type.Open })
	return &Type{Kind: Struct, Tag: tag, Fields: fields, Open: open}
}

// ListOf returns the type of a List.
func ListOf(elem *Type) *Type { return &Type{Kind: List, Elem: elem, Open: elem.Open} }

// MapOf returns the type of a Map.
func MapOf(key, value *Type) *Type {
	return &Type{Kind: Map, Key: key, Elem: value, Open: key.Open || value.Open}
}

// String spells t as Spark's DDL does, such as "map<string,array<bigint>>".
// A type of which nothing is known is "any".
func (t *Type) String() string {
	if t == nil || t.Open && t.Kind == Null {
		return "any"
	}
	switch t.Kind {
	case Int:
		return map[int]string{8: "tinyint", 16: "smallint", 32: "int", 64: "bigint"}[t.Tag.Bits()]
	case Float:
		if t.Tag == Float32 {
			return "float"
		}
		return "double"
	case Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case Timestamp:
		if t.Tag == Plain {
			return "timestamp_ntz"
		}
	case Null:
		return "void"
	case Bytes:
		return "binary"
	case List:
		return "array<" + t.Elem.String() + ">"
	case Map:
		return "map<" + t.Key.String() + "," + t.Elem.String() + ">"
	case Struct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = quoteName(f.Name) + ":" + f.Type.String()
		}
		return "struct<" + strings.Join(fields, ",") + ">"
	}
	return t.Kind.String()
}

func quoteName(name string) string {
	if name != "" && !strings.ContainsFunc(name, endsWord) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}
