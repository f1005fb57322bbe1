package writable

// A length says how many bytes, elements or entries a shape has. An [integer] is
// the usual one: it is stored just before them.
type length interface {
	get(d *decoder) int64
	put(e *encoder, n int64)
}

// fixedLength is known from the layout.
type fixedLength int64

func (l fixedLength) get(*decoder) int64 { return int64(l) }

func (l fixedLength) put(e *encoder, n int64) {
	if n != int64(l) {
		e.refuse("the length is %d, and must be %d", n, l)
	}
}

// toTheEnd takes all that is left.
type toTheEnd struct{}

func (toTheEnd) get(d *decoder) int64 { return int64(d.Len()) }
func (toTheEnd) put(*encoder, int64)  {}

// fieldLength is the value of an earlier field.
type fieldLength struct{ field *field }

func (l fieldLength) get(d *decoder) int64 { return d.numbers[d.frame+l.field.slot] }

func (l fieldLength) put(e *encoder, n int64) {
	if stated := e.numbers[e.frame+l.field.slot]; n != stated {
		e.refuse("the length is %d, but %s is %d", n, l.field.name, stated)
	}
}

// nullLength stands for null where a length is an int, as in WritableUtils.writeString.
const nullLength = -1

// extent is a length, which may allow nullLength.
type extent struct {
	length
	nullable bool
}

// open reads the length. If that says null, it adds the null and reports false.
func (x extent) open(d *decoder) (n int64, present bool) {
	if n = x.get(d); x.nullable && n == nullLength {
		d.tree.AddNull()
		return 0, false
	}
	return n, true
}

// wroteNull writes the length that says null, if that is wanted and allowed.
func (x extent) wroteNull(e *encoder, isNull bool) bool {
	if isNull && x.nullable {
		x.put(e, nullLength)
	}
	return isNull && x.nullable
}

// measure puts the number of bytes written since start before them.
func (x extent) measure(e *encoder, start int) {
	end := len(e.buf)
	x.put(e, int64(end-start))
	e.moveBack(end, start)
}
