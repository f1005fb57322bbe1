package bind

import (
	"encoding/json"
	"math/big"
	"reflect"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// toAny returns what makes the Go value for a variable of type any.
func (c *compiler) toAny() func(record.Value) (any, error) {
	if c.dynamic.Get != nil {
		return c.dynamic.Get
	}
	return Plain
}

func (c *compiler) anyConverter() converter {
	toGo := c.toAny()
	return converter{
		typ: &record.Type{Open: true},
		add: func(t *record.Tree, v reflect.Value, depth int) error { return c.addAny(t, v.Interface(), depth) },
		get: func(v record.Value, dst reflect.Value) error {
			held, err := toGo(v)
			if dst.SetZero(); held != nil {
				dst.Set(reflect.ValueOf(held))
			}
			return err
		},
	}
}

func (c *compiler) addAny(t *record.Tree, v any, depth int) error {
	if depth >= maxSteps {
		return errTooDeep()
	}
	if c.dynamic.Add != nil {
		inner := func(v any) error { return c.addAny(t, v, depth+1) }
		if added, err := c.dynamic.Add(t, v, inner); added || err != nil {
			return err
		}
	}
	switch v := v.(type) {
	case nil:
		t.AddNull()
	case string:
		t.AddString(record.Plain, v)
	case int:
		t.AddInt(record.Plain, int64(v)) // as wide as it needs, like the literal that it came from
	case int64:
		t.AddInt(record.Int64, v)
	case float64:
		t.AddFloat(record.Plain, v)
	case map[string]any:
		return c.addObject(t, v, depth+1)
	default:
		held, err := c.converterOf(reflect.TypeOf(v))
		if err != nil {
			return err
		}
		return held.addInner(t, reflect.ValueOf(v), depth)
	}
	return nil
}

// objectConverter is for map[string]any, which is too common to be left to reflection.
func (c *compiler) objectConverter() converter {
	return converter{
		typ: record.MapOf(&record.Type{Kind: record.String}, &record.Type{Open: true}),
		add: func(t *record.Tree, v reflect.Value, depth int) error {
			return c.addObject(t, v.Interface().(map[string]any), depth)
		},
		get: func(v record.Value, dst reflect.Value) error {
			if v.Kind() != record.Map && v.Kind() != record.Struct {
				return errNot(v, dst.Type())
			}
			m, err := toMap(v, toString, c.toAny())
			dst.Set(reflect.ValueOf(m))
			return err
		},
	}
}

// addObject puts the entries in key order, as for any map.
func (c *compiler) addObject(t *record.Tree, m map[string]any, depth int) error {
	var few [16]string
	keys := few[:0]
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	ref := t.Begin(record.Map, record.Plain)
	for _, key := range keys {
		t.AddString(record.Plain, key)
		if err := c.addAny(t, m[key], depth+1); err != nil {
			return err
		}
	}
	t.End(ref, len(keys))
	return nil
}

// converterOf compiles a type that turns up while the binding is in use.
func (c *compiler) converterOf(typ reflect.Type) (*converter, error) {
	if known, ok := c.held.Load(typ); ok {
		return known.(*converter), nil
	}
	anyType, shared := reflect.TypeFor[any](), c.anyConverter()
	made, err := (&compiler{dynamic: c.dynamic, started: map[reflect.Type]*converter{anyType: &shared}}).compile(typ)
	if err == nil {
		c.held.Store(typ, made)
	}
	return made, err
}

// Plain returns v as nil, bool, int64, float32, float64, *big.Int, json.Number, string,
// []byte, time.Time, []any, map[string]any or, if some key is no string, map[any]any.
func Plain(v record.Value) (any, error) {
	switch v.Kind() {
	case record.Null:
		return nil, nil
	case record.Bool:
		return v.Bool(), nil
	case record.Int:
		return v.Int(), nil
	case record.Float:
		if v.Tag() == record.Float32 {
			return float32(v.Float()), nil
		}
		return v.Float(), nil
	case record.Decimal:
		if v.Tag() != record.BigInt {
			return json.Number(v.Bytes()), nil
		}
		z := new(big.Int)
		return z, v.ToUnscaled(z, 0, 0)
	case record.String:
		return string(v.Bytes()), nil
	case record.Bytes:
		return append([]byte{}, v.Bytes()...), nil
	case record.List:
		return plainList(v)
	case record.Map, record.Struct:
		for key := range v.Entries() {
			if key.Kind() != record.String {
				return toMap(v, plainKey, Plain)
			}
		}
		return toMap(v, toString, Plain)
	default:
		return toTime(v)
	}
}

func plainList(v record.Value) ([]any, error) {
	list := make([]any, 0, v.Len())
	for item := range v.Elements() {
		held, err := Plain(item)
		if err != nil {
			return nil, err
		}
		list = append(list, held)
	}
	return list, nil
}

func plainKey(v record.Value) (any, error) {
	if v.Kind() == record.Bytes || v.Kind() >= record.List {
		return nil, errKey(v)
	}
	return Plain(v)
}

func toMap[K comparable](v record.Value, toKey func(record.Value) (K, error), toValue func(record.Value) (any, error)) (map[K]any, error) {
	m := make(map[K]any, v.Len())
	for key, value := range v.Entries() {
		k, err := toKey(key)
		if err != nil {
			return nil, err
		}
		if m[k], err = toValue(value); err != nil {
			return nil, err
		}
	}
	return m, checkDistinct(v, len(m))
}
