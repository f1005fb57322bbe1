// Package govalue converts between plain Go values and the values of package record.
//
// Booleans, numbers, strings, []byte, slices, maps, pointers and time.Time stand
// for what one would expect, and struct{} for null. A struct's exported fields
// go by the name in their `hfmt:"name"` tag, or else by their own in any letter case.
package govalue

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/hfmt/hfmt/record"
)

// TypeOf describes the values that [Add] makes of Go type t, as far as their kind.
func TypeOf(t reflect.Type) *record.Type {
	for t.Kind() == reflect.Pointer && t.Elem() != t {
		t = t.Elem()
	}
	kind, tag := kindOf(t)
	return &record.Type{Kind: kind, Tag: tag, Open: kind >= record.List || t.Kind() == reflect.Interface}
}

func kindOf(t reflect.Type) (record.Kind, record.Tag) {
	switch t.Kind() {
	case reflect.Bool:
		return record.Bool, record.Plain
	case reflect.Int8:
		return record.Int, record.Int8
	case reflect.Int16, reflect.Uint8:
		return record.Int, record.Int16
	case reflect.Int32, reflect.Uint16:
		return record.Int, record.Int32
	case reflect.Int, reflect.Int64, reflect.Uint, reflect.Uint32, reflect.Uint64:
		return record.Int, record.Int64
	case reflect.Float32:
		return record.Float, record.Float32
	case reflect.Float64:
		return record.Float, record.Plain
	case reflect.String:
		return record.String, record.Plain
	case reflect.Map:
		return record.Map, record.Plain
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return record.Bytes, record.Plain
		}
		return record.List, record.Plain
	case reflect.Struct:
		if t == reflect.TypeFor[time.Time]() {
			return record.Timestamp, record.Instant
		}
		if t.NumField() > 0 {
			return record.Struct, record.Plain
		}
	}
	return record.Null, record.Plain
}

// Add adds a Go value to tree.
func Add(tree *record.Tree, from reflect.Value, limits record.Limits) (record.Ref, error) {
	return add(tree, from, limits, 0)
}

func add(tree *record.Tree, from reflect.Value, limits record.Limits, depth int) (record.Ref, error) {
	if depth > limits.MaxDepth() {
		return 0, limits.TooDeep()
	}
	if !from.IsValid() {
		return tree.AddNull(), nil
	}
	switch kind, tag := kindOf(from.Type()); {
	case from.Kind() == reflect.Pointer, from.Kind() == reflect.Interface:
		return add(tree, from.Elem(), limits, depth+1)
	case kind == record.Bool:
		return tree.AddBool(from.Bool()), nil
	case from.CanInt():
		return tree.AddInt(tag, from.Int()), nil
	case kind == record.Int && from.Uint() <= math.MaxInt64:
		return tree.AddInt(tag, int64(from.Uint())), nil
	case kind == record.Int:
		return 0, record.Errorf(record.ErrLossy, "%d does not fit in a signed 64-bit integer", from.Uint())
	case kind == record.Float:
		return tree.AddFloat(tag, from.Float()), nil
	case kind == record.String:
		return tree.AddString(tag, from.String()), nil
	case kind == record.Bytes:
		return tree.AddBytes(kind, tag, from.Bytes()), nil
	case kind == record.Timestamp:
		t, _ := reflect.TypeAssert[time.Time](from)
		return tree.AddMoment(kind, tag, record.MomentOf(t.UTC())), nil
	case kind >= record.List:
		return addChildren(tree, tree.Begin(kind, tag), from, limits, depth+1)
	case from.Kind() == reflect.Struct:
		return tree.AddNull(), nil
	default:
		return 0, record.Errorf(record.ErrUnsupported, "a Go %s cannot be stored", from.Type())
	}
}

func addChildren(tree *record.Tree, container record.Ref, from reflect.Value, limits record.Limits, depth int) (record.Ref, error) {
	var err error
	count := 0
	child := func(v reflect.Value) {
		if err == nil {
			_, err = add(tree, v, limits, depth)
		}
	}
	switch from.Kind() {
	case reflect.Slice:
		for ; count < from.Len(); count++ {
			child(from.Index(count))
		}
	case reflect.Map:
		for _, key := range sortedKeys(from) {
			child(key)
			child(from.MapIndex(key))
			count++
		}
	default:
		for i := range from.NumField() {
			if name := fieldName(from.Type().Field(i)); name != "" {
				tree.AddString(record.Plain, name)
				child(from.Field(i))
				count++
			}
		}
	}
	return tree.End(container, count), err
}

// sortedKeys makes the output repeatable, which Go's map order is not.
func sortedKeys(m reflect.Value) []reflect.Value {
	keys := m.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		switch {
		case a.Kind() == reflect.String:
			return cmp.Compare(a.String(), b.String())
		case a.CanInt():
			return cmp.Compare(a.Int(), b.Int())
		default:
			return cmp.Compare(fmt.Sprintf("%T %[1]v", a.Interface()), fmt.Sprintf("%T %[1]v", b.Interface()))
		}
	})
	return keys
}

// fieldName returns "" for a field that is left out.
func fieldName(f reflect.StructField) string {
	name := cmp.Or(f.Tag.Get("hfmt"), f.Name)
	if !f.IsExported() || name == "-" {
		return ""
	}
	return name
}
