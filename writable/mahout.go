package writable

import (
	"bytes"

	"github.com/hfmt/hfmt/record"
)

// vector is Mahout's VectorWritable. Its indices are null if it is dense.
type vector struct{}

// The flags that start a vector.
const (
	vectorDense = 1 << iota
	vectorSequential
	vectorNamed
	vectorSingle
	vectorFlagsEnd
)

var vectorFields = []string{"size", "indices", "values", "name", "sequential", "single_precision"}

// indexShape is a dimension or an index.
var indexShape = &integer{protobufVarying, 32, record.Int32}

func (vector) valueType() *record.Type {
	return structType(vectorFields, indexShape, &list{element: indexShape}, &list{element: doubleShape}, utfShape, boolean{}, boolean{})
}

func numberShape(flags uint64) float {
	if flags&vectorSingle != 0 {
		return floatShape
	}
	return doubleShape
}

func (vector) read(d *decoder) {
	const lengthSize = 2
	if d.Len() > lengthSize && bytes.HasPrefix(d.data[d.at+lengthSize:], []byte(mahout+"math.DenseVector")) {
		readFirstDenseVector(d)
		return
	}
	flags := d.unsigned(1)
	if flags >= vectorFlagsEnd {
		d.failAt(d.at-1, "a vector has unknown flags")
	}
	ref := d.begin(record.Struct, record.Plain)
	if size := indexShape.get(d); flags&vectorDense != 0 {
		readDense(d, size, numberShape(flags))
	} else {
		readSparse(d, size, flags)
	}
	if d.name("name"); flags&vectorNamed != 0 {
		utfShape.read(d)
	} else {
		d.tree.AddNull()
	}
	endVector(d, ref, flags)
}

// readFirstDenseVector reads Mahout 0.3's form.
func readFirstDenseVector(d *decoder) {
	ref := d.begin(record.Struct, record.Plain)
	d.utf() // the class
	name, size := d.UTF(), d.Int32()
	d.Float64() // the squared length
	readDense(d, int64(size), doubleShape)
	d.name("name")
	d.name(name)
	endVector(d, ref, vectorSequential)
}

func endVector(d *decoder, ref record.Ref, flags uint64) {
	d.name("sequential")
	d.tree.AddBool(flags&vectorSequential != 0)
	d.name("single_precision")
	d.tree.AddBool(flags&vectorSingle != 0)
	d.end(ref, len(vectorFields))
}

func readDense(d *decoder, size int64, number shape) {
	d.name("size")
	d.tree.AddInt(record.Int32, size)
	d.name("indices")
	d.tree.AddNull()
	d.name("values")
	values := d.begin(record.List, record.Plain)
	d.end(values, d.repeat(indexShape, size, nil, number))
}

// readSparse goes over the (index, value) pairs twice, once for each list.
func readSparse(d *decoder, size int64, flags uint64) {
	d.name("size")
	d.tree.AddInt(record.Int32, size)
	count, number := d.bounded(indexShape.get(d)), numberShape(flags)
	start, index := d.at, int64(0)
	d.name("indices")
	indices := d.begin(record.List, record.Plain)
	for i := 0; i < count && d.err == nil; i++ {
		if flags&vectorSequential == 0 {
			index = 0
		}
		index += indexShape.get(d)
		d.tree.AddInt(record.Int32, int64(int32(index)))
		d.take(int64(record.Tag(number).Bits() / 8))
	}
	if d.end(indices, count); d.err != nil {
		return
	}
	d.at = start
	d.name("values")
	values := d.begin(record.List, record.Plain)
	for range count {
		d.uvarint()
		number.read(d)
	}
	d.end(values, count)
}

// write also takes a List, as a dense vector, and needs only the values of an object.
func (vector) write(e *encoder, v record.Value) {
	var size, indices, name, sequential, single record.Value
	values := v
	if v.Kind() != record.List {
		source := e.fieldsOf(v, vectorFields)
		size, indices, values = source.next("size"), source.next("indices"), source.next("values")
		name, sequential, single = source.next("name"), source.next("sequential"), source.next("single_precision")
		source.finish(e)
	}
	dense, count := indices.Kind() == record.Null, e.length(values)
	flags := flagIf(dense, vectorDense) | flagIf(name.Kind() != record.Null, vectorNamed) |
		flagIf(e.truth(sequential, dense), vectorSequential) | flagIf(e.truth(single, false), vectorSingle)
	dimension := int64(count)
	if !dense || size.Kind() != record.Null {
		dimension = indexShape.convert(e, size)
	}
	e.Int8(int8(flags))
	indexShape.put(e, dimension)
	switch {
	case dense && dimension != int64(count):
		e.refuse("a dense vector of size %d has %d values", dimension, count)
	case dense:
		e.each(values, numberShape(flags))
	case e.length(indices) != count:
		e.refuse("a vector has %d indices and %d values", e.length(indices), count)
	default:
		writeSparse(e, indices, values, flags)
	}
	if flags&vectorNamed != 0 {
		utfShape.write(e, name)
	}
}

func writeSparse(e *encoder, indices, values record.Value, flags uint64) {
	if indexShape.put(e, int64(e.length(values))); e.length(values) == 0 {
		return
	}
	value, previous := values.First(), int64(0)
	for index := range indices.Elements() {
		n := indexShape.convert(e, index)
		if n < previous {
			e.refuse("the index %d is negative, or out of order in a sequential vector", n)
		}
		indexShape.put(e, n-previous)
		numberShape(flags).write(e, value)
		if value = value.Next(); flags&vectorSequential != 0 {
			previous = n
		}
	}
}

func flagIf(set bool, flag uint64) uint64 {
	if set {
		return flag
	}
	return 0
}

// truth converts a boolean that may be left out.
func (e *encoder) truth(v record.Value, otherwise bool) bool {
	if v.Kind() == record.Null {
		return otherwise
	}
	b, err := v.ToBool()
	e.Fail(err)
	return b
}
