package writable

import (
	"encoding/binary"
	"math"

	"github.com/hfmt/hfmt/internal/mutf"
	"github.com/hfmt/hfmt/record"
)

// Output appends the fields of one Writable, as Java's DataOutput does. It
// keeps the first fault, so a caller need not check each field.
type Output struct {
	buf []byte
	err error
}

// Fail stops the writing with err, unless err is nil or it has failed already.
func (out *Output) Fail(err error) {
	if out.err == nil {
		out.err = err
	}
}

// refuse fails because a value does not fit.
func (out *Output) refuse(format string, args ...any) {
	if out.err == nil {
		out.err = record.Errorf(record.ErrLossy, format, args...)
	}
}

// Raw writes b with no length.
func (out *Output) Raw(b []byte) { out.buf = append(out.buf, b...) }

// Bool writes a boolean.
func (out *Output) Bool(b bool) {
	if b {
		out.Int8(1)
	} else {
		out.Int8(0)
	}
}

// Int8 writes a byte.
func (out *Output) Int8(n int8) { out.buf = append(out.buf, byte(n)) }

// Int16 writes a short.
func (out *Output) Int16(n int16) { out.buf = binary.BigEndian.AppendUint16(out.buf, uint16(n)) }

// Int32 writes an int.
func (out *Output) Int32(n int32) { out.buf = binary.BigEndian.AppendUint32(out.buf, uint32(n)) }

// Int64 writes a long.
func (out *Output) Int64(n int64) { out.buf = binary.BigEndian.AppendUint64(out.buf, uint64(n)) }

// Float32 writes a float.
func (out *Output) Float32(f float32) { out.Int32(int32(math.Float32bits(f))) }

// Float64 writes a double.
func (out *Output) Float64(f float64) { out.Int64(int64(math.Float64bits(f))) }

// VInt writes as WritableUtils.writeVInt and writeVLong do.
func (out *Output) VInt(n int64) { out.buf = AppendVInt(out.buf, n) }

func (out *Output) uvarint(n uint64) { out.buf = binary.AppendUvarint(out.buf, n) }

// Text writes a Text.
func (out *Output) Text(s string) { out.buf = append(AppendVInt(out.buf, int64(len(s))), s...) }

// Bytes writes a BytesWritable.
func (out *Output) Bytes(b []byte) {
	out.Int32(int32(len(b)))
	out.Raw(b)
}

// UTF writes as writeUTF does, which takes at most 65,535 bytes.
func (out *Output) UTF(s string) { out.utf([]byte(s), false) }

func (out *Output) utf(text []byte, plainNUL bool) {
	out.Int16(0)
	start := len(out.buf)
	if plainNUL {
		out.buf = mutf.EncodePlainNUL(out.buf, text)
	} else {
		out.buf = mutf.Encode(out.buf, text)
	}
	size := len(out.buf) - start
	if size > math.MaxUint16 {
		out.refuse("a string of %d bytes is longer than the 65535 that writeUTF takes", size)
	}
	binary.BigEndian.PutUint16(out.buf[start-2:], uint16(size))
}
