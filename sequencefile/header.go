package sequencefile

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// Compression says what a file compresses. The zero value is for options, and means "not chosen".
type Compression string

// The modes of compression.
const (
	NoCompression     Compression = "none"
	RecordCompression Compression = "record" // each value on its own
	BlockCompression  Compression = "block"  // keys and values, many records at a time
)

// Header is what a file says about itself.
type Header struct {
	Version              int
	KeyClass, ValueClass string // as stored, which in old files may be an alias such as "long"
	Compression          Compression
	Codec                string // a Java class; empty without compression
	Metadata             map[string]string
	Sync                 [16]byte // zero in version 1, which has no marks
	Size                 int64    // in bytes: where the records start
}

const (
	magic       = "SEQ"
	rcFileMagic = "RCF\x01"
	rcFileKey   = "org.apache.hadoop.hive.ql.io.RCFile$KeyBuffer"

	// maxSize is the most that Hadoop's sizes hold, and so a batch's spans.
	maxSize = math.MaxInt32

	markEscape = math.MaxUint32
	markSize   = 4 + len(Header{}.Sync)
)

// The version that brought each part of the header.
const (
	versionSync = iota + 2
	versionCompression
	versionBlocks
	versionCodec
	versionMetadata

	latestVersion = versionMetadata
)

// HasMagic reports whether a file that starts with these bytes claims to be a SequenceFile.
func HasMagic(head []byte) bool {
	// From a tab on, the fourth byte is likelier to be text than a version.
	return len(head) > len(magic) && string(head[:len(magic)]) == magic && head[len(magic)] < '\t'
}

// Mark returns the bytes of the file's sync marks.
func (h Header) Mark() (mark [20]byte) {
	binary.BigEndian.PutUint32(mark[:], markEscape)
	copy(mark[4:], h.Sync[:])
	return mark
}

func (h Header) appendTo(dst []byte) []byte {
	dst = append(append(dst, magic...), latestVersion)
	dst = appendText(appendText(dst, h.KeyClass), h.ValueClass)
	switch h.Compression {
	case RecordCompression:
		dst = appendText(append(dst, 1, 0), h.Codec)
	case BlockCompression:
		dst = appendText(append(dst, 1, 1), h.Codec)
	default:
		dst = append(dst, 0, 0)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(h.Metadata)))
	for _, key := range slices.Sorted(maps.Keys(h.Metadata)) {
		dst = appendText(appendText(dst, key), h.Metadata[key])
	}
	return append(dst, h.Sync[:]...)
}

func appendText(dst []byte, s string) []byte {
	return append(writable.AppendVInt(dst, int64(len(s))), s...)
}

// readHeader reads a header, and leaves in after it.
func readHeader(in *input, limits record.Limits) (Header, error) {
	start := in.offset
	if err := checkMagic(in); err != nil {
		return Header{}, record.Locate("", start, err)
	}
	c := cursor{in: in, at: len(magic)}
	h := Header{Version: max(int(c.uint(1)), 1), Metadata: map[string]string{}}
	h.KeyClass, h.ValueClass = c.className(h.Version), c.className(h.Version)
	c.compression(&h)
	if h.Version >= versionMetadata {
		c.metadata(&h, limits)
	}
	if h.Version >= versionSync {
		copy(h.Sync[:], c.bytes(len(h.Sync)))
	}
	switch {
	case is(c.err, io.EOF):
		return h, record.Locate("", start+int64(c.at), cutShort("the header"))
	case c.err != nil:
		return h, record.Locate("", start+int64(c.at), c.err)
	case h.KeyClass == rcFileKey:
		return h, record.Locate("", record.NoOffset, errRCFile())
	}
	h.Size = int64(c.at)
	in.skip(c.at)
	return h, nil
}

func checkMagic(in *input) error {
	var err error
	for n := 1; n <= len(magic)+1 && err == nil; n++ {
		err = in.fill(n)
	}
	head := in.unread()
	switch {
	case err != nil && !is(err, io.EOF):
		return err
	case len(head) == 0:
		return record.Errorf(record.ErrTruncated, "the file is empty: even a SequenceFile without records has a header")
	case err != nil && strings.HasPrefix(magic, string(head)):
		return cutShort("the header")
	case bytes.HasPrefix(head, []byte(rcFileMagic)):
		return errRCFile()
	case !HasMagic(head):
		return record.Errorf(record.ErrUnsupported, "not a SequenceFile: it starts with %q", head[:min(len(head), 8)])
	case head[len(magic)] > latestVersion:
		return record.Errorf(record.ErrUnsupported, "SequenceFile version %d is unknown; the latest is %d", head[len(magic)], latestVersion)
	}
	return nil
}

func errRCFile() error {
	return record.Errorf(record.ErrUnsupported, "this is a Hive RCFile, not a SequenceFile; have Hive copy the table to another format")
}

func cutShort(where string) error {
	return record.Errorf(record.ErrTruncated, "the file is truncated: it ends inside %s", where)
}

func (c *cursor) compression(h *Header) {
	compressed := h.Version >= versionCompression && c.uint(1) != 0
	blocks := h.Version >= versionBlocks && c.uint(1) != 0
	switch {
	case blocks && !compressed:
		c.fail(record.Errorf(record.ErrCorrupt, "the header is damaged: it has blocks, but no compression"))
	case blocks:
		h.Compression, h.Codec = BlockCompression, codec.Deflate.Class()
	case compressed:
		h.Compression, h.Codec = RecordCompression, codec.Deflate.Class()
	default:
		h.Compression = NoCompression
	}
	if compressed && h.Version >= versionCodec {
		h.Codec = c.className(h.Version)
	}
}

func (c *cursor) metadata(h *Header, limits record.Limits) {
	text := func() string {
		n := c.size("a metadata entry")
		if c.err == nil && !c.in.lacks(c.at+n) && c.at+n > limits.MaxRecordSize() {
			c.fail(limits.RecordTooLarge())
		}
		return string(c.bytes(n))
	}
	count := c.uint(4)
	if count > maxSize {
		c.fail(record.Errorf(record.ErrCorrupt, "the header is damaged: it has %d metadata entries", int32(count)))
	}
	for ; count > 0 && c.err == nil; count-- {
		key := text()
		h.Metadata[key] = text()
	}
}

func (c *cursor) className(version int) string {
	var n int
	if version < versionBlocks {
		n = int(c.uint(2))
	} else if n = c.size("a class name"); n > math.MaxUint16 {
		c.fail(record.Errorf(record.ErrCorrupt, "the header is damaged: a class name has %d bytes", n))
	}
	name := string(c.bytes(n))
	if name == "" {
		c.fail(record.Errorf(record.ErrCorrupt, "the header is damaged: a class name is empty"))
	}
	return name
}
