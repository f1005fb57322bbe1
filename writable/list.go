package writable

import "github.com/hfmt/hfmt/record"

// list is elements after their count.
type list struct {
	extent
	element shape
	class   string // of the elements, if this is an ArrayWritable
}

func (s *list) valueType() *record.Type {
	return record.ListOf(s.element.valueType())
}

func (s *list) read(d *decoder) {
	n, present := s.open(d)
	if !present {
		return
	}
	ref := d.begin(record.List, record.Plain)
	d.end(ref, d.repeat(s.length, n, nil, s.element))
	if s.class != "" {
		d.remark(ref, aboutArray, s.class, nil)
	}
}

// repeat reads n values, each after a key if there is one, and returns how many it read.
func (d *decoder) repeat(l length, n int64, key, value shape) (count int) {
	const nodeSize = 16 // what even a byte takes once it is decoded
	_, toEnd := l.(toTheEnd)
	limit := d.bounded(n)
	if !toEnd && limit > max(d.limits.MaxRecordSize(), record.DefaultMaxRecordSize)/nodeSize {
		d.Fail(d.limits.RecordTooLarge())
	}
	for ; count < limit && d.err == nil && (!toEnd || d.Len() > 0); count++ {
		start := d.at
		if key != nil {
			key.read(d)
		}
		if value.read(d); d.at == start {
			d.failAt(start, "an element takes no bytes") // a few bytes could claim billions of them
		}
	}
	return count
}

func (s *list) write(e *encoder, v record.Value) {
	if !s.wroteNull(e, v.Kind() == record.Null) {
		s.put(e, int64(e.length(v)))
		e.each(v, s.element)
	}
}

// pairs is keys and values of one shape each, after their count.
type pairs struct {
	extent
	key, value shape
}

func (s *pairs) valueType() *record.Type {
	return record.MapOf(s.key.valueType(), s.value.valueType())
}

func (s *pairs) read(d *decoder) {
	if n, present := s.open(d); present {
		ref := d.begin(record.Map, record.Plain)
		d.end(ref, d.repeat(s.length, n, s.key, s.value))
	}
}

func (s *pairs) write(e *encoder, v record.Value) {
	if s.wroteNull(e, v.Kind() == record.Null) {
		return
	}
	if !e.hasEntries(v) {
		s.put(e, 0)
		return
	}
	s.put(e, int64(v.Len()))
	e.descend()
	for key, value := range v.Entries() {
		if e.err == nil {
			s.key.write(e, key)
			s.value.write(e, value)
		}
	}
	e.depth--
}

// grid is a TwoDArrayWritable: the number of rows, every row's length, then the elements.
type grid struct{ element shape }

func (s *grid) valueType() *record.Type {
	return (&list{element: &list{element: s.element}}).valueType()
}

func (s *grid) read(d *decoder) {
	rows := d.Count()
	lengths := Input{data: d.take(4 * int64(rows))}
	ref := d.begin(record.List, record.Plain)
	for lengths.Len() > 0 && d.err == nil {
		row := d.begin(record.List, record.Plain)
		d.end(row, d.repeat(intShape, int64(lengths.Int32()), nil, s.element))
	}
	d.end(ref, rows)
}

func (s *grid) write(e *encoder, v record.Value) {
	rows := e.length(v)
	if e.Int32(int32(rows)); rows == 0 {
		return
	}
	for row := range v.Elements() {
		e.Int32(int32(e.length(row)))
	}
	for row := range v.Elements() {
		e.each(row, s.element)
	}
}
