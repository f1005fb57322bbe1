package record

// Schema gives the types of a file's records.
type Schema struct {
	Key   *Type // nil: the records are single values
	Value *Type
}

// Type describes the values of a key, a value or a part of one. Any of them may be null.
type Type struct {
	Kind Kind // Null: no other value is known
	Tag  Tag
	// Open means that the kind, or the type of something inside, is known only from the data.
	Open bool
	// Class is the Writable class that the values were stored as, or should be.
	Class string

	Precision, Scale int     // of a Decimal
	Key              *Type   // of a Map
	Elem             *Type   // of a List, or a Map's values
	Fields           []Field // of a Struct
}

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
