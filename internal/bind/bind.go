// Package bind converts between Go values and [record.Value]s.
//
//	Go                               value
//	bool, string, []byte, [N]byte    Bool, String, Bytes
//	int8 ... int64, int              Int of that width; an unsigned type takes the next wider one
//	uint64, uint, big.Int            Int, or a Decimal beyond 64 bits
//	float32, float64                 Float of that width
//	json.Number                      Decimal
//	time.Time                        Timestamp; a Date or a Time reads as one too
//	pointer                          Null, or what it points to
//	struct{}                         Null
//	slice, array, map                List, tuple, Map in key order
//	struct                           Struct; it reads a Map too, or a List by position
//	any                              whichever of these fits
//	a writable.Writable              its stored bytes, if bound by package bind/writables
//
// A struct field is named by its tag, `hfmt:"name"`, or else by its own name; reading
// tries any letter case second. `hfmt:"-"` leaves a field out, which an unexported one
// must be, and `hfmt:"name,optional"` lets it be missing or null. Lost precision,
// a null for what is not a pointer, and a missing field are [record.ErrLossy].
package bind

import (
	"reflect"

	"github.com/hfmt/hfmt/record"
)

// Binding converts values of type T. Many goroutines may use one.
type Binding[T any] struct {
	typ *record.Type
	add func(*record.Tree, *T) (record.Ref, error)
	get func(record.Value, *T) error
}

// Dynamic changes what values of type any stand for. Either function may be nil.
type Dynamic struct {
	// Get returns the Go value for v, in place of [Plain].
	Get func(v record.Value) (any, error)
	// Add is offered each value first, and reports whether it has added it. It adds
	// the values inside v with inner.
	Add func(t *record.Tree, v any, inner func(any) error) (added bool, err error)
	// Own returns the conversion of a type that has one of its own, or nil.
	Own func(reflect.Type) *Own
	// PlainStructs leaves the tag Row off structs.
	PlainStructs bool
	// IsTuple reports whether a struct type stands for a tuple of its fields.
	IsTuple func(reflect.Type) bool
}

// Own is how one Go type converts. Its functions are given a pointer to a value of the type.
type Own struct {
	Type *record.Type
	Add  func(t *record.Tree, pointer any) error
	Get  func(v record.Value, pointer any) error
}

// For compiles the binding of T. A type that no value stands for is [record.ErrUsage].
func For[T any]() (*Binding[T], error) { return With[T](Dynamic{}) }

// With is [For] with another meaning for values of type any.
func With[T any](dynamic Dynamic) (*Binding[T], error) {
	c, err := (&compiler{dynamic: dynamic}).compile(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	b := &Binding[T]{typ: c.typ}
	if b.add, b.get = direct[T](); b.add != nil {
		return b, nil
	}
	b.add = func(t *record.Tree, v *T) (record.Ref, error) {
		ref := t.Next()
		err := c.add(t, reflect.ValueOf(v).Elem(), 0)
		if err != nil {
			t.Rewind(ref)
		}
		return ref, err
	}
	b.get = func(v record.Value, dst *T) error { return c.get(v, reflect.ValueOf(dst).Elem()) }
	return b, nil
}

// Type describes the values that Add adds.
func (b *Binding[T]) Type() *record.Type { return b.typ }

// Add adds *v to t. As v escapes, reuse one variable to avoid an allocation for each call.
func (b *Binding[T]) Add(t *record.Tree, v *T) (record.Ref, error) { return b.add(t, v) }

// Get sets *dst to v. The result shares no memory with v, or with what *dst held before.
func (b *Binding[T]) Get(v record.Value, dst *T) error { return b.get(v, dst) }

// direct returns conversions that need no reflection, if T is a common scalar.
func direct[T any]() (func(*record.Tree, *T) (record.Ref, error), func(record.Value, *T) error) {
	var add, get any
	switch any((*T)(nil)).(type) {
	case *string:
		add = func(t *record.Tree, s *string) (record.Ref, error) { return t.AddString(record.Plain, *s), nil }
		get = func(v record.Value, s *string) (err error) { *s, err = toString(v); return err }
	case *[]byte:
		add = func(t *record.Tree, b *[]byte) (record.Ref, error) { return addBytes(t, *b), nil }
		get = func(v record.Value, b *[]byte) (err error) { *b, err = v.ToBytes([]byte{}); return err }
	case *bool:
		add = func(t *record.Tree, b *bool) (record.Ref, error) { return t.AddBool(*b), nil }
		get = func(v record.Value, b *bool) (err error) { *b, err = v.ToBool(); return err }
	case *int:
		add, get = directInt[int](record.Int64)
	case *int64:
		add, get = directInt[int64](record.Int64)
	case *int32:
		add, get = directInt[int32](record.Int32)
	case *float64:
		add, get = directFloat[float64](record.Plain)
	case *float32:
		add, get = directFloat[float32](record.Float32)
	default:
		return nil, nil
	}
	return add.(func(*record.Tree, *T) (record.Ref, error)), get.(func(record.Value, *T) error)
}

func directInt[N int | int32 | int64](tag record.Tag) (add, get any) {
	bits := reflect.TypeFor[N]().Bits()
	return func(t *record.Tree, n *N) (record.Ref, error) { return t.AddInt(tag, int64(*n)), nil },
		func(v record.Value, dst *N) error {
			n, err := v.ToInt(bits)
			*dst = N(n)
			return err
		}
}

func directFloat[F float32 | float64](tag record.Tag) (add, get any) {
	return func(t *record.Tree, f *F) (record.Ref, error) { return t.AddFloat(tag, float64(*f)), nil },
		func(v record.Value, dst *F) error {
			f, err := v.ToFloat(tag.Bits())
			*dst = F(f)
			return err
		}
}
