package writable

import (
	"slices"

	"github.com/hfmt/hfmt/record"
)

// structType returns the type of fields with these names and shapes.
func structType(names []string, shapes ...shape) *record.Type {
	var all fields
	for i, name := range names {
		all.add(name, shapes[i])
	}
	return all.valueType()
}

// typeOfAny returns a type that holds the values of all the shapes.
func typeOfAny(shapes ...shape) *record.Type {
	t := shapes[0].valueType()
	for _, s := range shapes[1:] {
		t = unite(t, s.valueType())
	}
	return t
}

func unite(a, b *record.Type) *record.Type {
	sameName := func(f, g record.Field) bool { return f.Name == g.Name }
	switch {
	case a.Kind == record.Null && !a.Open:
		return b
	case b.Kind == record.Null && !b.Open:
		return a
	case a.Kind == record.Int && b.Kind == record.Int && a.Tag.Bits() < b.Tag.Bits():
		return b
	case a.Kind == record.Int && b.Kind == record.Int:
		return a
	case a.Kind == record.Int && b.Kind == record.Float && a.Tag.Bits() <= 32:
		return doubleShape.valueType()
	case a.Kind != b.Kind || a.Tag != b.Tag || a.Precision != b.Precision || a.Scale != b.Scale:
		return &record.Type{Open: true}
	case a.Elem == nil || b.Elem == nil:
		if !slices.EqualFunc(a.Fields, b.Fields, sameName) || a.Elem != b.Elem {
			return &record.Type{Kind: a.Kind, Open: true}
		}
		a.Open = a.Open || b.Open
		for i := range a.Fields {
			a.Fields[i].Type = unite(a.Fields[i].Type, b.Fields[i].Type)
			a.Open = a.Open || a.Fields[i].Type.Open
		}
		return a
	case a.Kind == record.Map:
		return record.MapOf(unite(a.Key, b.Key), unite(a.Elem, b.Elem))
	default:
		return record.ListOf(unite(a.Elem, b.Elem))
	}
}
