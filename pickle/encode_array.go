package pickle

import (
	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

func (e *encoder) vector(v record.Value, note python.Note) {
	if note.Type == python.DenseVector {
		e.member(note.Detail, []byte("DenseVector"))
		e.elements(vectorValue, v, 1)
		e.op(opTuple1, opReduce)
		return
	}
	e.member(note.Detail, []byte("SparseVector"))
	e.value(v.Field("size"))
	e.elements(vectorIndex, v.Field("indices"), 1)
	e.elements(vectorValue, v.Field("values"), 1)
	e.op(opTuple3, opReduce)
}

// numPy names numpy.core, which NumPy 1 has and NumPy 2 keeps for the sake of pickles.
func (e *encoder) numPy(v record.Value, note python.Note) {
	dtype, shape := note.ArrayLayout(make([]int, 0, 8))
	if note.Type == python.NumPyScalar {
		e.global("numpy.core.multiarray\nscalar")
		e.dtype(dtype)
		e.elements(dtype, v, 0)
		e.op(opTuple2, opReduce)
		return
	}
	e.global("numpy.core.multiarray\n_reconstruct")
	e.global("numpy\nndarray")
	e.op(opBinInt1, 0, opTuple1, opShortBinBytes, 1, 'b', opTuple3, opReduce)
	e.op(opMark, opBinInt1, 1, opMark)
	for _, size := range shape {
		e.int(int64(size))
	}
	e.op(opTuple)
	e.dtype(dtype)
	e.op(opNewFalse)
	e.elements(dtype, v, len(shape))
	e.op(opTuple, opBuild)
}

func (e *encoder) dtype(dtype python.DType) {
	start := len(e.buf)
	e.buf = appendGlobal(e.buf, "numpy\ndtype")
	e.packed = dtype.Append(e.packed[:0])
	e.text(e.packed)
	e.op(opTuple1, opReduce)
	e.share(start)
}

// elements appends what lies rank lists deep in v: as bytes, or as a list if they are objects.
func (e *encoder) elements(dtype python.DType, v record.Value, rank int) {
	if dtype.Kind == 'O' {
		e.op(opEmptyList, opMark)
		eachElement(v, rank, e.value)
		e.op(opAppends)
		return
	}
	e.packed = e.packed[:0]
	eachElement(v, rank, func(element record.Value) { e.packed = dtype.AppendElement(e.packed, element) })
	e.bytes(e.packed)
}

func eachElement(v record.Value, rank int, visit func(record.Value)) {
	if rank == 0 {
		visit(v)
		return
	}
	for row := range v.Elements() {
		eachElement(row, rank-1, visit)
	}
}
