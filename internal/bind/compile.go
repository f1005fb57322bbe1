package bind

import (
	"encoding/json"
	"math/big"
	"reflect"
	"sync"
	"time"

	"github.com/hfmt/hfmt/record"
)

// converter converts one Go type. add adds one value to the tree; get is given a settable dst.
type converter struct {
	typ *record.Type
	add func(t *record.Tree, v reflect.Value, depth int) error
	get func(v record.Value, dst reflect.Value) error
}

// compiler makes the converters of one binding.
type compiler struct {
	dynamic Dynamic
	started map[reflect.Type]*converter
	held    sync.Map // the converters of the types that interfaces have held so far
}

func (c *compiler) compile(t reflect.Type) (*converter, error) {
	if known := c.started[t]; known != nil {
		return known, nil
	}
	if c.started == nil {
		c.started = map[reflect.Type]*converter{}
	}
	// A type that contains itself finds this one, whose functions are set before they are called.
	made := &converter{typ: &record.Type{Open: true}}
	c.started[t] = made
	built, err := c.build(t)
	*made = built
	return made, err
}

// special returns the converter of a type whose kind does not say what it is.
func (c *compiler) special(t reflect.Type) (converter, bool) {
	if c.dynamic.Own != nil {
		if own := c.dynamic.Own(t); own != nil {
			return own.converter(), true
		}
	}
	switch t {
	case reflect.TypeFor[time.Time]():
		return timeConverter(), true
	case reflect.TypeFor[big.Int]():
		return bigConverter(), true
	case reflect.TypeFor[json.Number]():
		return decimalConverter(), true
	default:
		return converter{}, false
	}
}

func (own *Own) converter() converter {
	return converter{
		typ: own.Type,
		add: func(t *record.Tree, v reflect.Value, _ int) error { return own.Add(t, addressOf(v).Interface()) },
		get: func(v record.Value, dst reflect.Value) error {
			dst.SetZero()
			return own.Get(v, dst.Addr().Interface())
		},
	}
}

func (c *compiler) build(t reflect.Type) (converter, error) {
	if made, ok := c.special(t); ok {
		return made, nil
	}
	switch kind, zero := t.Kind(), reflect.Zero(t); {
	case kind == reflect.Bool:
		return boolConverter(), nil
	case zero.CanInt():
		return intConverter(t), nil
	case zero.CanUint():
		return uintConverter(t), nil
	case zero.CanFloat():
		return floatConverter(t), nil
	case kind == reflect.String:
		return stringConverter(), nil
	case (kind == reflect.Slice || kind == reflect.Array) && t.Elem() == reflect.TypeFor[byte]():
		return bytesConverter(t), nil
	case kind == reflect.Slice || kind == reflect.Array:
		return c.listConverter(t)
	case t == reflect.TypeFor[map[string]any]():
		return c.objectConverter(), nil
	case kind == reflect.Map:
		return c.mapConverter(t)
	case kind == reflect.Struct && t.NumField() == 0:
		return nullConverter(), nil
	case kind == reflect.Struct:
		return c.structConverter(t)
	case kind == reflect.Pointer:
		return c.pointerConverter(t)
	case kind == reflect.Interface && t.NumMethod() == 0:
		return c.anyConverter(), nil
	default:
		return converter{}, record.Errorf(record.ErrUsage, "no record can hold the Go type %s", t)
	}
}

// addInner adds a value that is inside another, which ends a value that contains itself.
func (c *converter) addInner(t *record.Tree, v reflect.Value, depth int) error {
	if depth >= maxSteps {
		return errTooDeep()
	}
	return c.add(t, v, depth+1)
}

// maxSteps allows for a pointer or an interface at each level of nesting.
const maxSteps = 2 * record.DefaultMaxDepth

func errTooDeep() error {
	return record.Errorf(record.ErrLimit, "a Go value contains itself, or is nested more than %d levels deep", record.DefaultMaxDepth)
}

func errNot(v record.Value, t reflect.Type) error {
	if v.Kind() == record.Null {
		return record.Errorf(record.ErrLossy, "null does not fit the Go type %s; a pointer holds it", t)
	}
	return record.Errorf(record.ErrLossy, "%s does not fit the Go type %s", v.Describe(), t)
}

// addressOf returns a pointer to v, or to a copy of it.
func addressOf(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v.Addr()
	}
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}
