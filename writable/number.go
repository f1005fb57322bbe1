package writable

import (
	"math"

	"github.com/hfmt/hfmt/record"
)

type null struct{}

func (null) read(d *decoder)         { d.tree.AddNull() }
func (null) valueType() *record.Type { return &record.Type{} }

func (null) write(e *encoder, v record.Value) {
	if v.Kind() != record.Null && !e.lossy {
		e.refuse("%s is not null", v.Describe())
	}
}

type boolean struct {
	strict bool // only 0 and 1 will do
}

func (s boolean) read(d *decoder) {
	var b bool
	if s.strict {
		b = d.flag()
	} else {
		b = d.Bool()
	}
	d.number = d.tree.Value(d.tree.AddBool(b)).Int()
}

func (boolean) valueType() *record.Type { return &record.Type{Kind: record.Bool} }

func (boolean) write(e *encoder, v record.Value) {
	b, err := v.ToBool()
	if !e.blank(v) {
		e.Fail(err)
	}
	e.Bool(b)
	e.number = int64(e.buf[len(e.buf)-1])
}

type integerForm uint8

const (
	signed integerForm = iota
	unsigned
	hadoopVarying
	protobufVarying
	zigzagVarying
)

// integer is a number's stored form, and serves for lengths and counts too.
type integer struct {
	form integerForm
	bits int
	tag  record.Tag
}

var (
	byteShape   = &integer{signed, 8, record.Int8}
	shortShape  = &integer{signed, 16, record.Int16}
	intShape    = &integer{signed, 32, record.Int32}
	longShape   = &integer{signed, 64, record.Int64}
	ubyteShape  = &integer{unsigned, 8, record.Int16}
	vintShape   = &integer{hadoopVarying, 32, record.Int32}
	vlongShape  = &integer{hadoopVarying, 64, record.Int64}
	varintShape = &integer{protobufVarying, 64, record.Int64}
)

func (s *integer) valueType() *record.Type { return &record.Type{Kind: record.Int, Tag: s.tag} }

func (s *integer) read(d *decoder) {
	d.number = s.get(d)
	d.tree.AddInt(s.tag, d.number)
}

func (s *integer) get(d *decoder) (n int64) {
	start := d.at
	switch s.form {
	case signed:
		return s.wrap(int64(d.unsigned(s.bits / 8)))
	case unsigned:
		return int64(d.unsigned(s.bits / 8))
	case hadoopVarying:
		n = d.VInt()
	case protobufVarying:
		n = int64(d.uvarint())
	case zigzagVarying:
		u := d.uvarint()
		n = int64(u>>1) ^ -int64(u&1)
	}
	if s.wrap(n) != n {
		d.failAt(start, "%d does not fit in %d bits", n, s.bits)
	}
	return n
}

func (s *integer) wrap(n int64) int64 {
	if s.form == unsigned {
		return n & (1<<s.bits - 1)
	}
	return n << (64 - s.bits) >> (64 - s.bits)
}

func (s *integer) write(e *encoder, v record.Value) {
	e.number = s.convert(e, v)
	s.put(e, e.number)
}

func (s *integer) convert(e *encoder, v record.Value) (n int64) {
	bits := s.bits
	if s.form == unsigned {
		bits = 64
	}
	var err error
	switch {
	case e.blank(v):
	case e.lossy:
		n, err = v.CastInt(bits)
		n = s.wrap(n)
	default:
		n, err = v.ToInt(bits)
	}
	e.Fail(err)
	return n
}

func (s *integer) put(e *encoder, n int64) {
	switch {
	case s.wrap(n) != n:
		e.refuse("%d does not fit in %d bits", n, s.bits)
	case s.form == hadoopVarying:
		e.VInt(n)
	case s.form == protobufVarying:
		e.uvarint(uint64(n))
	case s.form == zigzagVarying:
		e.uvarint(uint64(n<<1 ^ n>>63))
	case s.bits == 8:
		e.Int8(int8(n))
	case s.bits == 16:
		e.Int16(int16(n))
	case s.bits == 32:
		e.Int32(int32(n))
	default:
		e.Int64(n)
	}
}

// float is an IEEE 754 number, with the tag that gives its width.
type float record.Tag

const (
	floatShape  = float(record.Float32)
	doubleShape = float(record.Plain)
)

func (s float) valueType() *record.Type { return &record.Type{Kind: record.Float, Tag: record.Tag(s)} }

func (s float) read(d *decoder) {
	if s == floatShape {
		d.tree.AddFloat(record.Float32, widen(uint32(d.Int32())))
	} else {
		d.tree.AddFloat(record.Plain, d.Float64())
	}
}

func (s float) write(e *encoder, v record.Value) {
	var f float64
	var err error
	switch bits := record.Tag(s).Bits(); {
	case e.blank(v):
	case e.lossy:
		f, err = v.CastFloat(bits)
	default:
		f, err = v.ToFloat(bits)
	}
	e.Fail(err)
	if math.IsNaN(f) && v.Kind() != record.Float {
		f = javaNaN
	}
	if s == floatShape {
		e.Int32(int32(narrow(f)))
	} else {
		e.Float64(f)
	}
}

// Go's own NaN has a payload, which Java's does not.
var javaNaN = math.Float64frombits(0x7ff8 << 48)

// The processor changes a signalling NaN when it converts, so widen and narrow move a NaN's bits themselves.
const (
	payloadMask  = 1<<23 - 1
	payloadShift = 52 - 23
)

func widen(bits uint32) float64 {
	if f := float64(math.Float32frombits(bits)); !math.IsNaN(f) {
		return f
	}
	return math.Float64frombits(uint64(bits>>31)<<63 | 0x7ff<<52 | uint64(bits&payloadMask)<<payloadShift)
}

func narrow(f float64) uint32 {
	bits := math.Float64bits(f)
	if payload := uint32(bits >> payloadShift & payloadMask); math.IsNaN(f) && payload != 0 {
		return uint32(bits>>63)<<31 | 0xff<<23 | payload
	}
	return math.Float32bits(float32(f))
}
