package bind

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/hfmt/hfmt/record"
)

func (c *compiler) pointerConverter(typ reflect.Type) (converter, error) {
	elem, err := c.compile(typ.Elem())
	return converter{
		typ: elem.typ,
		add: func(t *record.Tree, v reflect.Value, depth int) error {
			if v.IsNil() {
				t.AddNull()
				return nil
			}
			return elem.addInner(t, v.Elem(), depth)
		},
		get: func(v record.Value, dst reflect.Value) error {
			if v.Kind() == record.Null {
				dst.SetZero()
				return nil
			}
			dst.Set(reflect.New(typ.Elem()))
			return elem.get(v, dst.Elem())
		},
	}, err
}

func (c *compiler) listConverter(typ reflect.Type) (converter, error) {
	elem, err := c.compile(typ.Elem())
	if err != nil {
		return converter{}, err
	}
	tag := record.Plain
	if typ.Kind() == reflect.Array {
		tag = record.Tuple
	}
	add := func(t *record.Tree, v reflect.Value, depth int) error {
		list := t.Begin(record.List, tag)
		for i := range v.Len() {
			if err := elem.addInner(t, v.Index(i), depth); err != nil {
				return err
			}
		}
		t.End(list, v.Len())
		return nil
	}
	return converter{record.ListOf(elem.typ), add, elem.getList}, nil
}

// getList sets a slice or an array of the converter's type.
func (c *converter) getList(v record.Value, dst reflect.Value) error {
	switch {
	case v.Kind() != record.List:
		return errNot(v, dst.Type())
	case dst.Kind() == reflect.Slice:
		dst.Set(reflect.MakeSlice(dst.Type(), v.Len(), v.Len()))
	case v.Len() != dst.Len():
		return errLength(v, dst.Type())
	}
	for i, item := 0, v.First(); i < v.Len(); i, item = i+1, item.Next() {
		if err := c.get(item, dst.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func errLength(v record.Value, t reflect.Type) error {
	return record.Errorf(record.ErrLossy, "a list of %d does not fit the Go type %s", v.Len(), t)
}

// entries converts a map.
type entries struct {
	key, elem   *converter
	keys, elems reflect.Type // slices of them
}

func (c *compiler) mapConverter(typ reflect.Type) (converter, error) {
	key, err := c.compile(typ.Key())
	if err != nil {
		return converter{}, err
	}
	elem, err := c.compile(typ.Elem())
	if err != nil {
		return converter{}, err
	}
	e := entries{key, elem, reflect.SliceOf(typ.Key()), reflect.SliceOf(typ.Elem())}
	return converter{record.MapOf(key.typ, elem.typ), e.add, e.get}, nil
}

// add puts the entries in key order, since Go's own order changes from run to run.
func (e entries) add(t *record.Tree, v reflect.Value, depth int) error {
	type entry struct {
		order     []byte
		key, elem reflect.Value
	}
	all, ref, orders := make([]entry, 0, v.Len()), t.Next(), make([]byte, 0, 32*v.Len())
	keys, elems := reflect.MakeSlice(e.keys, v.Len(), v.Len()), reflect.MakeSlice(e.elems, v.Len(), v.Len())
	for next := v.MapRange(); next.Next(); {
		key, elem, start := keys.Index(len(all)), elems.Index(len(all)), len(orders)
		key.SetIterKey(next)
		elem.SetIterValue(next)
		if err := e.key.addInner(t, key, depth); err != nil {
			return err
		}
		orders = record.AppendPacked(record.AppendKey(orders, t.Value(ref)), t.Value(ref)) // 1 and 1.0 too have an order
		all = append(all, entry{orders[start:], key, elem})
		t.Rewind(ref)
	}
	slices.SortFunc(all, func(a, b entry) int { return bytes.Compare(a.order, b.order) })
	t.Begin(record.Map, record.Plain)
	for _, next := range all {
		_ = e.key.addInner(t, next.key, depth) // as above
		if err := e.elem.addInner(t, next.elem, depth); err != nil {
			return err
		}
	}
	t.End(ref, len(all))
	return nil
}

func (e entries) get(v record.Value, dst reflect.Value) error {
	typ := dst.Type()
	if v.Kind() != record.Map && v.Kind() != record.Struct {
		return errNot(v, typ)
	}
	dst.Set(reflect.MakeMapWithSize(typ, v.Len()))
	goKey, goElem := reflect.New(typ.Key()).Elem(), reflect.New(typ.Elem()).Elem()
	for key, elem := range v.Entries() {
		if err := e.key.get(key, goKey); err != nil {
			return err
		}
		if !goKey.Comparable() {
			return errKey(key)
		}
		if err := e.elem.get(elem, goElem); err != nil {
			return err
		}
		dst.SetMapIndex(goKey, goElem)
	}
	return checkDistinct(v, dst.Len())
}

func errKey(key record.Value) error {
	return record.Errorf(record.ErrLossy, "%s cannot be the key of a Go map", key.Describe())
}

func checkDistinct(v record.Value, kept int) error {
	if kept != v.Len() {
		return record.Errorf(record.ErrLossy, "two keys of a map are the same in Go")
	}
	return nil
}
