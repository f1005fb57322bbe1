package dataset

import (
	"reflect"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// isPlain reports whether a type is a struct of only strings, booleans and numbers, which hold
// all values of their columns. Records of just those columns need not become Go values to be saved.
func isPlain(t reflect.Type, schema *record.Schema) bool {
	if t.Kind() != reflect.Struct || !isPair(t) && (schema.Value.Class != "" || len(schema.Value.Fields) != max(t.NumField(), 1)) {
		return false
	}
	plain := []reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[bool](), reflect.TypeFor[int32](), reflect.TypeFor[int64](), reflect.TypeFor[float64]()}
	for f := range t.Fields() {
		if !slices.Contains(plain, f.Type) {
			return false
		}
	}
	return true
}

// declaresNames reports whether a batch has pairs or rows as the schema of a plain type does, with the same names in the same order.
func declaresNames(b *record.Batch, plain *record.Schema) bool {
	switch declared := b.Schema; {
	case declared == nil || declared.Value == nil || declared.Value.Open || (declared.Key == nil) != (plain.Key == nil):
		return false
	default:
		return slices.EqualFunc(declared.Value.Fields, plain.Value.Fields, func(a, b record.Field) bool { return a.Name == b.Name })
	}
}

// holdsOnly reports whether every value of the rows has just the type that the schema gives it, and so is not null.
func holdsOnly(rows *record.Rows, plain *record.Schema) bool {
	for i := range rows.Len() {
		rec := rows.At(i)
		if plain.Key != nil && (!hasType(rec.Key, plain.Key) || !hasType(rec.Value, plain.Value)) ||
			plain.Key == nil && !hasFields(rec.Value, plain.Value.Fields) {
			return false
		}
	}
	return true
}

func hasFields(row record.Value, fields []record.Field) bool {
	if row.Tag() != record.Row || row.Len() != len(fields) {
		return false
	}
	name := row.First()
	for _, f := range fields {
		v := name.Next()
		if !hasType(v, f.Type) {
			return false
		}
		name = v.Next()
	}
	return true
}

func hasType(v record.Value, t *record.Type) bool { return v.Kind() == t.Kind && v.Tag() == t.Tag }
