package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

const (
	longestMagic = 10
	headSize     = 256
)

// explain words a decoder's error. head is the start of the stored data, or nil
// if that has proved right.
func (c *Codec) explain(err error, head []byte, wholeFile bool) error {
	switch {
	case c.isMistaken(head):
		what, extension := identify(head)
		if !wholeFile {
			return record.Errorf(record.ErrCorrupt, "the data is %s, not %s", what, c.name)
		}
		advice := "so that it does not end in " + c.extension
		if extension != "" {
			advice = "to end in " + extension
		}
		return record.Errorf(errors.Join(record.ErrCorrupt, record.ErrUnsupported), "the data is %s, not %s; rename the file %s", what, c.name, advice)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return record.Errorf(record.ErrTruncated, "the %s stream is truncated", c.name)
	case errors.Is(err, record.ErrUnsupported):
		return err
	}
	return record.Errorf(record.ErrCorrupt, "the %s stream is corrupt: %s", c.name, err.Error())
}

// isMistaken reports whether head plainly starts something other than this codec's stream.
func (c *Codec) isMistaken(head []byte) bool {
	what, extension := identify(head)
	return what != "" && extension != c.extension
}

// identify names what starts with head, and the extension under which it is read.
func identify(head []byte) (what, extension string) {
	for _, known := range [...]struct{ magic, what, extension string }{
		{gzipMagic, "gzip", ".gz"},
		{"\x78\x01", "zlib", ".deflate"},
		{zlibHeader, "zlib", ".deflate"},
		{"\x78\xda", "zlib", ".deflate"},
		{"BZh", "bzip2", ".bz2"},
		{zstdMagic, "zstd", ".zst"},
		{lzopMagic, "lzop", ".lzo"},
		{snappyJavaMagic, "a snappy-java stream", ".snappy"},
		{snappyFramesMagic, "a Snappy stream", ".snappy"},
		{lz4FrameMagic, "an LZ4 frame", ".lz4"},
		{"LZ4Block", "an lz4-java block stream", ""},
		{"\xfd7zXZ\x00", "xz", ""},
		{"PK\x03\x04", "a zip archive", ""},
		{"SEQ\x06", "a SequenceFile", ""},
		{"PAR1", "Parquet", ""},
		{"Obj\x01", "Avro", ""},
	} {
		if hasMagic(head, known.magic) {
			return known.what, known.extension
		}
	}
	if isHadoopSnappy(head) {
		return "Hadoop's snappy", ".snappy"
	}
	if isText(head[:min(len(head), headSize)]) {
		return "plain text", ""
	}
	return "", ""
}

// isHadoopSnappy reports whether the first chunk states the size that its block implies.
func isHadoopSnappy(head []byte) bool {
	if len(head) <= 8 || head[4] != 0 {
		return false
	}
	size, _ := binary.Uvarint(head[8:])
	return size > 0 && size == uint64(min(binary.BigEndian.Uint32(head), snappyChunk))
}

func hasMagic(head []byte, magic string) bool {
	return len(head) >= len(magic) && string(head[:len(magic)]) == magic
}

// isText reports whether head is UTF-8 without control characters, and longer than a cut magic.
func isText(head []byte) bool {
	const shortest = 4
	whole := head
	for len(whole) > 0 && len(whole) > headSize-utf8.UTFMax && !utf8.Valid(whole) {
		whole = whole[:len(whole)-1]
	}
	return len(head) >= shortest && utf8.Valid(whole) && !bytes.ContainsFunc(whole, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r'
	})
}
