package javaser

import (
	"strings"

	"github.com/hfmt/hfmt/record"
)

// shape says what the objects of a well-known class stand for.
type shape struct {
	name string // ending in *: every class whose name starts so
	// read reports false if the object is not laid out as expected.
	read func(instance) (id, bool)
	form
	withoutFields bool // its writeObject leaves the fields out
}

// form is what a collection becomes. The label is the word that its toString starts with.
type form struct {
	kind  record.Kind
	tag   record.Tag
	label string
}

// Java's collections print with no word, and sql.Timestamp unlike the other times.
const (
	javaLabel = "java"
	noneLabel = "None"
	sqlLabel  = "sql"
)

const (
	moduleProxy = "scala.runtime.ModuleSerializationProxy"
	immutable   = "scala.collection.immutable."
	mutable     = "scala.collection.mutable."
	catalyst    = "org.apache.spark.sql.catalyst.expressions."
)

var (
	javaList = form{record.List, record.Plain, javaLabel}
	javaSet  = form{record.List, record.Set, javaLabel}
	javaMap  = form{record.Map, record.Plain, javaLabel}
	scalaSet = form{record.List, record.Set, "Set"}
	scalaMap = form{record.Map, record.Plain, "Map"}
)

// shapes lists the commonest classes first.
var shapes = [...]shape{
	{name: "scala.Tuple*", read: readTuple},
	{name: "java.lang.Integer", read: readBoxed},
	{name: "java.lang.Long", read: readBoxed},
	{name: "java.lang.Double", read: readBoxed},
	{name: "java.lang.Number"},
	{name: "java.lang.Float", read: readBoxed},
	{name: "java.lang.Short", read: readBoxed},
	{name: "java.lang.Byte", read: readBoxed},
	{name: "java.lang.Boolean", read: readBoxed},
	{name: "java.lang.Character", read: readBoxed},
	{name: moduleProxy},
	{name: "scala.Some", read: readSome},
	{name: "scala.None$", read: readNone},

	{name: "java.math.BigInteger", read: readBigInteger},
	{name: "java.math.BigDecimal", read: readBigDecimal},
	{name: "scala.math.BigInt", read: readScalaNumber},
	{name: "scala.math.BigDecimal", read: readScalaNumber},
	{name: "java.util.UUID", read: readUUID},
	{name: "java.util.Date", read: readDate},
	{name: "java.sql.Date", read: readSQLDate},
	{name: "java.sql.Timestamp", read: readSQLTimestamp},
	{name: "java.time.Ser", read: readJavaTime},

	{name: "java.util.ArrayList", read: readWritten, form: javaList},
	{name: "java.util.LinkedList", read: readWritten, form: javaList},
	{name: "java.util.ArrayDeque", read: readWritten, form: javaList},
	{name: "java.util.HashSet", read: readWritten, form: javaSet},
	{name: "java.util.LinkedHashSet", read: readWritten, form: javaSet},
	{name: "java.util.TreeSet", read: readTreeSet, form: javaSet},
	{name: "java.util.HashMap", read: readWritten, form: javaMap},
	{name: "java.util.LinkedHashMap", read: readWritten, form: javaMap},
	{name: "java.util.TreeMap", read: readWritten, form: javaMap},
	{name: "java.util.Hashtable", read: readWritten, form: javaMap},
	{name: "java.util.concurrent.ConcurrentHashMap", read: readConcurrentMap, form: javaMap},
	{name: "java.util.CollSer", read: readImmutable},
	{name: "java.util.Arrays$ArrayList", read: readBacked, form: javaList},
	{name: "java.util.Vector", read: readBacked, form: javaList},
	{name: "java.util.Collections$EmptyList", read: readFields, form: javaList},
	{name: "java.util.Collections$EmptySet", read: readFields, form: javaSet},
	{name: "java.util.Collections$EmptyMap", read: readFields, form: javaMap},
	{name: "java.util.Collections$SingletonList", read: readFields, form: javaList},
	{name: "java.util.Collections$SingletonSet", read: readFields, form: javaSet},
	{name: "java.util.Collections$SingletonMap", read: readFields, form: javaMap},
	{name: "java.util.Collections$Unmodifiable*", read: readWrapper},
	{name: "java.util.Collections$Synchronized*", read: readWrapper},

	// Scala 2.13 writes nearly every collection through one proxy.
	{name: "scala.collection.generic.DefaultSerializationProxy", read: readProxy},
	{name: immutable + "ArraySeq$of*", read: readBacked, form: form{record.List, record.Plain, "ArraySeq"}},
	{name: mutable + "ArraySeq$of*", read: readBacked, form: form{record.List, record.Plain, "ArraySeq"}},
	{name: immutable + "Set$Set*", read: readFields, form: scalaSet},
	{name: immutable + "Set$EmptySet$", read: readFields, form: scalaSet},
	{name: immutable + "Map$Map*", read: readFields, form: scalaMap},
	{name: immutable + "Map$EmptyMap$", read: readFields, form: scalaMap},

	// Scala 2.11 and 2.12.
	{name: immutable + "List$SerializationProxy", read: readWritten, form: form{record.List, record.Plain, "List"}},
	{name: immutable + "Nil$", read: readFields, form: form{record.List, record.Plain, "List"}},
	{name: immutable + "Vector", read: readVector, form: form{record.List, record.Plain, "Vector"}},
	{name: immutable + "Queue", read: readQueue, form: form{record.List, record.Plain, "Queue"}},
	{name: immutable + "HashSet$SerializationProxy", read: readWritten, form: scalaSet},
	{name: immutable + "HashMap$SerializationProxy", read: readWritten, form: scalaMap},
	{name: immutable + "TreeSet", read: readTree, form: form{record.List, record.Set, "TreeSet"}},
	{name: immutable + "TreeMap", read: readTree, form: scalaMap},
	{name: immutable + "ListMap$Node", read: readListMap, form: scalaMap},
	{name: immutable + "ListMap$EmptyListMap$", read: readFields, form: scalaMap},
	{name: mutable + "WrappedArray$of*", read: readBacked, form: form{record.List, record.Plain, "WrappedArray"}},
	{name: mutable + "ArrayBuffer", read: readBacked, form: form{record.List, record.Plain, "ArrayBuffer"}},
	{name: mutable + "ListBuffer", read: readWritten, form: form{record.List, record.Plain, "ListBuffer"}, withoutFields: true},
	{name: mutable + "HashSet", read: readWritten, form: scalaSet},
	{name: mutable + "LinkedHashSet", read: readWritten, form: scalaSet},
	{name: mutable + "HashMap", read: readWritten, form: scalaMap},
	{name: mutable + "LinkedHashMap", read: readWritten, form: scalaMap},

	{name: "org.apache.spark.util.collection.CompactBuffer", read: readCompactBuffer, form: form{record.List, record.Plain, "CompactBuffer"}},
	{name: catalyst + "GenericRow", read: readBacked, form: form{record.List, record.Plain, rowLabel}},
	{name: catalyst + "GenericRowWithSchema", read: readRow},
}

// rowLabel marks a Row that has no names.
const rowLabel = "Row"

func shapeOf(class []byte) *shape {
	if len(class) == 0 || class[0] == '[' {
		return nil
	}
	for i := range shapes {
		name, isPrefix := strings.CutSuffix(shapes[i].name, "*")
		if (len(class) == len(name) || isPrefix && len(class) > len(name)) && string(class[:len(name)]) == name {
			return &shapes[i]
		}
	}
	return nil
}
