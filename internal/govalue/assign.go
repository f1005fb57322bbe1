package govalue

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/hfmt/hfmt/record"
)

// Assign sets a Go variable to v, exactly. A []byte reuses its memory. An any
// gets nil, bool, int64, float64, string, []byte, time.Time, []any,
// map[string]any, or map[any]any if a key is not a string; a Decimal is a string.
func Assign(to reflect.Value, v record.Value) error {
	switch kind, _ := kindOf(to.Type()); {
	case v.Kind() == record.Null && (kind == record.Null || to.Kind() == reflect.Slice || kind == record.Map):
		to.SetZero()
		return nil
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return Assign(to.Elem(), v)
	case to.Kind() == reflect.Interface && to.NumMethod() == 0:
		natural := reflect.New(naturalType(v)).Elem()
		err := Assign(natural, v)
		to.Set(natural)
		return err
	case kind == record.List && v.Kind() == record.List:
		return assignElements(to, v)
	case kind == record.Map && v.Kind() >= record.Map:
		return assignEntries(to, v)
	case kind == record.Struct && v.Kind() >= record.Map:
		return assignFields(to, v)
	case kind == record.Null, kind >= record.List:
		return doesNotFit(to, v)
	default:
		return assignScalar(to, kind, v)
	}
}

func doesNotFit(to reflect.Value, v record.Value) error {
	return record.Errorf(record.ErrLossy, "%s does not fit a Go %s", v.Describe(), to.Type())
}

func assignScalar(to reflect.Value, kind record.Kind, v record.Value) error {
	switch kind {
	case record.Bool:
		b, err := v.ToBool()
		to.SetBool(b)
		return err
	case record.Int:
		return assignInt(to, v)
	case record.Float:
		f, err := v.ToFloat(to.Type().Bits())
		to.SetFloat(f)
		return err
	case record.Bytes:
		b, err := v.ToBytes(to.Bytes()[:0])
		to.SetBytes(b)
		return err
	case record.Timestamp:
		m, _, err := v.ToMoment(max(v.Kind(), record.Date))
		to.Set(reflect.ValueOf(time.Unix(m.Seconds, int64(m.Nanos)).UTC()))
		return err
	}
	if from := v.Kind(); from != record.String && from != record.Bytes && from != record.Decimal {
		return doesNotFit(to, v)
	}
	to.SetString(string(v.Bytes()))
	return nil
}

func assignInt(to reflect.Value, v record.Value) error {
	n, err := v.ToInt(64)
	switch {
	case err != nil:
		return err
	case to.CanInt() && !to.OverflowInt(n):
		to.SetInt(n)
	case to.CanUint() && n >= 0 && !to.OverflowUint(uint64(n)):
		to.SetUint(uint64(n))
	default:
		return doesNotFit(to, v)
	}
	return nil
}

func assignElements(to reflect.Value, v record.Value) error {
	to.Set(reflect.MakeSlice(to.Type(), v.Len(), v.Len()))
	i := 0
	for element := range v.Elements() {
		if err := Assign(to.Index(i), element); err != nil {
			return err
		}
		i++
	}
	return nil
}

func assignEntries(to reflect.Value, v record.Value) error {
	to.Set(reflect.MakeMapWithSize(to.Type(), v.Len()))
	for k, element := range v.Entries() {
		key, value := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
		if err := cmp.Or(Assign(key, k), Assign(value, element)); err != nil {
			return err
		}
		if !key.Comparable() || to.MapIndex(key).IsValid() {
			return record.Errorf(record.ErrLossy, "%s cannot be a key of its own in a Go %s", k.Describe(), to.Type())
		}
		to.SetMapIndex(key, value)
	}
	return nil
}

// assignFields passes over the entries that the struct has no field for.
func assignFields(to reflect.Value, v record.Value) error {
	to.SetZero()
	for key, value := range v.Entries() {
		for i := 0; i < to.NumField() && key.Kind() == record.String; i++ {
			if name := fieldName(to.Type().Field(i)); name != "" && strings.EqualFold(name, string(key.Bytes())) {
				if err := Assign(to.Field(i), value); err != nil {
					return fmt.Errorf("field %s: %w", name, err)
				}
				break
			}
		}
	}
	return nil
}

func naturalType(v record.Value) reflect.Type {
	switch v.Kind() {
	case record.Bool:
		return reflect.TypeFor[bool]()
	case record.Int:
		return reflect.TypeFor[int64]()
	case record.Float:
		return reflect.TypeFor[float64]()
	case record.String, record.Decimal:
		return reflect.TypeFor[string]()
	case record.Bytes:
		return reflect.TypeFor[[]byte]()
	case record.Date, record.Time, record.Timestamp:
		return reflect.TypeFor[time.Time]()
	case record.List:
		return reflect.TypeFor[[]any]()
	}
	for key := range v.Entries() {
		if key.Kind() != record.String {
			return reflect.TypeFor[map[any]any]()
		}
	}
	return reflect.TypeFor[map[string]any]()
}
