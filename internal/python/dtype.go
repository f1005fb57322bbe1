package python

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

// DType is a NumPy element type that the value model can hold.
type DType struct {
	Order byte // '<', '>' or '|'
	Kind  byte // b, i, u, f, c, S (bytes), U (text), M (datetime64) or O (objects)
	Size  int  // in bytes
	unit  timeUnit
}

// timeUnit is one tick of a datetime64: some seconds, or a share of one.
type timeUnit struct {
	name               string
	seconds, perSecond int64
}

var timeUnits = [...]timeUnit{
	{"D", epoch.SecondsPerDay, 1}, {"h", 3600, 1}, {"m", 60, 1}, {"s", 1, 1}, {"ms", 1, 1e3}, {"us", 1, 1e6}, {"ns", 1, 1e9},
}

const (
	runeSize = 4
	notATime = math.MinInt64
)

// ParseDType reads a spelling such as "<f8", "|S3" or "<M8[ns]".
func ParseDType(spelling []byte) (DType, bool) {
	if len(spelling) < 3 || bytes.IndexByte([]byte("<>|"), spelling[0]) < 0 {
		return DType{}, false
	}
	digits, unit, _ := bytes.Cut(bytes.TrimSuffix(spelling[2:], []byte("]")), []byte("["))
	size, err := strconv.ParseUint(string(digits), 10, 29)
	d := DType{Order: spelling[0], Kind: spelling[1], Size: int(size)}
	ok := false
	switch d.Kind {
	case 'b':
		ok = size == 1
	case 'i', 'u':
		ok = size == 1 || size == 2 || size == 4 || size == 8
	case 'f':
		ok = size == 2 || size == 4 || size == 8
	case 'c':
		ok = size == 8 || size == 16
	case 'U':
		d.Size, ok = d.Size*runeSize, true
	case 'S', 'O':
		ok = true
	case 'M':
		if i := slices.IndexFunc(timeUnits[:], func(u timeUnit) bool { return u.name == string(unit) }); i >= 0 {
			d.unit, ok = timeUnits[i], size == 8
		}
	}
	return d, ok && err == nil
}

// Append appends the spelling that [ParseDType] and numpy.dtype read.
func (d DType) Append(dst []byte) []byte {
	size := d.Size
	if d.Kind == 'U' {
		size /= runeSize
	}
	dst = strconv.AppendInt(append(dst, d.Order, d.Kind), int64(size), 10)
	if d.Kind == 'M' {
		dst = append(append(append(dst, '['), d.unit.name...), ']')
	}
	return dst
}

// MaxDimensions is NumPy's own limit.
const MaxDimensions = 64

// AppendLayout appends the detail of a NumPyArray's note, which [Note.ArrayLayout] reads.
func (d DType) AppendLayout(dst []byte, shape []int) []byte {
	dst = d.Append(dst)
	for _, size := range shape {
		dst = strconv.AppendInt(append(dst, ' '), int64(size), 10)
	}
	return dst
}

// word reads an unsigned number of up to eight bytes.
func (d DType) word(b []byte) (n uint64) {
	switch {
	case d.Order == '>':
		for _, c := range b {
			n = n<<8 | uint64(c)
		}
	case len(b) == 8:
		n = binary.LittleEndian.Uint64(b)
	default:
		for i, c := range b {
			n |= uint64(c) << (8 * i)
		}
	}
	return n
}

func (d DType) appendWord(dst []byte, n uint64, size int) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, n)[:len(dst)+size]
	if d.Order == '>' {
		slices.Reverse(dst[len(dst)-size:])
	}
	return dst
}

var (
	signedTags   = [...]record.Tag{1: record.Int8, 2: record.Int16, 4: record.Int32, 8: record.Int64}
	unsignedTags = [...]record.Tag{1: record.Int16, 2: record.Int32, 4: record.Int64, 8: record.Plain}
)

// Add adds the element that b holds, and reports whether the value model can hold it.
func (d DType) Add(t *record.Tree, b []byte) bool {
	switch d.Kind {
	case 'b':
		t.AddBool(b[0] != 0)
	case 'i':
		unused := 64 - 8*d.Size
		t.AddInt(signedTags[d.Size], int64(d.word(b)<<unused)>>unused)
	case 'u':
		if n := d.word(b); n <= math.MaxInt64 {
			t.AddInt(unsignedTags[d.Size], int64(n))
		} else {
			buf, start := t.BeginBytes()
			t.EndBytes(record.Decimal, record.BigInt, strconv.AppendUint(buf, n, 10), start)
		}
	case 'f':
		t.AddFloat(d.float(b))
	case 'c':
		width, re := d.float(b[:len(b)/2])
		_, im := d.float(b[len(b)/2:])
		addComplex(t, width, re, im)
	case 'S':
		t.AddBytes(record.Bytes, record.Plain, bytes.TrimRight(b, "\x00"))
	case 'U':
		return d.addText(t, b)
	default:
		return d.addMoment(t, int64(d.word(b)))
	}
	return true
}

func (d DType) float(b []byte) (record.Tag, float64) {
	switch n := d.word(b); len(b) {
	case 8:
		return record.Plain, math.Float64frombits(n)
	case 4:
		return record.Float32, float64(math.Float32frombits(uint32(n)))
	default:
		return record.Float32, fromHalf(uint16(n))
	}
}

func (d DType) addText(t *record.Tree, b []byte) bool {
	buf, start := t.BeginBytes()
	for unit := range slices.Chunk(b, runeSize) {
		r := d.word(unit)
		if r > utf8.MaxRune {
			return false
		}
		buf = appendRune(buf, rune(r))
	}
	t.EndBytes(record.String, record.Plain, buf[:start+len(bytes.TrimRight(buf[start:], "\x00"))], start)
	return true
}

func (d DType) addMoment(t *record.Tree, ticks int64) bool {
	const mostSeconds = 1 << 40
	if ticks == notATime {
		t.AddNull()
		return true
	}
	if whole := ticks / d.unit.perSecond; whole > mostSeconds/d.unit.seconds || whole < -mostSeconds/d.unit.seconds {
		return false
	}
	moment := time.Unix(ticks/d.unit.perSecond*d.unit.seconds, ticks%d.unit.perSecond*(1e9/d.unit.perSecond)).UTC()
	if d.unit.seconds == epoch.SecondsPerDay {
		t.AddDate(ticks)
	} else {
		t.AddMoment(record.Timestamp, record.Plain, record.MomentOf(moment))
	}
	return moment.Year() >= MinYear && moment.Year() <= MaxYear
}

// AppendElement is the inverse of [DType.Add].
func (d DType) AppendElement(dst []byte, v record.Value) []byte {
	end := len(dst) + d.Size
	switch v.Kind() {
	case record.Null:
		return d.appendWord(dst, 1<<63, d.Size)
	case record.Bool, record.Int, record.Date:
		return d.appendWord(dst, uint64(v.Int()), d.Size)
	case record.Decimal:
		n, _ := strconv.ParseUint(string(v.Bytes()), 10, 64)
		return d.appendWord(dst, n, d.Size)
	case record.Float:
		return d.appendFloat(dst, v.Float(), d.Size)
	case record.Timestamp:
		m := v.Moment()
		return d.appendWord(dst, uint64(m.Seconds/d.unit.seconds*d.unit.perSecond+int64(m.Nanos)/(1e9/d.unit.perSecond)), d.Size)
	case record.Struct:
		for part := range v.Field(ArgsField).Elements() {
			dst = d.appendFloat(dst, part.Float(), d.Size/2)
		}
	case record.Bytes:
		dst = append(dst, v.Bytes()...)
	case record.String:
		for b := v.Bytes(); len(b) > 0; {
			r, size := decodeRune(b)
			dst, b = d.appendWord(dst, uint64(r), runeSize), b[size:]
		}
	}
	return append(dst, make([]byte, max(end-len(dst), 0))...)
}

func (d DType) appendFloat(dst []byte, f float64, size int) []byte {
	switch size {
	case 8:
		return d.appendWord(dst, math.Float64bits(f), size)
	case 4:
		return d.appendWord(dst, uint64(math.Float32bits(float32(f))), size)
	default:
		return d.appendWord(dst, uint64(toHalf(f)), size)
	}
}
