// Package writable reads and writes Hadoop's Writables, and gives their
// toString, hashCode and sort order.
//
// A Writable's bytes carry no type: the class name comes from the file. [Lookup]
// turns that name into a [Class], which converts between bytes and the values of
// package record. It knows Hadoop's own classes and those of Hive, HBase, Nutch,
// Mahout and Flume. Any other class is opaque bytes, unless a layout such as
// "id:vlong, name:text, tags:list<text>" gives its fields. A [Codec] converts to
// and from Go types, and a caller's own type can be a [Writable].
//
// Numbers are big-endian. The main classes are stored as:
//
//	NullWritable          nothing
//	Boolean, ByteWritable 1 byte
//	Short, Int, Long      2, 4 and 8 bytes
//	Float, Double         IEEE 754, 4 and 8 bytes
//	VInt, VLong           -112..127 as one byte; else a byte for sign and size, then 1 to 8 bytes
//	Text                  vint length, bytes
//	BytesWritable         int32 length, bytes
//	UTF8                  uint16 length, Java's modified UTF-8
//	MD5Hash               16 bytes
//	ArrayWritable         int32 count, elements of a class that is stored nowhere
//	MapWritable           1 byte count of (id, class name), int32 count of (id, key, id, value)
//	ObjectWritable        the declared class's name, then a payload that depends on it
package writable
