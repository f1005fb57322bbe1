package writable

import "github.com/hfmt/hfmt/record"

// The type codes of Hadoop Streaming's typed bytes. Hive adds short and null.
const (
	typedBinary = iota
	typedByte
	typedBool
	typedInt
	typedLong
	typedFloat
	typedDouble
	typedString
	typedVector
	typedList
	typedMap
	typedShort
	typedNull

	firstApplicationCode = 50
	lastApplicationCode  = 200
	typedListEnd         = 255
)

// typedBytesWritable is a BytesWritable, and sorts as one, that holds a typed value.
type typedBytesWritable struct{ *sized }

func (s typedBytesWritable) read(d *decoder) {
	const lengthSize = 4
	ref, start := d.tree.Next(), d.at
	if s.sized.read(d); d.err == nil && !d.transcoded {
		d.remark(ref, aboutTyped, "", d.data[start+lengthSize:d.at])
	}
}

func (s typedBytesWritable) write(e *encoder, v record.Value) {
	if content, ok := remarksOn(v).find(aboutTyped); ok {
		e.Bytes(content)
	} else {
		s.sized.write(e, v)
	}
}

// typedValue is a type code and a value.
type typedValue struct{}

var typedScalars = [...]shape{
	typedBinary: bytesShape, typedByte: byteShape, typedBool: boolean{}, typedInt: intShape, typedLong: longShape,
	typedFloat: floatShape, typedDouble: doubleShape, typedString: &text{extent{length: intShape}},
	typedShort: shortShape, typedNull: null{},
}

func (typedValue) valueType() *record.Type { return &record.Type{Open: true} }

func (s typedValue) read(d *decoder) {
	switch code := int(d.unsigned(1)); {
	case code == typedVector:
		ref := d.begin(record.List, record.Tuple)
		d.end(ref, d.repeat(intShape, int64(d.Int32()), nil, s))
	case code == typedMap:
		ref := d.begin(record.Map, record.Plain)
		d.end(ref, d.repeat(intShape, int64(d.Int32()), s, s))
	case code == typedList:
		ref, count := d.begin(record.List, record.Plain), 0
		for ; d.err == nil && (d.Len() == 0 || d.data[d.at] != typedListEnd); count++ {
			s.read(d)
		}
		d.take(1)
		d.end(ref, count)
	case code < len(typedScalars):
		typedScalars[code].read(d)
	case code >= firstApplicationCode && code <= lastApplicationCode:
		bytesShape.read(d)
	default:
		d.failAt(d.at-1, "%d is not a type code", code)
	}
}

func (s typedValue) write(e *encoder, v record.Value) {
	switch kind := v.Kind(); {
	case kind == record.List && v.Tag() == record.Tuple:
		e.Int8(typedVector)
		e.Int32(int32(v.Len()))
		e.each(v, s)
	case kind == record.List:
		e.Int8(typedList)
		e.each(v, s)
		e.buf = append(e.buf, typedListEnd)
	case kind == record.Map, kind == record.Struct:
		e.Int8(typedMap)
		(&pairs{extent{length: intShape}, s, s}).write(e, v)
	default:
		code := typedCodeFor(e, v)
		e.Int8(code)
		typedScalars[code].write(e, v)
	}
}

func typedCodeFor(e *encoder, v record.Value) int8 {
	switch primitiveFor(v) {
	case "boolean":
		return typedBool
	case "byte":
		return typedByte
	case "short", "int":
		return typedInt
	case "long":
		return typedLong
	case "float":
		return typedFloat
	case "double":
		return typedDouble
	}
	if v.Kind() == record.Bytes {
		return typedBinary
	}
	if v.Kind() != record.String && !e.lossy {
		e.refuse("typed bytes do not hold %s", v.Describe())
	}
	return typedString
}
