// Package python holds what hfmt knows of Python's values apart from pickles:
// the notes that remember a value's type, and the text that str prints for it.
package python

import (
	"bytes"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

// Type is a Python type that a value's kind and tag do not tell.
type Type byte

// The types, each with the kind that it goes with and the detail of its [Note].
// A global is a module and a name, with a line feed between them.
const (
	Untyped Type = iota

	OrderedDict // Map
	Counter     // Map
	DefaultDict // Map; the factory's global, if there is one

	Deque          // List; the maximum length, if there is one
	Array          // List; the type code of an array.array
	ResultIterable // List
	NamelessRow    // List
	DenseVector    // List; the module

	SparseVector // Struct of size, indices and values; the module
	LabeledPoint // Struct of label and features
	NamedTuple   // Struct; the class's name

	NumPyArray  // any kind; the [DType], then each dimension's size after a space
	NumPyScalar // any kind; the [DType]

	Clock // Time or Timestamp; see [ClockNote]

	// The rest go with an inert object, and say how it is made. The detail is the class's global.

	Reference   // the class or function itself
	Call        // class(*args)
	CallFirst   // args[0](*args[1:])
	New         // class.__new__(class, *args, **kwargs)
	Instance    // an instance of one of Python 2's old-style classes
	Reconstruct // copyreg._reconstructor; the base class's global follows on further lines
)

// Note is what a value needs in order to be the same Python object again.
type Note struct {
	Type Type
	// ByValue means that a class or function was pickled as code, which hfmt does not keep.
	ByValue bool
	Detail  []byte
}

// noteMark starts a note. It is not UTF-8, so no other format's class name starts with it.
const noteMark = "\xffpy"

const byValueBit = 0x80

func (n Note) append(dst []byte) []byte {
	code := byte(n.Type)
	if n.ByValue {
		code |= byValueBit
	}
	return append(append(append(dst, noteMark...), code), n.Detail...)
}

// Attach gives the note, unless it is Untyped, to the value just finished, and returns that value.
func (n Note) Attach(t *record.Tree, ref record.Ref) record.Ref {
	if n.Type != Untyped {
		var room [256]byte
		t.Annotate(ref, n.append(room[:0]))
	}
	return ref
}

// NoteOf returns v's note, which is Untyped if v did not come from Python.
func NoteOf(v record.Value) Note {
	b := v.Note()
	if len(b) <= len(noteMark) || string(b[:len(noteMark)]) != noteMark {
		return Note{}
	}
	code := b[len(noteMark)]
	return Note{Type: Type(code &^ byValueBit), ByValue: code&byValueBit != 0, Detail: b[len(noteMark)+1:]}
}

// Global splits the detail into a module and a name.
func (n Note) Global() (module, name []byte) {
	module, name, _ = bytes.Cut(n.Detail, []byte("\n"))
	name, _, _ = bytes.Cut(name, []byte("\n"))
	return module, name
}

// ArrayLayout reads the detail of a NumPyArray or a NumPyScalar. It appends the sizes to shape.
func (n Note) ArrayLayout(shape []int) (DType, []int) {
	spelling, sizes, _ := bytes.Cut(n.Detail, []byte(" "))
	for digits := range bytes.FieldsSeq(sizes) {
		size, _ := strconv.Atoi(string(digits))
		shape = append(shape, size)
	}
	dtype, _ := ParseDType(spelling)
	return dtype, shape
}

// ClockNote is what a datetime or a time holds beyond its reading and offset.
type ClockNote struct {
	Fold     bool
	ZoneRepr []byte // empty: no tzinfo, or a nameless datetime.timezone
	ZoneCode []byte // the opcodes that make the tzinfo
}

func (c ClockNote) append(dst []byte) []byte {
	fold := byte('0')
	if c.Fold {
		fold = '1'
	}
	return append(append(append(append(dst, fold), c.ZoneRepr...), '\n'), c.ZoneCode...)
}

// Clock reads the detail of a Clock note. Any other note gives the zero value.
func (n Note) Clock() ClockNote {
	if n.Type != Clock || len(n.Detail) == 0 {
		return ClockNote{}
	}
	repr, code, _ := bytes.Cut(n.Detail[1:], []byte("\n"))
	return ClockNote{Fold: n.Detail[0] == '1', ZoneRepr: repr, ZoneCode: code}
}
