package pickle

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

// fromGo adds v if it is an Object or one of gopickle's types. inner adds any value.
func fromGo(t *record.Tree, v any, inner func(any) error) (added bool, err error) {
	b := builder{t, inner}
	switch v := pointedTo(v).(type) {
	case Object:
		t.Add(v.value)
	case types.ByteArray:
		t.AddBytes(record.Bytes, record.ByteArray, v)
	case types.List:
		err = b.container(forms[kindList], v, python.Untyped)
	case types.Tuple:
		err = b.container(forms[kindTuple], v, python.Untyped)
	case types.Set:
		err = b.set(forms[kindSet], slices.Collect(maps.Keys(v)))
	case types.FrozenSet:
		err = b.set(forms[kindFrozenSet], slices.Collect(maps.Keys(v)))
	case types.Dict:
		children := make([]any, 0, 2*len(v))
		for _, entry := range v {
			children = append(children, entry.Key, entry.Value)
		}
		err = b.container(forms[kindDict], children, python.Untyped)
	case types.OrderedDict:
		err = b.orderedDict(&v)
	case types.GenericClass:
		err = b.object(python.Reference, &v, nil)
	case types.GenericObject:
		err = b.object(python.New, v.Class, v.ConstructorArgs)
	default:
		return false, nil
	}
	return true, err
}

// pointedTo follows a pointer to an Object or to one of gopickle's types.
func pointedTo(v any) any {
	p := reflect.ValueOf(v)
	if p.Kind() != reflect.Pointer || p.IsNil() {
		return v
	}
	if to := p.Type().Elem(); to != reflect.TypeFor[Object]() && to.PkgPath() != reflect.TypeFor[types.List]().PkgPath() {
		return v
	}
	return p.Elem().Interface()
}

type builder struct {
	tree *record.Tree
	add  func(any) error
}

func (b builder) container(f form, children []any, as python.Type) error {
	ref, count := b.tree.Begin(f.kind, f.tag), len(children)
	for _, child := range children {
		if err := b.add(child); err != nil {
			return err
		}
	}
	if f.kind == record.Map {
		count /= 2
	}
	python.Note{Type: as}.Attach(b.tree, b.tree.End(ref, count))
	return nil
}

// set adds members in the order of their reprs, so that equal sets give equal pickles.
func (b builder) set(f form, members []any) error {
	reprs := make(map[any]string, len(members))
	for _, member := range members {
		ref := b.tree.Next()
		if err := b.add(member); err != nil {
			return err
		}
		reprs[member] = string(python.AppendRepr(nil, b.tree.Value(ref)))
		b.tree.Rewind(ref)
	}
	slices.SortFunc(members, func(a, b any) int { return strings.Compare(reprs[a], reprs[b]) })
	return b.container(f, members, python.Untyped)
}

func (b builder) orderedDict(dict *types.OrderedDict) error {
	var children []any
	if dict.List != nil {
		for e := dict.List.Front(); e != nil; e = e.Next() {
			entry := e.Value.(*types.OrderedDictEntry)
			children = append(children, entry.Key, entry.Value)
		}
	}
	return b.container(forms[kindDict], children, python.OrderedDict)
}

func (b builder) object(how python.Type, class *types.GenericClass, args types.Tuple) error {
	if class == nil || strings.Contains(class.Module+class.Name, "\n") {
		return record.Errorf(record.ErrUsage, "an object needs a class whose module and name are each one line")
	}
	note := python.Note{Type: how, Detail: []byte(class.Module + "\n" + class.Name)}
	ref, count := python.BeginObject(b.tree, note), 1
	if how != python.Reference {
		count += 2
		b.tree.AddString(record.Plain, python.ArgsField)
		if err := b.add(args); err != nil {
			return err
		}
		b.tree.AddString(record.Plain, python.StateField)
		b.tree.AddNull()
	}
	note.Attach(b.tree, b.tree.End(ref, count))
	return nil
}
