package python

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

// array reads the arguments of an array.array, or of a NumPy array that fits on one line.
func (p *parser) array() bool {
	p.peek()
	whole, ref := p.rest, p.tree.Next()
	if code, isText := p.word(); isText && !bytes.HasPrefix(p.rest, []byte(", dtype=")) {
		return p.packedArray(code)
	}
	// The elements are read again once the dtype is known.
	if p.rest = whole; p.take("array") || !p.value() { // no brackets would bound that depth
		return false
	}
	v := p.tree.Value(ref)
	shape, first := shapeOf(v)
	dtype, known := defaultDType(first), true
	if p.take(", dtype=") {
		dtype, known = p.dtype()
	}
	if dtype.Kind == 'O' && !hasShape(v, shape) {
		shape = shape[:1]
	}
	if !known || !hasShape(v, shape) || !dtype.fitsText(shape, len(whole)-len(p.rest)) || v.Note() != nil || dtype.Kind == 'O' && len(shape) == 0 {
		return true // as a plain list
	}
	if after := p.rest; dtype.Kind != 'O' {
		p.tree.Rewind(ref)
		if p.rest = whole; !p.axis(dtype, len(shape)) {
			return false
		}
		p.rest = after
	}
	p.scratch = dtype.AppendLayout(p.scratch[:0], shape)
	return p.note(ref, Note{Type: NumPyArray, Detail: p.scratch})
}

func (p *parser) packedArray(code []byte) bool {
	ref, element := p.tree.Next(), p.float
	if string(code) != "f" && string(code) != "d" {
		element = func() bool {
			at := p.tree.Next()
			return p.number() && (p.tree.Value(at).Kind() == record.Int || p.tree.Value(at).Tag() == record.BigInt)
		}
	}
	ok := len(code) == 1 && strings.Contains("bBhHiIlLqQfd", string(code))
	if !p.take(",") {
		p.empty(record.List, record.Plain)
	} else if ok {
		ok = p.numbers("[", "]", element)
	}
	return ok && p.note(ref, Note{Type: Array, Detail: code})
}

func isAxis(v record.Value) bool {
	return v.Kind() == record.List && v.Tag() == record.Plain && v.Note() == nil
}

// shapeOf returns the lengths of the lists around the first element, and that element if there is one.
func shapeOf(v record.Value) (shape []int, first record.Value) {
	for ; isAxis(v); v = v.First() {
		if shape = append(shape, v.Len()); v.Len() == 0 {
			return shape, record.Value{}
		}
	}
	return shape, v
}

func hasShape(v record.Value, shape []int) bool {
	if len(shape) == 0 {
		return true
	}
	if len(shape) > MaxDimensions || !isAxis(v) || v.Len() != shape[0] {
		return false
	}
	for row := range v.Elements() {
		if !hasShape(row, shape[1:]) {
			return false
		}
	}
	return true
}

// fitsText reports whether an array, once its strings are padded, is in proportion to the text that spells it.
func (d DType) fitsText(shape []int, textSize int) bool {
	const mostGrowth = 1000
	count := int64(1)
	for _, size := range shape {
		count *= int64(size)
	}
	return count*int64(d.Size) <= mostGrowth*int64(textSize)
}

// defaultDType returns the dtype that NumPy does not name, for an array that starts with this element.
func defaultDType(first record.Value) DType {
	switch first.Kind() {
	case record.Bool:
		return DType{Order: '|', Kind: 'b', Size: 1}
	case record.Int:
		return DType{Order: '<', Kind: 'i', Size: 8}
	default:
		return DType{Order: '<', Kind: 'f', Size: 8}
	}
}

// dtype reads the name or the quoted spelling of a dtype, and reports whether the value model can hold it.
func (p *parser) dtype() (DType, bool) {
	if p.peek(); !p.atQuote() {
		return namedDType(p.name())
	}
	spelling, _ := p.word()
	if unit, isTime := bytes.CutPrefix(spelling, []byte("datetime64")); isTime {
		spelling = append([]byte("<M8"), unit...)
	}
	return ParseDType(spelling)
}

// namedDType is the inverse of appendScalarName, for the types whose names say all.
func namedDType(name []byte) (DType, bool) {
	if string(name) == "object" {
		return DType{Order: '|', Kind: 'O', Size: 8}, true
	}
	for _, scalar := range scalarNames {
		digits, found := bytes.CutPrefix(name, []byte(scalar.name))
		if bits, _ := strconv.Atoi(string(digits[:min(len(digits), 4)])); found && bits > 0 && bits%8 == 0 {
			order := byte('<')
			if bits == 8 {
				order = '|'
			}
			return ParseDType(strconv.AppendInt([]byte{order, scalar.kind}, int64(bits/8), 10))
		}
	}
	return DType{}, false
}

// axis reads the elements that lie rank lists deep.
func (p *parser) axis(dtype DType, rank int) bool {
	if rank > 0 {
		return p.numbers("[", "]", func() bool { return p.axis(dtype, rank-1) })
	}
	ref := p.tree.Next()
	if !p.element(dtype) {
		return false
	}
	p.scratch = dtype.AppendElement(p.scratch[:0], p.tree.Value(ref))
	p.tree.Rewind(ref)
	return len(p.scratch) == dtype.Size && dtype.Add(p.tree, p.scratch)
}

// element reads a value that dtype holds.
func (p *parser) element(dtype DType) bool {
	switch ref := p.tree.Next(); dtype.Kind {
	case 'f':
		f, err := strconv.ParseFloat(string(p.numeral()), 8*max(dtype.Size, 4))
		p.tree.AddFloat(record.Plain, f)
		return err == nil
	case 'i':
		n, err := strconv.ParseInt(string(p.numeral()), 10, 8*dtype.Size)
		p.tree.AddInt(record.Plain, n)
		return err == nil
	case 'u':
		n, err := strconv.ParseUint(string(p.numeral()), 10, 8*dtype.Size)
		p.tree.AddInt(record.Plain, int64(n)) // only its bits are kept
		return err == nil
	case 'M':
		return p.datetime64(dtype)
	case 'c':
		return p.value() && string(NoteOf(p.tree.Value(ref)).Detail) == complexClass
	case 'b':
		return p.value() && p.tree.Value(ref).Kind() == record.Bool
	default: // Python 2 prints bytes as a str
		return p.value() && (p.tree.Value(ref).Kind() == record.String || dtype.Kind == 'S' && p.tree.Value(ref).Kind() == record.Bytes)
	}
}

const fullMoment = "2006-01-02T15:04:05.000000000"

func (p *parser) datetime64(dtype DType) bool {
	text, ok := p.word()
	if string(text) == "NaT" {
		p.tree.AddNull()
		return true
	}
	t, err := time.Parse(fullMoment[:min(len(text), len(fullMoment))], string(text))
	p.tree.AddMoment(record.Timestamp, record.Plain, record.MomentOf(t))
	unit := dtype.unit
	exact := t.Unix()%unit.seconds == 0 && int64(t.Nanosecond())%(1e9/unit.perSecond) == 0
	return ok && err == nil && exact && (unit.perSecond < 1e9 || time.Unix(0, t.UnixNano()).Equal(t))
}

// numPyScalar reads the argument of np.float32 and its like.
func (p *parser) numPyScalar(name []byte) bool {
	ref := p.tree.Next()
	dtype, ok := namedDType(name)
	switch string(name) {
	case "str_", "bytes_":
		dtype = DType{Order: '|', Kind: 'S'}
		if c := p.peek(); c != 'b' && !p.atQuote() || !p.element(dtype) {
			return false
		}
		v := p.tree.Value(ref)
		if dtype.Size = v.Len(); v.Kind() == record.String {
			dtype = DType{Order: '<', Kind: 'U', Size: runeSize * utf8.RuneCount(v.Bytes())}
		}
		ok = v.Kind() == record.Bytes || utf8.Valid(v.Bytes())
	case "datetime64":
		whole := p.rest
		text, _ := p.word()
		p.rest = whole
		if dtype, ok = ParseDType([]byte("<M8[" + unitOfDigits(len(text)) + "]")); !ok {
			return p.peek() == '\'' && p.quoted(record.String, record.Plain, false)
		}
		ok = p.axis(dtype, 0)
	default:
		ok = ok && dtype.Kind != 'O' && dtype.Kind != 'c' && p.axis(dtype, 0)
	}
	p.scratch = dtype.Append(p.scratch[:0])
	return ok && p.note(ref, Note{Type: NumPyScalar, Detail: p.scratch})
}

// unitOfDigits returns the unit of a datetime64 whose text has this size, if the value model has it.
func unitOfDigits(size int) string {
	return map[int]string{len("NaT"): "ns", 10: "D", 13: "h", 16: "m", 19: "s", 23: "ms", 26: "us", 29: "ns"}[size]
}
