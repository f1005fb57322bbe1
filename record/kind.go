package record

// Kind says what a value is, whichever format it came from.
type Kind uint8

// The kinds of value. Those from List on have children.
const (
	Null      Kind = iota
	Bool           // true or false
	Int            // a 64-bit integer
	Float          // a 64-bit float, or a 32-bit one under [Float32]
	Decimal        // an exact number as JSON spells it, or NaN, Infinity or -Infinity
	String         // text, which may not be valid UTF-8
	Bytes          // binary data
	Date           // days since 1970-01-01
	Time           // a time of day, as a [Moment] on 1970-01-01
	Timestamp      // a [Moment]
	List           // values in order
	Map            // entries, whose keys are of any kind
	Struct         // entries, whose keys are the field names
)

var kindNames = [...]string{
	"null", "boolean", "integer", "float", "decimal", "string", "bytes",
	"date", "time", "timestamp", "list", "map", "struct",
}

// String names the kind for a message.
func (k Kind) String() string { return kindNames[k] }

// Tag says how a value was spelled where it came from, so that it can be
// written back the same way. Tags take no part in comparing values.
type Tag uint8

// The tags, grouped by the kind that they go with.
const (
	// Plain says nothing more than the kind. A plain Int has no width but what its value needs.
	Plain Tag = iota

	Int8  // Int
	Int16 // Int
	Int32 // Int
	Int64 // Int
	VInt  // Int: Hadoop's VIntWritable
	VLong // Int: Hadoop's VLongWritable

	Float32 // Float

	BigInt // Decimal: an integer beyond 64 bits

	LegacyUTF8 // String: Hadoop's UTF8 class
	Python2Str // String
	JSON       // String or Map from JSON, or an untyped CSV cell, where a string may stand for bytes, a date or NaN

	Opaque    // Bytes: the whole of a Writable whose class is unknown
	MD5       // Bytes
	ByteArray // Bytes: Python's bytearray

	Zoned   // Time or Timestamp with an offset from UTC; a plain one is a wall-clock reading
	Instant // Timestamp in UTC

	Tuple     // List
	Set       // List
	FrozenSet // List

	Sorted // Map: Hadoop's SortedMapWritable

	Row        // Struct: Spark's Row
	NamedTuple // Struct
	Object     // Struct: an inert object, whose first field is "$class"

	Missing      // Null: in a table's field, for an entry that a map lacked
	MaybeMissing // Null: in a field that has nulls of both meanings
)

// Bits returns the width that an Int's or a Float's tag gives it.
func (t Tag) Bits() int {
	switch t {
	case Int8:
		return 8
	case Int16:
		return 16
	case Int32, VInt, Float32:
		return 32
	default:
		return 64
	}
}
