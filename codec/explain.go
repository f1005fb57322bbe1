package codec

import (
	"bytes"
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
func (c *Codec) explain(err error, head []byte) error {
	if mistake := c.mistaken(head); mistake != nil {
		return mistake
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return record.Errorf(record.ErrTruncated, "the %s stream is truncated", c.name)
	case errors.Is(err, record.ErrUnsupported):
		return err
	}
	return record.Errorf(record.ErrCorrupt, "the %s stream is corrupt: %s", c.name, err.Error())
}

// mistaken returns an error if head plainly starts something other than this codec's stream.
func (c *Codec) mistaken(head []byte) error {
	what, extension := identify(head[:min(len(head), headSize)])
	switch {
	case what == "" || extension == c.extension:
		return nil
	case extension == "":
		return record.Errorf(record.ErrCorrupt, "the data is %s, not %s; a file of it must not end in %s", what, c.name, c.extension)
	}
	return record.Errorf(record.ErrCorrupt, "the data is %s, not %s; a file of it must end in %s", what, c.name, extension)
}

// identify names what starts with head, and the extension under which it is read.
func identify(head []byte) (what, extension string) {
	for _, known := range [...]struct{ magic, what, extension string }{
		{gzipMagic, "gzip", ".gz"},
		{"\x78\x01", "zlib", ".deflate"},
		{"\x78\x9c", "zlib", ".deflate"},
		{"\x78\xda", "zlib", ".deflate"},
		{"BZh", "bzip2", ".bz2"},
		{"\x28\xb5\x2f\xfd", "zstd", ".zst"},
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
	if isText(head) {
		return "plain text", ""
	}
	return "", ""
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
