package pickle

import (
	"bytes"
	"strconv"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

// typed appends a value as the Python type that its note names. It reports false
// if the value's kind and tag are to decide. Only a decoder of pickles gives a
// value a note with a global in it: a "$class" from anywhere else stays a dict's key.
func (e *encoder) typed(v record.Value, note python.Note) bool {
	if note.ByValue && !e.allowByValue(note) {
		return false
	}
	was := e.hashable
	e.hashable = false
	handled := true
	switch note.Type {
	case python.Untyped, python.Clock:
		handled = false
	case python.OrderedDict, python.Counter, python.DefaultDict:
		e.mapping(v, note)
	case python.Deque, python.Array, python.ResultIterable, python.NamelessRow:
		e.collection(v, note)
	case python.DenseVector, python.SparseVector:
		e.vector(v, note)
	case python.LabeledPoint:
		e.global("pyspark.mllib.regression\nLabeledPoint")
		e.tuple(v)
		e.op(opReduce)
	case python.NamedTuple:
		e.hashable = was
		handled = e.namedTuple(v, note.Detail)
	case python.NumPyArray, python.NumPyScalar:
		e.numPy(v, note)
	default:
		e.object(v, note)
	}
	e.hashable = was
	return handled
}

// allowByValue refuses a value whose class was pickled as code. With lossy, a
// namedtuple only loses its methods, and all else becomes a dict.
func (e *encoder) allowByValue(note python.Note) bool {
	if !e.lossy {
		e.refuse("%s was pickled by value, as code that hfmt does not keep; copy the file without transforms, "+
			"--partitions or --batch-size, write jsonl, or use --lossy to write its data alone", bytes.ReplaceAll(note.Detail, []byte("\n"), []byte(".")))
	}
	return note.Type == python.NamedTuple
}

func (e *encoder) mapping(v record.Value, note python.Note) {
	switch note.Type {
	case python.OrderedDict:
		e.global("collections\nOrderedDict")
		e.op(opEmptyTuple, opReduce)
		e.setItems(v)
	case python.Counter:
		e.global("collections\nCounter")
		e.op(opEmptyDict)
		e.setItems(v)
		e.op(opTuple1, opReduce)
	default:
		e.global("collections\ndefaultdict")
		if len(note.Detail) == 0 {
			e.op(opNone)
		} else {
			e.member(note.Global())
		}
		e.op(opTuple1, opReduce)
		e.setItems(v)
	}
}

func (e *encoder) collection(v record.Value, note python.Note) {
	switch note.Type {
	case python.Deque:
		e.global("collections\ndeque")
		e.plainList(v)
		if maxLength, err := strconv.ParseInt(string(note.Detail), 10, 64); len(note.Detail) > 0 && err == nil {
			e.int(maxLength)
		} else {
			e.op(opNone)
		}
		e.op(opTuple2, opReduce)
	case python.Array:
		e.global("array\narray")
		e.text(note.Detail)
		e.plainList(v)
		e.op(opTuple2, opReduce)
	case python.ResultIterable:
		e.global("pyspark.resultiterable\nResultIterable")
		e.op(opEmptyTuple, opNewObj, opEmptyDict, opMark)
		e.text([]byte("data"))
		e.plainList(v)
		e.text([]byte("index"))
		e.int(0)
		e.text([]byte("maxindex"))
		e.int(int64(v.Len()))
		e.op(opSetItems, opBuild)
	default:
		e.global("copyreg\n_reconstructor")
		e.global("pyspark.sql.types\nRow")
		e.global("builtins\ntuple")
		e.tuple(v)
		e.op(opTuple3, opReduce)
	}
}

// fieldNames appends the names of a Struct's fields as a list.
func (e *encoder) fieldNames(v record.Value) {
	e.op(opEmptyList, opMark)
	for name := range v.Entries() {
		e.text(name.Bytes())
	}
	e.op(opAppends)
}

func (e *encoder) row(v record.Value) {
	e.global("pyspark.sql.types\n_create_row")
	start := len(e.buf)
	e.fieldNames(v)
	e.share(start)
	e.tuple(v)
	e.op(opTuple2, opReduce)
}

// namedTuple has the loader make the class anew, which works in every version of PySpark.
func (e *encoder) namedTuple(v record.Value, name []byte) bool {
	if len("collections")+len(name) > maxNameSize || !python.CanNameTuple(name, v) {
		if !e.lossy {
			e.refuse("collections.namedtuple cannot make %.80s with these field names; write jsonl, or use --lossy to write a dict", name)
		}
		return false
	}
	start := len(e.buf)
	e.buf = appendGlobal(e.buf, "collections\nnamedtuple")
	e.text(name)
	e.fieldNames(v)
	e.op(opTuple2, opReduce)
	e.share(start)
	e.tuple(v)
	e.op(opNewObj)
	return true
}

// object appends the call that an inert object was read from.
func (e *encoder) object(v record.Value, note python.Note) {
	args, kwargs := v.Field(python.ArgsField), v.Field(python.KwargsField)
	switch note.Type {
	case python.Reference:
		e.member(note.Global())
		return
	case python.CallFirst:
		e.callFirst(args)
	case python.Instance:
		e.op(opMark)
		e.member(note.Global())
		e.values(args)
		e.op(opObj)
	case python.Reconstruct:
		e.reconstruct(note, args)
	default:
		e.member(note.Global())
		e.tuple(args)
		switch {
		case note.Type == python.Call:
			e.op(opReduce)
		case kwargs.Present():
			e.value(kwargs)
			e.op(opNewObjEx)
		default:
			e.op(opNewObj)
		}
	}
	if items := v.Field(python.ItemsField); items.Present() {
		e.appends(items)
	}
	if entries := v.Field(python.EntriesField); entries.Present() {
		e.setItems(entries)
	}
	if state := v.Field(python.StateField); state.Kind() != record.Null || state.Note() != nil {
		e.value(state)
		e.op(opBuild)
	}
}

func (e *encoder) callFirst(args record.Value) {
	if args.First().Tag() != record.Object {
		e.refuse("the pickle calls %s, which Python cannot; write jsonl", args.First().Describe())
	}
	first := true
	for arg := range args.Elements() {
		if e.value(arg); first {
			e.op(opMark)
			first = false
		}
	}
	e.op(opTuple, opReduce)
}

func (e *encoder) reconstruct(note python.Note, args record.Value) {
	module, name := note.Global()
	e.global("copyreg\n_reconstructor")
	e.member(module, name)
	e.member(python.Note{Detail: note.Detail[len(module)+len(name)+2:]}.Global())
	if args.Len() == 0 {
		e.op(opNone)
	}
	e.values(args)
	e.op(opTuple3, opReduce)
}
