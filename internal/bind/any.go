package bind

import (
	"encoding/json"
	"math/big"
	"reflect"

	"github.com/hfmt/hfmt/record"
)

func (c *compiler) anyConverter() converter {
	toGo := c.dynamic.Get
	if toGo == nil {
		toGo = Plain
	}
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
	default:
		held, err := c.converterOf(reflect.TypeOf(v))
		if err != nil {
			return err
		}
		return held.addInner(t, reflect.ValueOf(v), depth)
	}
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
				return plainMap(v, plainKey)
			}
		}
		return plainMap(v, toString)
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

func plainMap[K comparable](v record.Value, toKey func(record.Value) (K, error)) (map[K]any, error) {
	m := make(map[K]any, v.Len())
	for key, value := range v.Entries() {
		k, err := toKey(key)
		if err != nil {
			return nil, err
		}
		if m[k], err = Plain(value); err != nil {
			return nil, err
		}
	}
	return m, checkDistinct(v, len(m))
}
