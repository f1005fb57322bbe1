package fit

import (
	"math"

	"github.com/hfmt/hfmt/record"
)

// surveyor builds shapes. Its clock puts first appearances in order, whichever shapes they are in.
type surveyor struct {
	clock int64
	size  int // at least the number of fields and items in all shapes
}

func (sv *surveyor) tick() int64 {
	sv.clock++
	return sv.clock
}

// note records a value of the given kind, which is not Null.
func (sv *surveyor) note(s *shape, kind record.Kind, tag record.Tag) {
	if s.kinds == 0 {
		s.first, s.firstTag, s.since = kind, tag, sv.tick()
	}
	s.addKind(kind, tag)
}

func (s *shape) addKind(kind record.Kind, tag record.Tag) {
	if s.kinds.has(kind) {
		tag = uniteTags(kind, s.tags[kind], tag)
	}
	s.kinds, s.tags[kind] = s.kinds|1<<kind, tag
	if kind >= record.List && s.contents == nil {
		s.contents = &contents{}
	}
}

func (s *shape) addClass(class string) {
	if s.classSeen && s.class != class {
		class = ""
	}
	s.class, s.classSeen = class, true
}

// observe adds a value, down to the given depth.
func (sv *surveyor) observe(s *shape, v record.Value, depth Depth) {
	if depth == Untyped || v.Kind() == record.Null {
		return
	}
	n := head{v.Kind(), v.Tag()}
	tag := typeTag(n.kind, n.tag)
	switch n.kind {
	case record.Int:
		tag = intTag(v)
		s.largest = max(s.largest, magnitude(v.Int()))
	case record.Decimal:
		digits, scale := decimalDigits(v.Bytes())
		s.digits, s.scale = max(s.digits, digits), max(s.scale, scale)
	case record.Time, record.Timestamp:
		s.nanos = s.nanos || hasNanos(v)
	case record.String:
		if spellsNonFinite(v) {
			s.nonFinite = true
			return
		}
	}
	sv.note(s, n.kind, tag)
	switch {
	case n.kind == record.List:
		sv.observeList(s.contents, v, depth.inside())
	case n.kind > record.List && depth != Shallow:
		sv.observeEntries(s.contents, v, depth.inside())
	}
}

func (sv *surveyor) observeList(c *contents, v record.Value, depth Depth) {
	byPosition := v.Tag() == record.Tuple && v.Len() <= manyFields
	c.lists = c.lists || !byPosition
	for i, item := 0, v.First(); i < v.Len(); i, item = i+1, item.Next() {
		if byPosition {
			sv.observe(sv.item(c, i), item, depth)
		} else {
			sv.observe(&c.elem, item, depth)
		}
	}
}

func (sv *surveyor) observeEntries(c *contents, v record.Value, depth Depth) {
	c.dicts = c.dicts || v.Kind() == record.Map && v.Tag() != record.JSON
	stored := isStoredMap(v)
	if stored {
		c.storedMaps++
	}
	at := 0
	for key, value := range v.Entries() {
		if !c.keyed && (key.Kind() != record.String || len(c.fields) > maxFields) {
			sv.fold(c)
		}
		if c.keyed {
			sv.observe(&c.key, key, Deep)
			sv.observe(&c.value, value, depth)
			continue
		}
		if name := key.Bytes(); at >= len(c.fields) || c.fields[at].name != string(name) {
			if at = c.index[string(name)] - 1; at < 0 {
				at = sv.field(c, string(name), sv.tick())
			}
		}
		f := c.fields[at]
		if f.gaps |= gapsOf(value); stored {
			f.inStoredMaps++
		}
		sv.observe(&f.shape, value, depth)
		at++
	}
}

func (sv *surveyor) item(c *contents, i int) *shape {
	if i == len(c.items) {
		c.items = append(c.items, &shape{})
		sv.size++
	}
	return c.items[i]
}

// field returns the place of the named field, which it adds if need be.
func (sv *surveyor) field(c *contents, name string, named int64) int {
	if at := c.index[name] - 1; at >= 0 {
		c.fields[at].named = min(c.fields[at].named, named)
		return at
	}
	if c.index == nil {
		c.index = map[string]int{}
	}
	c.fields = append(c.fields, &shapeField{name: name, named: named})
	c.index[name] = len(c.fields)
	sv.size++
	return len(c.fields) - 1
}

// declare adds what a declared type says. It may leave some to be observed.
func (sv *surveyor) declare(s *shape, t *record.Type) {
	if t == nil {
		return
	}
	s.addClass(t.Class)
	if t.Kind == record.Null || t.Open && t.Kind < record.List {
		return
	}
	sv.note(s, t.Kind, typeTag(t.Kind, t.Tag))
	switch t.Kind {
	case record.Int:
		s.largest = max(s.largest, math.MaxInt64>>(64-t.Tag.Bits()))
	case record.Decimal:
		s.digits, s.scale = max(s.digits, t.Precision-t.Scale), max(s.scale, t.Scale)
	case record.Time, record.Timestamp:
		s.nanos = s.nanos || t.Scale == record.NanoScale
	case record.List:
		s.lists = true
		sv.declare(&s.elem, t.Elem)
	case record.Map:
		if !t.Open {
			sv.fold(s.contents)
			sv.declare(&s.key, t.Key)
			sv.declare(&s.value, t.Elem)
		}
	case record.Struct:
		for _, f := range t.Fields {
			sv.declare(sv.under(s.contents, f.Name, sv.tick()), f.Type)
			s.addGaps(f.Name, gapsUnder(f.Type.NullTag), 0)
		}
	}
}

// under returns the shape of the values under a String key that first came at the given time.
func (sv *surveyor) under(c *contents, name string, named int64) *shape {
	if !c.keyed {
		at := sv.field(c, name, named)
		return &c.fields[at].shape
	}
	sv.unite(&c.key, &shape{kinds: 1 << record.String, first: record.String, since: named}, 0)
	return &c.value
}

// fold forgets the names of the entries, which can then only be a Map.
func (sv *surveyor) fold(c *contents) {
	fields := c.fields
	c.fields, c.index, c.keyed = nil, nil, true
	for _, f := range fields {
		sv.unite(sv.under(c, f.name, f.named), &f.shape, 0)
	}
}

// unite adds from to s. The clock of from is behind by delay.
func (sv *surveyor) unite(s, from *shape, delay int64) {
	if from.kinds != 0 && (s.kinds == 0 || from.since+delay < s.since) {
		s.first, s.firstTag, s.since = from.first, from.firstTag, from.since+delay
	}
	for kind := record.Bool; kind <= record.Struct; kind++ {
		if from.kinds.has(kind) {
			s.addKind(kind, from.tags[kind])
		}
	}
	if from.classSeen {
		s.addClass(from.class)
	}
	s.nonFinite, s.nanos = s.nonFinite || from.nonFinite, s.nanos || from.nanos
	s.largest, s.digits, s.scale = max(s.largest, from.largest), max(s.digits, from.digits), max(s.scale, from.scale)
	if from.contents != nil {
		sv.uniteContents(s.contents, from.contents, delay)
	}
}

func (sv *surveyor) uniteContents(c, from *contents, delay int64) {
	c.lists, c.dicts = c.lists || from.lists, c.dicts || from.dicts
	c.storedMaps += from.storedMaps
	sv.unite(&c.elem, &from.elem, delay)
	for i, item := range from.items {
		sv.unite(sv.item(c, i), item, delay)
	}
	for _, f := range from.fields {
		sv.unite(sv.under(c, f.name, f.named+delay), &f.shape, delay)
		c.addGaps(f.name, f.gaps, f.inStoredMaps)
	}
	if from.keyed || len(c.fields) > maxFields {
		sv.fold(c)
		sv.unite(&c.key, &from.key, delay)
		sv.unite(&c.value, &from.value, delay)
	}
}
