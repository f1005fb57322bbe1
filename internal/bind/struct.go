package bind

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hfmt/hfmt/record"
)

type field struct {
	*converter
	name     string
	index    []int
	optional bool
}

// fields converts a struct.
type fields []field

func (c *compiler) structConverter(typ reflect.Type) (converter, error) {
	all, err := c.appendFields(nil, typ, nil)
	if err != nil {
		return converter{}, err
	}
	var types []record.Field
	for i, f := range all {
		if all[:i].has(f.name) {
			return converter{}, record.Errorf(record.ErrUsage, "the Go type %s has two fields named %q", typ, f.name)
		}
		types = append(types, record.Field{Name: f.name, Type: f.typ})
	}
	if c.dynamic.IsTuple != nil && c.dynamic.IsTuple(typ) {
		return all.tupleConverter(types), nil
	}
	tag := record.Row
	if c.dynamic.PlainStructs {
		tag = record.Plain
	}
	add := func(t *record.Tree, v reflect.Value, depth int) error { return all.add(t, tag, v, depth) }
	return converter{record.StructOf(tag, types), add, all.get}, nil
}

// appendFields takes the fields of an embedded struct with no tag as typ's own.
func (c *compiler) appendFields(all fields, typ reflect.Type, path []int) (_ fields, err error) {
	for f := range typ.Fields() {
		tag, index := f.Tag.Get("hfmt"), slices.Concat(path, f.Index)
		name, option, _ := strings.Cut(tag, ",")
		switch {
		case tag == "-" || f.Name == "_":
		case f.Anonymous && tag == "" && f.Type.Kind() == reflect.Struct && !c.isSpecial(f.Type):
			all, err = c.appendFields(all, f.Type, index)
		case !f.IsExported():
			err = record.Errorf(record.ErrUsage, "field %s of the Go type %s would be lost; export it, or tag it `hfmt:\"-\"`", f.Name, typ)
		case option != "" && option != "optional":
			err = record.Errorf(record.ErrUsage, "field %s of the Go type %s has the unknown option %q", f.Name, typ, option)
		default:
			next := field{name: cmp.Or(name, f.Name), index: index, optional: option != ""}
			next.converter, err = c.compile(f.Type)
			all = append(all, next)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// isSpecial reports whether a struct is one value, not its fields.
func (c *compiler) isSpecial(typ reflect.Type) bool {
	_, ok := c.special(typ)
	return ok
}

func (all fields) has(name string) bool {
	return slices.ContainsFunc(all, func(f field) bool { return f.name == name })
}

func (all fields) add(t *record.Tree, tag record.Tag, v reflect.Value, depth int) error {
	ref := t.Begin(record.Struct, tag)
	for i := range all {
		f := &all[i]
		t.AddString(record.Plain, f.name)
		if err := f.addInner(t, v.FieldByIndex(f.index), depth); err != nil {
			return f.locate(err, depth)
		}
	}
	t.End(ref, len(all))
	return nil
}

// tupleConverter also reads the struct that a table holds a tuple as, whose fields are _1, _2 and so on.
func (all fields) tupleConverter(types []record.Field) converter {
	numbered := slices.Clone(all)
	for i := range numbered {
		numbered[i].name = "_" + strconv.Itoa(i+1)
		types[i].Name = numbered[i].name
	}
	return converter{record.StructOf(record.Tuple, types), all.addTuple, func(v record.Value, dst reflect.Value) error {
		if v.Kind() > record.List && v.Field("_1").Present() {
			return numbered.get(v, dst)
		}
		return all.get(v, dst)
	}}
}

func (all fields) addTuple(t *record.Tree, v reflect.Value, depth int) error {
	ref := t.Begin(record.List, record.Tuple)
	for i := range all {
		if err := all[i].addInner(t, v.FieldByIndex(all[i].index), depth); err != nil {
			return err
		}
	}
	t.End(ref, len(all))
	return nil
}

// locate names the field, but only near the top, as a value that contains itself has a long path.
func (f *field) locate(err error, depth int) error {
	const named = 16
	if depth > named {
		return err
	}
	return record.InField(f.name, err)
}

func (all fields) get(v record.Value, dst reflect.Value) error {
	byPosition := v.Kind() == record.List
	switch {
	case v.Kind() < record.List:
		return errNot(v, dst.Type())
	case byPosition && v.Len() != len(all):
		return errLength(v, dst.Type())
	}
	dst.SetZero()
	next, left := v.First(), v.Len() // fields usually come in order
	for i := range all {
		f, value := &all[i], next
		switch {
		case byPosition:
			next = next.Next()
		case left > 0 && next.Kind() == record.String && string(next.Bytes()) == f.name:
			value = next.Next()
			next, left = value.Next(), left-1
		default:
			value = all.find(v, f.name)
		}
		if err := f.set(value, dst.FieldByIndex(f.index)); err != nil {
			return record.InField(f.name, err)
		}
	}
	return nil
}

// find prefers the exact name, and never takes the one that another field has.
func (all fields) find(v record.Value, name string) record.Value {
	if value := v.Field(name); value.Present() {
		return value
	}
	for key, value := range v.Entries() {
		if key.Kind() == record.String && strings.EqualFold(string(key.Bytes()), name) && !all.has(string(key.Bytes())) {
			return value
		}
	}
	return record.Value{}
}

func (f *field) set(v record.Value, dst reflect.Value) error {
	switch {
	case f.optional && v.Kind() == record.Null:
		return nil
	case !v.Present():
		return record.Errorf(record.ErrLossy, "it is missing; if it may be, tag it `hfmt:\"%s,optional\"`", f.name)
	default:
		return f.get(v, dst)
	}
}
