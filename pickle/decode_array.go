package pickle

import (
	"slices"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

// ndarray is an array's layout and contents.
type ndarray struct {
	dtype   python.DType
	rank    int
	shape   [python.MaxDimensions]int
	strides [python.MaxDimensions]int // in elements
	data    []byte
	objects []item // in place of data, always in C order
}

// parseDType reads a dtype whose elements the value model can hold.
func (d *decoder) parseDType(v item) (python.DType, bool) {
	if v.kind != kindObject {
		return python.DType{}, false
	}
	o := &d.objects[v.word]
	args, state := d.children(o.args), d.children(o.state)
	if o.known != knownDType || len(args) == 0 || !args[0].isText() {
		return python.DType{}, false
	}
	// A state is the version, the byte order, six other fields, and then (metadata, (unit, multiple, ...)).
	spelling := d.detail[:0]
	if len(state) > 1 && state[1].isText() {
		spelling = append(spelling, d.bytes(state[1])...)
	}
	spelling = append(spelling, d.bytes(args[0])...)
	if len(state) > 8 {
		extra := d.children(state[8])
		if len(extra) != 2 || len(d.children(extra[0])) > 0 {
			return python.DType{}, false
		}
		if unit := d.children(extra[1]); len(unit) > 1 && unit[0].isBinary() && unit[1] == (item{kind: kindInt, word: 1}) {
			spelling = append(append(append(spelling, '['), d.bytes(unit[0])...), ']')
		}
	}
	d.detail = spelling
	return python.ParseDType(spelling)
}

func (d *decoder) addNumPyScalar(dtypeItem, data item) bool {
	dtype, ok := d.parseDType(dtypeItem)
	if !ok || !data.isBinary() || dtype.Kind == 'O' || int(data.size) != dtype.Size {
		return false
	}
	ref := d.tree.Next()
	if dtype.Kind == 'c' || !dtype.Add(d.tree, d.bytes(data)) { // a complex number has a note of its own
		return false
	}
	d.detail = dtype.Append(d.detail[:0])
	python.Note{Type: python.NumPyScalar, Detail: d.detail}.Attach(d.tree, ref)
	return true
}

// addRebuiltArray adds an array whose state is the version, the shape, the dtype, whether it is in Fortran's order, and the data.
func (d *decoder) addRebuiltArray(args, state []item, depth int) bool {
	var a ndarray
	if len(args) == 0 || !d.isKnown(args[0], knownNDArray) || len(state) != 5 || !d.describeArray(&a, state[4], state[2], state[1]) {
		return false
	}
	if state[3].word != 0 && a.dtype.Kind != 'O' {
		a.useFortranOrder()
	}
	return d.addArray(&a, depth)
}

// addBufferArray adds an array from its data, dtype, shape, order and, for order K, its axes.
func (d *decoder) addBufferArray(args []item, depth int) bool {
	var a ndarray
	switch {
	case !d.describeArray(&a, args[0], args[1], args[2]):
		return false
	case d.isWord(args[3], "F"):
		a.useFortranOrder()
	case d.isWord(args[3], "K") && len(args) == 5:
		if !a.transpose(d.children(args[4])) {
			return false
		}
	case !d.isWord(args[3], "C"):
		return false
	}
	return d.addArray(&a, depth)
}

// describeArray fills a for C order, and reports whether the data fits the shape.
func (d *decoder) describeArray(a *ndarray, data, dtype, shape item) (ok bool) {
	sizes := d.children(shape)
	if a.dtype, ok = d.parseDType(dtype); !ok || shape.kind != kindTuple || len(sizes) > python.MaxDimensions {
		return false
	}
	var count int
	switch {
	case a.dtype.Kind == 'O' && data.kind == kindList:
		a.objects = d.children(data)
		count = len(a.objects)
	case a.dtype.Kind != 'O' && data.isBinary() && a.dtype.Size > 0 && int(data.size)%a.dtype.Size == 0:
		a.data = d.bytes(data)
		count = len(a.data) / a.dtype.Size
	default:
		return false
	}
	// An array with no elements may still claim any number of empty rows.
	const fewRows = 64
	a.rank = len(sizes)
	elements, rows := 1, 1
	for axis, size := range slices.Backward(sizes) {
		if size.kind != kindInt || size.int() < 0 || size.int() > int64(count+fewRows) {
			return false
		}
		a.shape[axis], a.strides[axis] = int(size.int()), elements
		if elements, rows = elements*a.shape[axis], rows*max(a.shape[axis], 1); rows > count+fewRows {
			return false
		}
	}
	// Without dimensions, the one element would need both its own note and the array's.
	return elements == count && (a.rank > 0 || a.dtype.Kind != 'O' && a.dtype.Kind != 'c')
}

func (a *ndarray) useFortranOrder() {
	stride := 1
	for axis, size := range a.shape[:a.rank] {
		a.strides[axis], stride = stride, stride*size
	}
}

func (a *ndarray) transpose(axes []item) bool {
	stored, used := *a, uint64(0)
	if len(axes) != a.rank {
		return false
	}
	for i, axis := range axes {
		if axis.kind != kindInt || axis.word >= uint64(a.rank) || used>>axis.word&1 != 0 {
			return false
		}
		used |= 1 << axis.word
		a.shape[i], a.strides[i] = stored.shape[axis.word], stored.strides[axis.word]
	}
	return true
}

func (d *decoder) addArray(a *ndarray, depth int) bool {
	ref := d.tree.Next()
	if !d.fits(depth+max(a.rank-1, 0)) || !d.addAxis(a, 0, 0, depth) {
		return false
	}
	d.detail = a.dtype.AppendLayout(d.detail[:0], a.shape[:a.rank])
	python.Note{Type: python.NumPyArray, Detail: d.detail}.Attach(d.tree, ref)
	return true
}

// addAxis adds the part of the array that starts at element index.
func (d *decoder) addAxis(a *ndarray, axis, index, depth int) bool {
	switch {
	case axis < a.rank:
		list := d.tree.Begin(record.List, record.Plain)
		for i := range a.shape[axis] {
			if !d.addAxis(a, axis+1, index+i*a.strides[axis], depth+1) {
				return false
			}
		}
		d.tree.End(list, a.shape[axis])
		return true
	case a.dtype.Kind == 'O':
		d.add(a.objects[index], depth)
		return true
	default:
		return a.dtype.Add(d.tree, a.data[index*a.dtype.Size:][:a.dtype.Size])
	}
}

// addNumbers adds packed numbers as a list.
func (d *decoder) addNumbers(dtype python.DType, packed item) bool {
	if !packed.isBinary() || int(packed.size)%dtype.Size != 0 {
		return false
	}
	list := d.tree.Begin(record.List, record.Plain)
	for number := range slices.Chunk(d.bytes(packed), dtype.Size) {
		dtype.Add(d.tree, number)
	}
	d.tree.End(list, int(packed.size)/dtype.Size)
	return true
}

// machineFormats are the dtypes of the numbers that the array module gives its formats.
var machineFormats = [...]string{
	"|u1", "|i1", "<u2", ">u2", "<i2", ">i2", "<u4", ">u4", "<i4", ">i4", "<u8", ">u8", "<i8", ">i8", "<f4", ">f4", "<f8", ">f8",
}

// addPackedArray adds an array.array from its class, type code, machine format and data.
func (d *decoder) addPackedArray(args []item) bool {
	code, format := args[1], args[2]
	if !d.isKnown(args[0], knownArray) || !code.isText() || format.kind != kindInt || format.word >= uint64(len(machineFormats)) {
		return false
	}
	dtype, _ := python.ParseDType([]byte(machineFormats[format.word]))
	ref := d.tree.Next()
	if !d.addNumbers(dtype, args[3]) {
		return false
	}
	for element := ref + 1; element < d.tree.Next(); element++ {
		if d.tree.Value(element).Kind() != record.Decimal {
			d.tree.Retag(element, record.Plain) // as Python sees them, and as older protocols store them
		}
	}
	python.Note{Type: python.Array, Detail: d.bytes(code)}.Attach(d.tree, ref)
	return true
}

// The elements of Spark's vectors.
var (
	vectorIndex = python.DType{Order: '<', Kind: 'i', Size: 4}
	vectorValue = python.DType{Order: '<', Kind: 'f', Size: 8}
)

func (d *decoder) addVector(class known, module []byte, args []item) bool {
	ref := d.tree.Next()
	if class == knownDenseVector {
		if len(args) != 1 || !d.addNumbers(vectorValue, args[0]) {
			return false
		}
		python.Note{Type: python.DenseVector, Detail: module}.Attach(d.tree, ref)
		return true
	}
	if len(args) != 3 || args[0].kind != kindInt || int(args[1].size)*vectorValue.Size != int(args[2].size)*vectorIndex.Size {
		return false
	}
	d.tree.Begin(record.Struct, record.Plain)
	d.addField("size", args[0], 0)
	d.tree.AddString(record.Plain, "indices")
	hasIndices := d.addNumbers(vectorIndex, args[1])
	d.tree.AddString(record.Plain, "values")
	hasValues := d.addNumbers(vectorValue, args[2])
	python.Note{Type: python.SparseVector, Detail: module}.Attach(d.tree, d.tree.End(ref, 3))
	return hasIndices && hasValues
}
