// Package codec compresses and decompresses data as Hadoop's codecs do.
//
// A codec's stream is the same for a whole file, a record-compressed value and
// a section of a SequenceFile block. [Codec.Compress] and [Codec.Decompress]
// handle a stream in memory; [Codec.NewWriter] and [Codec.NewReader] handle one
// of any length. A nil *Codec means no compression, and all its methods work.
//
// # Layouts
//
// Deflate is zlib (RFC 1950). Gzip, Bzip2 and Zstd are the standard formats.
// Snappy, LZ4 and LZO put raw blocks of their kind in Hadoop's own framing,
// which has no magic and no checksum. Integers are big-endian:
//
//	stream = block*
//	block  = int32 plainLength, then chunks until they hold that many plain bytes
//	chunk  = int32 storedLength, raw block
//
// Lzop is the container of the lzop program:
//
//	stream = magic, header, block*, int32 0
//	block  = int32 plainLength, int32 storedLength, checksums, raw LZO1X block
//
// Streams may be joined. One that is cut short is an error wherever the layout
// can tell, also where Hadoop stops silently.
package codec
