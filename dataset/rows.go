package dataset

import (
	"reflect"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// plainFields returns T's columns if it is a struct of only strings, booleans and numbers that hold all values of their types.
func plainFields[T any](schema *record.Schema) []record.Field {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct || schema.Key != nil || schema.Value.Class != "" || len(schema.Value.Fields) != t.NumField() {
		return nil
	}
	plain := []reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[bool](), reflect.TypeFor[int32](), reflect.TypeFor[int64](), reflect.TypeFor[float64]()}
	for f := range t.Fields() {
		if !slices.Contains(plain, f.Type) {
			return nil
		}
	}
	return schema.Value.Fields
}

// declares reports whether a batch's rows have the fields' names, in their order.
func declares(b *record.Batch, fields []record.Field) bool {
	return len(fields) > 0 && b.Schema != nil && b.Schema.Key == nil && b.Schema.Value != nil && !b.Schema.Value.Open &&
		slices.EqualFunc(b.Schema.Value.Fields, fields, func(a, b record.Field) bool { return a.Name == b.Name })
}

// holdsOnly reports whether every value of the rows has just its field's type, and so is not null.
func holdsOnly(rows *record.Rows, fields []record.Field) bool {
	for i := range rows.Len() {
		row := rows.At(i).Value
		if row.Tag() != record.Row || row.Len() != len(fields) {
			return false
		}
		name := row.First()
		for _, f := range fields {
			v := name.Next()
			if v.Kind() != f.Type.Kind || v.Tag() != f.Type.Tag {
				return false
			}
			name = v.Next()
		}
	}
	return true
}
