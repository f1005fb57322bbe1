package pickle

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

// Object is a Python value for which neither Go nor gopickle has a type: a Row,
// a date, a NumPy array, an instance of any class. It cannot be changed, and
// [Marshal] writes it back as what it was.
type Object struct{ value record.Value }

// Value returns the nearest Go value: a time.Time for a date, a *types.List for
// an array, a *types.Dict for a Row. An instance of a class that is not built in
// is a *types.Dict of "$class", "args" and "state".
func (o *Object) Value() (any, error) { return nearest(o.value, true) }

// String returns what Python's repr would.
func (o *Object) String() string { return string(python.AppendRepr(nil, o.value)) }

// toGo returns the Go value for v. kept says that v's tree will not be reused.
func toGo(v record.Value, kept bool) (any, error) {
	if hasGoType(v) {
		return nearest(v, kept)
	}
	if !kept {
		t := new(record.Tree)
		v = t.Value(t.Add(v))
	}
	return &Object{v}, nil
}

func hasGoType(v record.Value) bool {
	switch note := python.NoteOf(v); {
	case note.Type == python.OrderedDict, v.Tag() == record.Set, v.Tag() == record.FrozenSet:
		return !hasBytesKey(v)
	case note.Type != python.Untyped:
		return false
	case v.Kind() == record.Timestamp:
		return v.Tag() != record.Plain
	default:
		return v.Kind() != record.Date && v.Kind() != record.Time && v.Kind() != record.Struct
	}
}

// hasBytesKey reports whether a set or a map has a key that no Go map can.
func hasBytesKey(v record.Value) bool {
	for i, key := 0, v.First(); i < v.Len(); i, key = i+1, key.Next() {
		if key.Kind() == record.Bytes {
			return true
		}
		if v.Kind() == record.Map {
			key = key.Next()
		}
	}
	return false
}

func nearest(v record.Value, kept bool) (any, error) {
	switch kind := v.Kind(); {
	case kind == record.Int && v.Int() == int64(int(v.Int())):
		return int(v.Int()), nil
	case kind == record.Int:
		return big.NewInt(v.Int()), nil
	case v.Tag() == record.ByteArray:
		return types.NewByteArrayFromSlice(bytes.Clone(v.Bytes())), nil
	case kind < record.List:
		return bind.Plain(v)
	}
	children := make([]any, v.Len())
	if v.Kind() != record.List {
		children = make([]any, 2*v.Len())
	}
	for i, child := 0, v.First(); i < len(children); i, child = i+1, child.Next() {
		var err error
		if children[i], err = toGo(child, kept); err != nil {
			return nil, err
		}
	}
	return newContainer(v, children), nil
}

func newContainer(v record.Value, children []any) any {
	switch tag := v.Tag(); {
	case tag == record.Tuple:
		return types.NewTupleFromSlice(children)
	case tag == record.Set && !hasBytesKey(v):
		return types.NewSetFromSlice(children)
	case tag == record.FrozenSet && !hasBytesKey(v):
		return types.NewFrozenSetFromSlice(children)
	case v.Kind() == record.List:
		return types.NewListFromSlice(children)
	case python.NoteOf(v).Type == python.OrderedDict && !hasBytesKey(v):
		ordered := types.NewOrderedDict()
		for entry := range slices.Chunk(children, 2) {
			ordered.Set(entry[0], entry[1])
		}
		return ordered
	default:
		dict := make(types.Dict, v.Len())
		for i := range dict {
			dict[i] = types.DictEntry{Key: children[2*i], Value: children[2*i+1]}
		}
		return &dict
	}
}
