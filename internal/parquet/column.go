package parquet

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/grow"
	"github.com/hfmt/hfmt/record"
)

// levelRoom is kept free before a column's values, so that they need not move to make a page with few runs of levels.
const levelRoom = headerRoom + 64

// column is some whole rows of one leaf. Reset it before use.
type column struct {
	definitions, repetitions []byte
	body                     []byte // levelRoom bytes, and then the values
	late                     int    // where in the values one of the last starts, or their end
}

func (c *column) reset() {
	c.definitions, c.repetitions, c.body = c.definitions[:0], c.repetitions[:0], grow.Untouched(c.body[:0], levelRoom)[:levelRoom]
	c.late = 0
}

func (c *column) values() []byte { return c.body[levelRoom:] }

func (c *column) size() int { return len(c.definitions) + len(c.repetitions) + len(c.values()) }

func (c *column) addLevels(l *leaf, at levels) {
	if c.definitions = append(c.definitions, at.definition); l.max.repetition > 0 {
		c.repetitions = append(c.repetitions, at.repetition)
	}
}

func (c *column) addColumn(from *column) {
	c.definitions, c.repetitions = append(c.definitions, from.definitions...), append(c.repetitions, from.repetitions...)
	c.late = len(c.values()) + from.late
	c.body = append(grow.Untouched(c.body, len(from.values())), from.values()...)
}

// addUnconverted adds the cells of a top-level leaf in one tight loop, if
// all are stored just as they are. Otherwise it adds nothing, and reports false.
func (c *column) addUnconverted(l *leaf, cells []record.Value) (ok bool) {
	var body []byte
	definitions := grow.Untouched(c.definitions, len(cells))[:len(c.definitions)+len(cells)]
	switch present := definitions[len(c.definitions):]; {
	case l.Kind == record.String || l.Kind == record.Bytes:
		body, ok = appendArrays(c.body, present, cells, l.Kind)
	case l.Kind == record.Int || l.physical == format.Double:
		body, ok = appendNumbers(c.body, present, cells, l)
	}
	if ok {
		c.late, c.body, c.definitions = len(c.values()), body, definitions
	}
	return ok
}

func appendNumbers(dst, present []byte, cells []record.Value, l *leaf) ([]byte, bool) {
	want, width, spareBits := l.Kind, l.width, uint(64-l.Tag.Bits())%64
	end := len(dst)
	dst = grow.Untouched(dst, 8*len(cells))[:end+8*len(cells)]
	for i, v := range cells {
		var word uint64
		switch kind := v.Kind(); {
		case kind == record.Null:
			present[i] = 0
			continue
		case kind == want && kind == record.Int && v.Int()<<spareBits>>spareBits == v.Int():
			word = uint64(v.Int())
		case kind == want && kind == record.Float && v.Tag() != record.Float32:
			word = math.Float64bits(v.Float())
		default:
			return nil, false
		}
		binary.LittleEndian.PutUint64(dst[end:], word)
		present[i], end = 1, end+width
	}
	return dst[:end], true
}

// appendArrays checks the UTF-8 of many strings at once: a short one's length is ASCII, and so keeps it apart from the last.
func appendArrays(dst, present []byte, cells []record.Value, want record.Kind) ([]byte, bool) {
	unchecked := len(dst)
	for i, v := range cells {
		if kind := v.Kind(); kind == record.Null {
			present[i] = 0
			continue
		} else if kind != want {
			return nil, false
		}
		b := v.Bytes()
		if len(b) >= utf8.RuneSelf && want == record.String {
			if !utf8.Valid(dst[unchecked:]) {
				return nil, false
			}
			unchecked = len(dst) + lengthSize
		}
		present[i], dst = 1, appendArray(dst, b)
	}
	return dst, want != record.String || utf8.Valid(dst[unchecked:])
}

func appendArray(dst, b []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(grow.Untouched(dst, lengthSize+len(b)), uint32(len(b))), b...)
}
