package fit

import (
	"encoding/binary"

	"github.com/hfmt/hfmt/record"
)

// MarshalBinary returns all that the survey has learned, for another process of the same version to merge.
func (s *Survey) MarshalBinary() ([]byte, error) {
	var w wire
	s.transfer(&w)
	return w.data, nil
}

// UnmarshalBinary replaces the survey with one from [Survey.MarshalBinary].
func (s *Survey) UnmarshalBinary(data []byte) error {
	s.Reset()
	w := wire{data: data, reading: true}
	if s.transfer(&w); w.short || len(w.data) > 0 {
		return record.Errorf(record.ErrCorrupt, "the survey of types is damaged")
	}
	return nil
}

// wire writes values or reads them back, so that one list of fields serves both ways.
type wire struct {
	data           []byte
	reading, short bool
}

func transferNumbers[T ~uint8 | ~uint16 | ~uint64 | ~int | ~int64](w *wire, numbers ...*T) {
	for _, n := range numbers {
		if !w.reading {
			w.data = binary.AppendUvarint(w.data, uint64(*n))
			continue
		}
		read, size := binary.Uvarint(w.data)
		*n, w.data, w.short = T(read), w.data[max(size, 0):], w.short || size <= 0
	}
}

// count transfers a number of things that take at least a byte each.
func (w *wire) count(n int) int {
	if transferNumbers(w, &n); w.reading && uint(n) > uint(len(w.data)) {
		w.short, n = true, 0
	}
	return n
}

func (w *wire) flags(flags ...*bool) {
	for _, flag := range flags {
		var n uint8
		if *flag {
			n = 1
		}
		transferNumbers(w, &n)
		*flag = n != 0
	}
}

func (w *wire) text(text *string) {
	if n := w.count(len(*text)); w.reading {
		*text, w.data = string(w.data[:n]), w.data[n:]
	} else {
		w.data = append(w.data, *text...)
	}
}

func transferEach[T any](w *wire, items *[]*T, transfer func(*T)) {
	for i := range w.count(len(*items)) {
		if w.reading {
			*items = append(*items, new(T))
		}
		transfer((*items)[i])
	}
}

func (s *Survey) transfer(w *wire) {
	transferNumbers(w, &s.clock)
	transferNumbers(w, &s.size)
	transferNumbers(w, &s.needs.Key, &s.needs.Value)
	w.flags(&s.pairs)
	s.key.transfer(w)
	s.value.transfer(w)
}

func (s *shape) transfer(w *wire) {
	transferNumbers(w, &s.kinds)
	transferNumbers(w, &s.first)
	transferNumbers(w, &s.firstTag)
	for kind := range s.tags {
		transferNumbers(w, &s.tags[kind])
	}
	transferNumbers(w, &s.since)
	transferNumbers(w, &s.largest)
	transferNumbers(w, &s.digits, &s.scale)
	w.text(&s.class)
	hasContents := s.contents != nil
	if w.flags(&s.classSeen, &s.nonFinite, &s.nanos, &hasContents); !hasContents {
		return
	}
	if w.reading {
		s.contents = &contents{}
	}
	s.contents.transfer(w)
}

func (c *contents) transfer(w *wire) {
	w.flags(&c.lists, &c.keyed, &c.dicts)
	transferNumbers(w, &c.storedMaps)
	c.elem.transfer(w)
	c.key.transfer(w)
	c.value.transfer(w)
	transferEach(w, &c.items, func(item *shape) { item.transfer(w) })
	transferEach(w, &c.fields, func(f *shapeField) {
		w.text(&f.name)
		transferNumbers(w, &f.named, &f.inStoredMaps)
		transferNumbers(w, &f.gaps)
		f.transfer(w)
	})
	if w.reading && len(c.fields) > 0 {
		c.index = map[string]int{}
		for i, f := range c.fields {
			c.index[f.name] = i + 1
		}
	}
}
