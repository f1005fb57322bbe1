package writable

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/hfmt/hfmt/internal/mutf"
	"github.com/hfmt/hfmt/internal/plural"
	"github.com/hfmt/hfmt/record"
)

// Input reads the fields of one Writable, as Java's DataInput does. After a
// fault every method returns zero, so a caller need not check each field.
type Input struct {
	data   []byte
	at     int
	err    error
	unread []byte // what was left at the fault
	needed int64  // the length that was not there
}

// These faults are worded only when they are reported, since trying the forms of a class makes many.
var (
	errShort    = errors.New("short")
	errLeftOver = errors.New("left over")
)

// Len returns the number of bytes not yet read.
func (in *Input) Len() int { return len(in.data) - in.at }

// Fail stops the reading with err, unless err is nil or it has failed already.
func (in *Input) Fail(err error) {
	if in.err == nil && err != nil {
		in.err, in.unread, in.data = err, in.data[in.at:], in.data[:in.at]
	}
}

// failAt is Fail for a fault that lies in bytes already read.
func (in *Input) failAt(at int, format string, args ...any) {
	if in.err == nil {
		in.at = at
		in.Fail(record.Errorf(record.ErrCorrupt, format, args...))
	}
}

func (in *Input) short(needed int64) {
	if in.err == nil {
		in.needed = needed
		in.Fail(errShort)
	}
}

func (in *Input) expectEnd() {
	if in.Len() > 0 {
		in.Fail(errLeftOver)
	}
}

// fault words the error, with its offset in the Writable and the bytes there.
func (in *Input) fault() error {
	const shown = 16
	err := in.err
	switch left := len(in.unread); {
	case errors.Is(err, errLeftOver):
		err = record.Errorf(record.ErrCorrupt, "%s left over", plural.Of(left, "byte"))
	case errors.Is(err, errShort) && in.needed < 0:
		err = record.Errorf(record.ErrCorrupt, "the length %d is negative", in.needed)
	case errors.Is(err, errShort):
		err = record.Errorf(record.ErrCorrupt, "runs short: needs %s, and has %d", plural.Of(in.needed, "byte"), left)
	case !errors.Is(err, record.ErrCorrupt):
		return err
	}
	switch {
	case len(in.unread) > shown:
		return fmt.Errorf("at offset %d: %w [% x ...]", in.at, err, in.unread[:shown])
	case len(in.unread) > 0:
		return fmt.Errorf("at offset %d: %w [% x]", in.at, err, in.unread)
	default:
		return fmt.Errorf("at offset %d: %w", in.at, err)
	}
}

// Raw lends the next n bytes. Copy them to keep them.
func (in *Input) Raw(n int) []byte { return in.take(int64(n)) }

func (in *Input) take(n int64) []byte {
	if uint64(n) > uint64(in.Len()) {
		in.short(n)
		return nil
	}
	in.at += int(n)
	return in.data[in.at-int(n) : in.at]
}

// unsigned reads an integer of 1, 2, 4 or 8 bytes.
func (in *Input) unsigned(size int) uint64 {
	switch b := in.take(int64(size)); len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.BigEndian.Uint16(b))
	case 4:
		return uint64(binary.BigEndian.Uint32(b))
	case 8:
		return binary.BigEndian.Uint64(b)
	default:
		return 0
	}
}

// Bool reads a boolean.
func (in *Input) Bool() bool { return in.unsigned(1) != 0 }

// Int8 reads a byte.
func (in *Input) Int8() int8 {
	if in.at >= len(in.data) {
		in.short(1)
		return 0
	}
	in.at++
	return int8(in.data[in.at-1])
}

// Int16 reads a short.
func (in *Input) Int16() int16 { return int16(in.unsigned(2)) }

// Int32 reads an int.
func (in *Input) Int32() int32 { return int32(in.unsigned(4)) }

// Int64 reads a long.
func (in *Input) Int64() int64 { return int64(in.unsigned(8)) }

// Float32 reads a float.
func (in *Input) Float32() float32 { return math.Float32frombits(uint32(in.unsigned(4))) }

// Float64 reads a double.
func (in *Input) Float64() float64 { return math.Float64frombits(in.unsigned(8)) }

// VInt reads what WritableUtils.writeVInt or writeVLong wrote.
func (in *Input) VInt() int64 {
	n, size := ReadVInt(in.data[in.at:])
	if size == 0 {
		if size = 1; in.Len() > 0 {
			size = vintSize(in.data[in.at])
		}
		in.short(int64(size))
		return 0
	}
	in.at += size
	return n
}

func (in *Input) uvarint() uint64 {
	n, size := binary.Uvarint(in.data[in.at:])
	switch {
	case size == 0:
		in.short(int64(in.Len()) + 1)
	case size < 0:
		in.failAt(in.at, "a varint has more than 64 bits")
	default:
		in.at += size
	}
	return n
}

// Count reads an int that counts elements. It fails if so many cannot follow,
// so the count is safe to allocate by.
func (in *Input) Count() int { return in.bounded(int64(in.Int32())) }

func (in *Input) bounded(count int64) int {
	if uint64(count) > uint64(in.Len()) {
		in.short(count)
		return 0
	}
	return int(count)
}

// Text reads a Text.
func (in *Input) Text() string { return string(in.take(in.VInt())) }

// Bytes lends the content of a BytesWritable. Copy it to keep it.
func (in *Input) Bytes() []byte { return in.take(int64(in.Int32())) }

// UTF reads what writeUTF wrote.
func (in *Input) UTF() string {
	b := in.utf()
	if !mutf.IsPlain(b) {
		b = mutf.Decode(nil, b)
	}
	return string(b)
}

func (in *Input) utf() []byte { return in.take(int64(in.unsigned(2))) }

// flag reads a boolean that decides what follows. Any other byte than 0 or 1
// shows a wrong layout sooner than its effects would.
func (in *Input) flag() bool {
	b := in.unsigned(1)
	if b > 1 {
		in.failAt(in.at-1, "a flag is neither 0 nor 1")
	}
	return b == 1
}
