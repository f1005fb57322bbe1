package pickle

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/bigint"
	"github.com/hfmt/hfmt/internal/mutf"
	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// encoder appends the opcodes that make values. They use no memo, so any run of
// values can go in any pickle; a [joiner] memoizes the parts marked as shareable.
type encoder struct {
	buf       []byte
	shareable []extent // each leaves one item on the stack, which never changes
	err       error

	lossy    bool
	limits   record.Limits
	hashable bool // the value is inside a dict's key or a set
	packed   []byte
}

// extent is a part of a buffer.
type extent struct{ start, end int }

func (e *encoder) reset(lossy bool, limits record.Limits) {
	e.buf, e.shareable, e.err, e.lossy, e.limits = e.buf[:0], e.shareable[:0], nil, lossy, limits
}

func (e *encoder) op(ops ...byte) { e.buf = append(e.buf, ops...) }

// share marks the opcodes from start on.
func (e *encoder) share(start int) { e.shareable = append(e.shareable, extent{start, len(e.buf)}) }

// refuse records a value that Python could not load as it is.
func (e *encoder) refuse(format string, args ...any) {
	if e.err == nil {
		e.err = record.Errorf(record.ErrLossy, format, args...)
	}
}

func (e *encoder) record(rec record.Record) {
	if rec.IsPair() {
		e.value(rec.Key)
		e.value(rec.Value)
		e.op(opTuple2)
	} else {
		e.value(rec.Value)
	}
}

func (e *encoder) value(v record.Value) {
	if v.Note() != nil && e.typed(v, python.NoteOf(v)) {
		return
	}
	switch v.Kind() {
	case record.Null:
		e.op(opNone)
	case record.Bool:
		e.bool(v.Bool())
	case record.Int:
		e.int(v.Int())
	case record.Float:
		e.buf = binary.BigEndian.AppendUint64(append(e.buf, opBinFloat), math.Float64bits(v.Float()))
	case record.Decimal:
		e.decimal(v)
	case record.String, record.Bytes:
		e.stringOrBytes(v)
	case record.Date, record.Time, record.Timestamp:
		e.moment(v)
	case record.List:
		e.list(v)
	case record.Struct:
		if v.Tag() == record.Row {
			e.row(v)
			return
		}
		fallthrough
	case record.Map:
		e.op(opEmptyDict)
		e.setItems(v)
	}
}

func (e *encoder) bool(b bool) {
	if b {
		e.op(opNewTrue)
	} else {
		e.op(opNewFalse)
	}
}

func (e *encoder) int(n int64) {
	switch {
	case uint64(n) <= math.MaxUint8:
		e.buf = append(e.buf, opBinInt1, byte(n))
	case uint64(n) <= math.MaxUint16:
		e.buf = append(e.buf, opBinInt2, byte(n), byte(n>>8))
	case n == int64(int32(n)):
		e.buf = binary.LittleEndian.AppendUint32(append(e.buf, opBinInt), uint32(n))
	default:
		e.buf = binary.LittleEndian.AppendUint64(append(e.buf, opLong1, 8), uint64(n))
	}
}

func (e *encoder) decimal(v record.Value) {
	if v.Tag() != record.BigInt {
		e.global("decimal\nDecimal")
		e.text(v.Bytes())
		e.op(opTuple1, opReduce)
		return
	}
	b, err := bigint.TwosComplement(v.Bytes(), e.limits)
	if err != nil {
		e.err = err
	}
	slices.Reverse(b)
	e.sized(opLong1, opLong4, b)
}

// sized appends b after an opcode with a length of one byte, or one with four.
func (e *encoder) sized(short, long byte, b []byte) {
	if len(b) <= math.MaxUint8 {
		e.buf = append(append(e.buf, short, byte(len(b))), b...)
	} else {
		e.buf = append(binary.LittleEndian.AppendUint32(append(e.buf, long), uint32(len(b))), b...)
	}
}

func (e *encoder) bytes(b []byte) { e.sized(opShortBinBytes, opBinBytes, b) }

func (e *encoder) text(b []byte) {
	if !utf8.Valid(b) && !mutf.Valid(b) {
		if !e.lossy {
			e.refuse("a string is not UTF-8, so Python could not load it; name the input's --encoding, write jsonl, or use --lossy to replace the bad bytes")
		}
		b = writable.AppendValidUTF8(nil, b)
	}
	e.sized(opShortBinUnicode, opBinUnicode, b)
}

func (e *encoder) stringOrBytes(v record.Value) {
	const worthSharing = 256
	start, b := len(e.buf), v.Bytes()
	switch {
	case v.Tag() == record.ByteArray && !e.hashable:
		e.global("builtins\nbytearray")
		e.bytes(b)
		e.op(opTuple1, opReduce)
		return
	case v.Kind() == record.Bytes:
		e.bytes(b)
	case v.Tag() == record.Python2Str:
		e.sized(opShortBinString, opBinString, b)
	default:
		e.text(b)
	}
	if len(b) >= worthSharing {
		e.share(start)
	}
}

// global appends a module and a name, which have a line feed between them.
func (e *encoder) global(global string) {
	start := len(e.buf)
	e.buf = appendGlobal(e.buf, global)
	e.share(start)
}

// member appends a class or function of a module.
func (e *encoder) member(module, name []byte) {
	start := len(e.buf)
	e.buf = append(append(appendGlobal(e.buf, module), name...), '\n')
	e.share(start)
}

func appendGlobal[T string | []byte](dst []byte, global T) []byte {
	return append(append(append(dst, opGlobal), global...), '\n')
}

func (e *encoder) list(v record.Value) {
	was := e.hashable
	switch tag := v.Tag(); {
	case tag == record.FrozenSet, tag == record.Set && was:
		e.hashable = true
		e.marked(v, opFrozenSet)
	case tag == record.Set:
		e.hashable = true
		e.op(opEmptySet)
		e.marked(v, opAddItems)
	case tag == record.Tuple, was:
		e.tuple(v)
	default:
		e.plainList(v)
	}
	e.hashable = was
}

func (e *encoder) plainList(v record.Value) {
	e.op(opEmptyList)
	e.appends(v)
}

func (e *encoder) appends(v record.Value) {
	if v.Len() > 0 {
		e.marked(v, opAppends)
	}
}

// marked appends a mark, the elements of a List or the values of a Struct, and op.
func (e *encoder) marked(v record.Value, op byte) {
	e.op(opMark)
	e.values(v)
	e.op(op)
}

func (e *encoder) values(v record.Value) {
	if v.Kind() == record.List {
		for element := range v.Elements() {
			e.value(element)
		}
		return
	}
	for _, value := range v.Entries() {
		e.value(value)
	}
}

func (e *encoder) tuple(v record.Value) {
	switch n := v.Len(); {
	case n == 0:
		e.op(opEmptyTuple)
	case n <= 3:
		e.values(v)
		e.op(opTuple1 + byte(n-1))
	default:
		e.marked(v, opTuple)
	}
}
