// Package pickle reads and writes Python's pickles, and the files of them that
// PySpark's saveAsPickleFile writes and pickleFile reads.
//
// [Unmarshal] and [Marshal] convert one pickle; [Open], [Elements] and [Create]
// work with a file. They take plain Go values and structs, and the types package
// of github.com/nlpodyssey/gopickle for what only Python has, such as tuples and sets.
//
// The decoder itself is this package's own, for protocols 0 to 5: gopickle's is
// several times slower than CPython and trusts the lengths in its input, so it
// serves only as a second opinion in tests. Nothing in a pickle is ever run. An
// object of a class that is not built in becomes inert data, an [Object]. Cycles,
// great depth and exponential sharing are refused, by record.Limits.
//
// Pickles are written in protocol 4, which every Python from 3.4 on loads.
//
// # Layout
//
// A pickle file is a SequenceFile of NullWritable keys and BytesWritable values,
// with two levels of batching. Integers are big-endian.
//
//	value  = int32 size, a Java serialization stream of a byte[][] with up to 10 items
//	item   = a pickle of a list of up to batchSize elements
//	stream = ac ed 00 05, 75, description of "[[B", int32 count,
//	         75, description of "[B", int32 size, item,
//	         (75, 71 00 7e 00 02, int32 size, item)*
package pickle
