// Package fit fits records to a schema: it learns their types where none are declared,
// checks later records against those, and takes a record apart into its columns.
package fit

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

const (
	manyFields = 256     // more names than this, over values of one type, are a Map's keys
	maxFields  = 10_000  // more names than this are a Map's keys whatever their values
	maxShapes  = 100_000 // bounds the names kept at all levels together
)

// Survey learns the types of records. The zero Survey is ready.
//
// A type widens to hold all that was seen: null to anything, an int to a long,
// an integer to a decimal or a double, a Struct to more fields. Of types that
// share nothing the first is kept, so that [Check] finds the other.
type Survey struct {
	surveyor
	key, value shape
	pairs      bool
	needs      Needs
}

// Reset forgets all that was added.
func (s *Survey) Reset() { *s = Survey{} }

// Add learns from b as much as needs asks for, which must be the same each time.
// It decodes b only if b.Schema does not say enough.
func (s *Survey) Add(b *record.Batch, needs Needs) error {
	s.needs = needs
	keyKnown, valueKnown := covers(b.Schema, needs)
	s.addDeclared(b, valueKnown)
	if keyKnown && valueKnown {
		return nil
	}
	if keyKnown {
		needs.Key = Untyped
	}
	if valueKnown {
		needs.Value = Untyped
	}
	err := b.Decode()
	for i := range b.Rows.Len() {
		rec, depths := b.Rows.At(i), needs
		if rec.IsPair() {
			s.pairs, depths = true, needs.ofPair()
			s.observe(&s.key, rec.Key, depths.Key)
		}
		s.observe(&s.value, rec.Value, depths.Value)
		s.trim()
	}
	return err
}

func (s *Survey) addDeclared(b *record.Batch, valueKnown bool) {
	switch declared := b.Schema; {
	case declared == nil || declared.Value == nil:
		if b.Len() > 0 || b.Packed {
			s.key.addClass("")
			s.value.addClass("")
		}
	case declared.Key == nil && declared.Value.Open && declared.Value.Kind == record.Null:
		s.key.addClass("")
		s.value.addClass(declared.Value.Class)
	case declared.Key == nil && !valueKnown && declared.Value.Kind == record.Map:
		s.value.addClass(declared.Value.Class) // its keys may turn out to be columns
	default:
		s.pairs = s.pairs || declared.Key != nil
		s.declare(&s.key, declared.Key)
		s.declare(&s.value, declared.Value)
	}
}

// Merge adds what other learned from later records, and keeps none of its memory.
func (s *Survey) Merge(other *Survey) {
	s.needs, s.pairs = cmp.Or(s.needs, other.needs), s.pairs || other.pairs
	s.unite(&s.key, &other.key, s.clock)
	s.unite(&s.value, &other.value, s.clock)
	s.clock += other.clock
	s.trim()
}

// trim bounds the survey's memory, by turning the places with the most names into Maps.
func (s *Survey) trim() {
	if s.size <= maxShapes {
		return
	}
	for most := maxFields; most > 0 && s.size > maxShapes/2; most /= 2 {
		size := s.foldBeyond(&s.key, most) + s.foldBeyond(&s.value, most)
		s.size = size
	}
	s.size = min(s.size, maxShapes/2)
}

// foldBeyond folds the entries that have more than most names, and returns how many names are left.
func (sv *surveyor) foldBeyond(s *shape, most int) int {
	if s.contents == nil {
		return 0
	}
	if len(s.fields) > most {
		sv.fold(s.contents)
	}
	size := len(s.fields)
	for _, child := range slices.Concat(s.fieldShapes(), s.items, []*shape{&s.elem, &s.key, &s.value}) {
		size += sv.foldBeyond(child, most)
	}
	return size
}

// Schema returns the types that hold all that was added. What was not needed is Open.
func (s *Survey) Schema() *record.Schema {
	if s.pairs {
		needs := s.needs.ofPair()
		return &record.Schema{Key: s.key.resolve(needs.Key), Value: s.value.resolve(needs.Value)}
	}
	switch v, depth := &s.value, s.needs.Value; {
	case depth >= Names && entryKinds.has(v.first) && len(v.fields) > 0:
		return &record.Schema{Value: v.withClass(v.asStruct(depth.inside()))}
	case depth >= Names && v.first == record.List && !v.lists && len(v.items) > 0:
		return &record.Schema{Value: v.withClass(v.asTuple(depth.inside()))}
	default:
		return &record.Schema{Value: v.resolve(depth)}
	}
}

// Closed returns s with void for whatever it leaves open, as suits an output with no records. s may be nil.
func Closed(s *record.Schema) *record.Schema {
	if s != nil && closed(s.Value, Deep) && (s.Key == nil || closed(s.Key, Deep)) {
		return s
	}
	survey := Survey{needs: AllTypes}
	survey.addDeclared(&record.Batch{Schema: s}, false)
	return survey.Schema()
}

func (s *shape) withClass(t *record.Type) *record.Type {
	t.Class = s.class
	return t
}

// kind returns the kind of the type that s resolves to, taking a Struct for a Map.
func (s *shape) kind() record.Kind {
	switch {
	case s.first == record.Null && s.nonFinite:
		return record.String
	case entryKinds.has(s.first):
		return record.Map
	case !numberKinds.has(s.first):
		return s.first
	case s.kinds.has(record.Float) || s.nonFinite:
		return record.Float
	case s.kinds.has(record.Decimal):
		return record.Decimal
	default:
		return record.Int
	}
}

func (s *shape) resolve(depth Depth) *record.Type {
	kind := s.kind()
	t := &record.Type{Kind: kind, Tag: s.tags[kind]}
	switch {
	case depth == Untyped || depth == Names && kind == record.Null:
		return &record.Type{Open: true}
	case depth == Names:
		t.Open = true
	case kind == record.Float && (s.kinds.has(record.Int) || s.kinds.has(record.Decimal) || s.nonFinite):
		t.Tag = record.Plain
	case kind == record.Decimal:
		t.Precision, t.Scale = max(1, max(s.digits, countDigits(s.largest))+s.scale), s.scale
	case kind == record.Time || kind == record.Timestamp:
		if t.Tag = s.firstTag; s.nanos {
			t.Scale = record.NanoScale
		}
	case kind == record.List:
		t = s.resolveList(depth)
	case kind == record.Map && depth == Shallow:
		if t.Open = true; !s.kinds.has(record.Map) {
			t.Kind = record.Struct
		}
	case kind == record.Map:
		t = s.resolveEntries()
	}
	return s.withClass(t)
}

func (s *shape) resolveList(depth Depth) *record.Type {
	elem, alike := unionOf(append([]*shape{&s.elem}, s.items...))
	if s.lists || alike {
		return record.ListOf(elem.resolve(depth))
	}
	if depth == Shallow {
		return &record.Type{Kind: record.Struct, Tag: record.Tuple, Open: true}
	}
	return s.asTuple(depth)
}

func (s *shape) asTuple(depth Depth) *record.Type {
	fields := make([]record.Field, len(s.items))
	for i, item := range s.items {
		fields[i] = record.Field{Name: "_" + strconv.Itoa(i+1), Type: item.resolve(depth)}
	}
	return record.StructOf(record.Tuple, fields)
}

func (s *shape) resolveEntries() *record.Type {
	key, value := &s.key, &s.value
	if len(s.fields) > 0 {
		if s.kinds.has(record.Struct) || !s.dicts && len(s.fields) <= manyFields {
			return s.asStruct(Deep)
		}
		var alike bool
		if value, alike = unionOf(s.fieldShapes()); !alike && (len(s.fields) <= manyFields || value.clashes()) {
			return s.asStruct(Deep)
		}
		key = &shape{first: record.String}
	}
	t := record.MapOf(key.resolve(Deep), value.resolve(Deep))
	t.Tag = s.tags[record.Map]
	return t
}

func (s *shape) asStruct(depth Depth) *record.Type {
	var fields []record.Field
	byAge := func(a, b *shapeField) int { return cmp.Compare(a.named, b.named) }
	for _, f := range slices.SortedFunc(slices.Values(s.fields), byAge) {
		t := f.resolve(depth)
		t.NullTag = s.nullTag(f)
		fields = append(fields, record.Field{Name: f.name, Type: t})
	}
	return record.StructOf(record.Row, fields)
}

func (c *contents) fieldShapes() []*shape {
	shapes := make([]*shape, len(c.fields))
	for i, f := range c.fields {
		shapes[i] = &f.shape
	}
	return shapes
}

// unionOf unites shapes. They are alike if that changes the kind of none of them.
func unionOf(shapes []*shape) (union *shape, alike bool) {
	if len(shapes) == 1 {
		return shapes[0], true
	}
	var sv surveyor
	union = &shape{}
	for _, s := range shapes {
		sv.unite(union, s, 0)
	}
	changed := func(s *shape) bool { return s.kind() != record.Null && s.kind() != union.kind() }
	return union, !slices.ContainsFunc(shapes, changed) && !union.clashes()
}

// clashes reports whether some of the values seen do not fit the type that s resolves to.
func (s *shape) clashes() bool {
	switch kind := s.kind(); {
	case s.kinds&^family(kind) != 0, s.tags[kind] == clashingZones, s.nonFinite && kind != record.Float && kind != record.String:
		return true
	case kind == record.List && s.lists:
		elem, _ := unionOf(append([]*shape{&s.elem}, s.items...))
		return elem.clashes()
	case kind == record.List:
		return slices.ContainsFunc(s.items, (*shape).clashes)
	case kind == record.Map:
		return s.key.clashes() || s.value.clashes() || slices.ContainsFunc(s.fieldShapes(), (*shape).clashes)
	default:
		return false
	}
}
