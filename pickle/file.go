package pickle

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// The classes of a pickle file's keys and values.
const (
	keyClass   = "org.apache.hadoop.io.NullWritable"
	valueClass = "org.apache.hadoop.io.BytesWritable"
)

// What Java writes before the length of a byte[][], of its first item and of each later one.
const (
	arrayStart = javaser.Magic + "\x75\x72\x00\x03[[B\x4b\xfd\x19\x15\x67\x67\xdb\x37\x02\x00\x00\x78\x70"
	firstStart = "\x75\x72\x00\x02[B\xac\xf3\x17\xf8\x06\x08\x54\xe0\x02\x00\x00\x78\x70"
	laterStart = "\x75\x71\x00\x7e\x00\x02"
	lengthSize = 4
)

// CheckHeader returns an error unless h has the classes of Spark's pickle and object files.
func CheckHeader(h sequencefile.Header) error {
	if h.KeyClass != keyClass || h.ValueClass != valueClass {
		return record.Errorf(record.ErrUnsupported,
			"the file holds %s and %s, where Spark's pickle and object files have NullWritable and BytesWritable; read it as a sequencefile", h.KeyClass, h.ValueClass)
	}
	return nil
}

// HasMagic reports whether a record's value that starts with these bytes is from a pickle file. The first 100 are enough.
func HasMagic(value []byte) bool {
	rest, ok := bytes.CutPrefix(value[min(lengthSize, len(value)):], []byte(arrayStart))
	if !ok || len(rest) < lengthSize {
		return false
	}
	if binary.BigEndian.Uint32(rest) == 0 {
		return true
	}
	// An object file of byte arrays differs only in what they hold.
	rest, ok = bytes.CutPrefix(rest[lengthSize:], []byte(firstStart))
	if !ok || len(rest) < lengthSize+2 {
		return false
	}
	size, first, second := binary.BigEndian.Uint32(rest), rest[lengthSize], rest[lengthSize+1]
	if first == opProto {
		return size > 2 && second >= 2 && second <= highestProtocol
	}
	// Protocols 0 and 1 start as text might, so look at the end too, if it is here.
	rest = rest[lengthSize:]
	return (first == opMark && second == opList || first == opEmptyList && (second == opBinPut || second == opMark)) &&
		size > 2 && (uint64(size) > uint64(len(rest)) || rest[size-1] == opStop)
}

// pickleFinder finds the pickles in a record's value.
type pickleFinder struct {
	spans  []record.Span
	parser javaser.Parser
}

// find returns their places in value, which are valid until the next call.
func (f *pickleFinder) find(value []byte, limits record.Limits) ([]record.Span, error) {
	if f.findAsSparkWrites(value) {
		return f.spans, nil
	}
	defer f.parser.Reset()
	spans, err := f.parser.ByteArrays(value, limits)
	f.spans = append(f.spans[:0], spans...)
	return f.spans, err
}

// findAsSparkWrites spares the parser a value that has just the layout in the package's comment.
func (f *pickleFinder) findAsSparkWrites(value []byte) bool {
	rest := value
	lengthAfter := func(start string) int64 {
		if len(rest) < len(start)+lengthSize || string(rest[:len(start)]) != start {
			return -1
		}
		length := binary.BigEndian.Uint32(rest[len(start):])
		rest = rest[len(start)+lengthSize:]
		return int64(length)
	}
	if lengthAfter("") != int64(len(value)-lengthSize) {
		return false
	}
	count := lengthAfter(arrayStart)
	f.spans = f.spans[:0]
	for start := firstStart; count > 0; count, start = count-1, laterStart {
		size := lengthAfter(start)
		if size < 0 || size > int64(len(rest)) {
			return false
		}
		at := uint32(len(value) - len(rest))
		f.spans, rest = append(f.spans, record.Span{Start: at, End: at + uint32(size)}), rest[size:]
	}
	return count == 0 && len(rest) == 0
}

// Encoding is the record.Encoding of a pickle file's records, each of which
// holds many elements: a batch that has it is Packed. A plain 2-tuple is a pair.
type Encoding struct {
	Limits record.Limits
	// Transcode, if set, appends the bytes of Python 2's str as UTF-8. Many goroutines call it at once.
	Transcode func(dst, src []byte) ([]byte, error)
}

// Decode implements record.Encoding.
func (e Encoding) Decode(b *record.Batch) error {
	return (&window{Encoding: e, room: math.MaxInt64}).Decode(b)
}
