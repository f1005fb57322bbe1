// Package sequencefile reads and writes Hadoop's SequenceFiles and MapFiles.
//
// [Open], [Pairs] and [Create] work with Go values in a local file. Below them,
// [Reader] and [Writer] pass records as stored bytes over plain io interfaces,
// so they need not know a record's class, and a [File] is read as splits on many
// cores. Damage is a *[record.Error] with a byte offset, also where Hadoop would
// stop without a word.
//
// # Layout
//
// Integers are big-endian. A text is a vint length and that many bytes.
//
//	file    = header, then records and marks in any order, or blocks
//	header  = "SEQ", version byte,
//	          key class, value class     texts; before version 4, with a uint16 length
//	          compressed byte            from version 3
//	          block-compressed byte      from version 4
//	          codec class                a text, from version 5, if compressed
//	          metadata                   from version 6: int32 count, pairs of texts
//	          sync value                 16 bytes, from version 2
//	mark    = ff ff ff ff, sync value
//	record  = int32 size of key and value, int32 size of key, key, value
//	block   = mark, vint count of records, four sections
//	section = vint size, one codec stream
//
// Under record compression, each value is one codec stream. A block's sections
// hold the sizes of its keys as vints, the keys, the sizes of its values, and
// the values. Versions 1 to 6 are read, and version 6 is written.
//
// A MapFile is a directory of two SequenceFiles: "data", in the order of its
// keys, and "index", which gives the offsets of some of those keys.
package sequencefile
