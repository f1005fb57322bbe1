package writable

import (
	"errors"

	"github.com/hfmt/hfmt/record"
)

// optional is a flag, and then perhaps a value.
type optional struct {
	shape
	present bool // the flag before a value: false for Sqoop, whose flag means null
}

func (s *optional) read(d *decoder) {
	if d.flag() == s.present {
		s.shape.read(d)
	} else {
		d.tree.AddNull()
	}
}

func (s *optional) write(e *encoder, v record.Value) {
	if v.Kind() == record.Null {
		e.Bool(!s.present)
		return
	}
	e.Bool(s.present)
	s.shape.write(e, v)
}

// conditional picks a shape by the number in an earlier field.
type conditional struct {
	field           *field
	test            func(number, operand int64) bool
	operand         int64
	then, otherwise shape
}

func (s *conditional) pick(w *walk) shape {
	if s.test(w.numbers[w.frame+s.field.slot], s.operand) {
		return s.then
	}
	return s.otherwise
}

func (s *conditional) read(d *decoder)                  { s.pick(&d.walk).read(d) }
func (s *conditional) write(e *encoder, v record.Value) { s.pick(&e.walk).write(e, v) }
func (s *conditional) valueType() *record.Type          { return typeOfAny(s.then, s.otherwise) }

// either is the first of its forms that ends exactly where the bytes end.
type either struct{ forms []shape }

func (s *either) valueType() *record.Type { return typeOfAny(s.forms...) }

func (s *either) read(d *decoder) {
	if d.err != nil {
		return
	}
	start, mark, sites := d.Input, d.tree.Next(), d.siteCount()
	best, bestAt := 0, -1
	for i, form := range s.forms {
		form.read(d)
		if d.expectEnd(); d.err == nil || errors.Is(d.err, record.ErrLimit) || !d.mayRetry(d.at-start.at) {
			return
		}
		if d.at > bestAt {
			best, bestAt = i, d.at
		}
		d.Input, d.path = start, d.path[:0]
		d.tree.Rewind(mark)
		d.dropSites(sites)
	}
	s.forms[best].read(d) // the form that came farthest has the most telling fault
	d.expectEnd()
}

func (s *either) write(e *encoder, v record.Value) {
	e.firstThatFits(len(s.forms), func(i int) { s.forms[i].write(e, v) })
}

// firstThatFits tries n ways of writing a value, exactly. If none does, the first has its way or its fault.
func (e *encoder) firstThatFits(n int, write func(i int)) {
	if e.err != nil {
		return
	}
	start, lossy := len(e.buf), e.lossy
	defer func() { e.lossy = lossy }()
	e.lossy = false
	for i := range n {
		write(i)
		if e.size = max(e.size, len(e.buf)-e.start); e.err == nil || !e.mayRetry(len(e.buf)-start) {
			return
		}
		e.buf, e.err, e.path = e.buf[:start], nil, e.path[:0]
	}
	e.lossy = lossy
	write(0)
}

// union is a byte that says which of its forms follows, as in a GenericWritable.
type union struct {
	forms   []shape
	types   []*record.Type
	classes []string // of the forms, for toString; empty where there is none
}

func (s *union) valueType() *record.Type { return typeOfAny(s.forms...) }

func (s *union) read(d *decoder) {
	ref, i := d.tree.Next(), int(d.unsigned(1))
	if i >= len(s.forms) {
		d.failAt(d.at-1, "type number %d is beyond the %d types", i, len(s.forms))
		return
	}
	if s.forms[i].read(d); s.classes[i] != "" {
		d.remark(ref, aboutGeneric, s.classes[i], nil)
	}
}

// write prefers a form of the value's own kind, since a Text would take nearly anything.
func (s *union) write(e *encoder, v record.Value) {
	var room [16]int
	order := room[:0]
	for _, likeness := range [...]likeness{sameType, sameKind, unlike} {
		for i, t := range s.types {
			if likenessOf(t, v) == likeness {
				order = append(order, i)
			}
		}
	}
	e.firstThatFits(len(order), func(i int) {
		e.Int8(int8(order[i]))
		s.forms[order[i]].write(e, v)
	})
}

type likeness uint8

const (
	unlike likeness = iota
	sameKind
	sameType
)

func likenessOf(t *record.Type, v record.Value) likeness {
	switch kind := v.Kind(); {
	case t.Kind == kind && (t.Tag == v.Tag() || t.Tag == record.Plain && v.Tag() == record.JSON && kind != record.Map):
		return sameType
	case t.Kind == record.Struct && kind == record.Map && v.Tag() == record.JSON:
		return sameType
	case t.Kind == kind, t.Kind >= record.Map && kind >= record.Map:
		return sameKind
	default:
		return unlike
	}
}
