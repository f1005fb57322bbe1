package pickle

import (
	"reflect"
	"sync"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/record"
)

// Unmarshal sets *v to the value of one pickle.
//
// An any takes the types that gopickle gives: nil, bool, int, *big.Int, float64,
// string, []byte, and pointers to its List, Tuple, Dict, OrderedDict, Set,
// FrozenSet and ByteArray. A Decimal is a json.Number, a datetime with a fixed
// offset is a time.Time, and all else is an *[Object].
//
// Other Go types take what fits them without loss. A struct reads a dict, a Row
// or a namedtuple by the names of its fields, or their `hfmt:"name"` tags, and a
// tuple or a list by position. A time.Time reads any date or time.
func Unmarshal[T any](data []byte, v *T) error {
	get, err := getterOf[T]()
	if err != nil {
		return err
	}
	var t record.Tree
	t.Reset(data)
	ref, err := Decode(&t, data, record.Limits{})
	if err != nil {
		return err
	}
	return get(t.Value(ref), v)
}

// Marshal returns a pickle of v, which may hold whatever [Unmarshal] gives, and
// gopickle's GenericObject and GenericClass. Go's slices become lists, its arrays
// tuples, and its maps and structs dicts. In a struct, a slice or a map, gopickle's
// types count as such only where the declared type is any.
func Marshal(v any) ([]byte, error) {
	var t record.Tree
	ref, err := addAny(&t, v)
	if err != nil {
		return nil, err
	}
	return Append(nil, t.Value(ref))
}

// bindings caches a *bind.Binding[T] for each type T.
var bindings sync.Map

func bindingOf[T any]() (*bind.Binding[T], error) {
	if b, ok := bindings.Load(reflect.TypeFor[T]()); ok {
		return b.(*bind.Binding[T]), nil
	}
	b, err := bind.With[T](bind.Dynamic{Get: func(v record.Value) (any, error) { return toGo(v, false) }, Add: fromGo, PlainStructs: true})
	if err == nil {
		bindings.Store(reflect.TypeFor[T](), b)
	}
	return b, err
}

func addAny(t *record.Tree, v any) (record.Ref, error) {
	b, err := bindingOf[any]()
	if err != nil {
		return 0, err
	}
	return b.Add(t, &v)
}

// getterOf returns the function that converts values to T.
func getterOf[T any]() (func(record.Value, *T) error, error) {
	switch any(new(T)).(type) {
	case **types.List, **types.Tuple, **types.Dict, **types.OrderedDict, **types.Set, **types.FrozenSet, **types.ByteArray, **Object:
		return getExactly[T], nil
	}
	b, err := bindingOf[T]()
	if err != nil {
		return nil, err
	}
	return b.Get, nil
}

func getExactly[T any](v record.Value, dst *T) error {
	held, err := toGo(v, false)
	value, ok := held.(T)
	if err == nil && !ok {
		return record.Errorf(record.ErrLossy, "the value is a %T, not a %T", held, value)
	}
	*dst = value
	return err
}
