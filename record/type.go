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

// Depth is how much of a type a writer must know before its first record.
type Depth uint8

// The depths, from least to most.
const (
	Untyped Depth = iota // nothing: the format holds any value, or the user named the type
	Shallow              // all but the contents of a Map or Struct, as for a Writable class
	Names                // the names of the columns, as for a header row
	Deep                 // everything
)

// Needs is the Depth that a writer needs of keys and of values.
type Needs struct{ Key, Value Depth }

// AllTypes is what a format with a full schema, such as Parquet, needs.
var AllTypes = Needs{Deep, Deep}

// Covers reports whether s says all that needs asks for, with no look at the data. s may be nil.
func (s *Schema) Covers(needs Needs) bool {
	key, value := s.covers(needs)
	return key && value
}

func (s *Schema) covers(needs Needs) (key, value bool) {
	switch {
	case needs == Needs{}:
		return true, true
	case s == nil || s.Value == nil:
		return false, false
	case s.Key != nil:
		needs = needs.ofPair()
		return s.Key.closed(needs.Key), s.Value.closed(needs.Value)
	case s.Value.Open && s.Value.Kind == Null: // some records may even be pairs
		return false, false
	default:
		return true, s.Value.closed(needs.Value) && (needs.Value < Names || !s.Value.hasColumnsForKeys())
	}
}

// ofPair returns what is needed of a pair, whose columns are known without a look.
func (n Needs) ofPair() Needs { return Needs{n.Key.inside(), n.Value.inside()} }

// inside returns what is needed of a table's cells.
func (d Depth) inside() Depth {
	if d == Names {
		return Untyped
	}
	return d
}

func (t *Type) hasColumnsForKeys() bool {
	return t.Kind == Map && (t.Key == nil || t.Key.Open || t.Key.Kind == String)
}

func (t *Type) closed(depth Depth) bool {
	switch {
	case depth == Untyped:
		return true
	case t == nil:
		return false
	case !t.Open:
		return true
	case depth == Shallow:
		return t.Class != "" || t.Kind > List || t.Kind == List && t.Elem.closed(Shallow)
	case depth == Names:
		return t.Kind != Null && (t.Kind != Struct || len(t.Fields) > 0)
	default:
		return false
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
