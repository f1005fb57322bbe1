package dataset

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/internal/bind/writables"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
	"github.com/hfmt/hfmt/writable"
)

// codec converts between elements and records. Many goroutines may use one.
type codec[T any] struct {
	schema *record.Schema
	add    func(rows *record.Rows, element *T) error
	get    func(d *decoder, rec record.Record, element *T) error
	// isStoredExactly reports whether a file's batch holds just what its elements would be written as.
	isStoredExactly func(*record.Batch) bool
}

// anyPair is every Pair.
type anyPair interface {
	newCodec() (any, error)
	untyped() Pair[any, any]
}

func (p Pair[K, V]) untyped() Pair[any, any] { return Pair[any, any]{p.Key, p.Value} }

func isPair(t reflect.Type) bool { return isOwn[anyPair](t) }

// isOwn reports whether t is one of this package's structs with the methods of I, and not one that embeds it.
func isOwn[I any](t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[I]()) && t.Kind() == reflect.Struct && t.PkgPath() == reflect.TypeFor[I]().PkgPath()
}

func newBinding[T any]() (*bind.Binding[T], error) {
	return bind.With[T](bind.Dynamic{Own: ownBinding, IsTuple: isPair})
}

// ownBinding returns the conversion of a Group or of a caller's Writable.
func ownBinding(t reflect.Type) *bind.Own {
	if isOwn[anyGroup](t) {
		return reflect.Zero(t).Interface().(anyGroup).binding()
	}
	own := writables.Own(t)
	if own == nil {
		return nil
	}
	return &bind.Own{
		Type: own.Type,
		Add:  func(t *record.Tree, p any) (err error) { defer catch(&err); return own.Add(t, p) },
		Get:  func(v record.Value, p any) (err error) { defer catch(&err); return own.Get(v, p) },
	}
}

func newCodec[T any]() (*codec[T], error) {
	var made any
	var err error
	switch t := reflect.TypeFor[T](); {
	case t == reflect.TypeFor[any]():
		made, err = newAnyCodec()
	case isPair(t):
		made, err = any(*new(T)).(anyPair).newCodec()
	default:
		return newSingleCodec[T]()
	}
	c, _ := made.(*codec[T])
	return c, err
}

func (Pair[K, V]) newCodec() (any, error) {
	keys, keyErr := newBinding[K]()
	values, valueErr := newBinding[V]()
	if err := cmp.Or(keyErr, valueErr); err != nil {
		return nil, err
	}
	add := func(rows *record.Rows, p *Pair[K, V]) error {
		key, err := keys.Add(&rows.Tree, &p.Key)
		if err != nil {
			return err
		}
		value, err := values.Add(&rows.Tree, &p.Value)
		if err == nil {
			rows.AddRecord(key, value)
		}
		return err
	}
	get := func(d *decoder, rec record.Record, p *Pair[K, V]) (err error) {
		if !rec.IsPair() {
			if rec, err = d.asPair(rec.Value, keys.Type()); err != nil {
				return err
			}
		}
		if err := getValue(d, keys, rec.Key, &p.Key); err != nil {
			return record.InField("key", err)
		}
		if err := getValue(d, values, rec.Value, &p.Value); err != nil {
			return record.InField("value", err)
		}
		return nil
	}
	isExact := func(b *record.Batch) bool {
		stored, ok := b.Encoding.(*writable.Encoding)
		return ok && stored.Transcode == nil && isOwnClass[K](stored.Key) && isOwnClass[V](stored.Value)
	}
	return &codec[Pair[K, V]]{&record.Schema{Key: keys.Type(), Value: values.Type()}, add, get, isExact}, nil
}

func newSingleCodec[T any]() (*codec[T], error) {
	values, err := newBinding[T]()
	if err != nil {
		return nil, err
	}
	add := func(rows *record.Rows, element *T) error {
		value, err := values.Add(&rows.Tree, element)
		if err == nil {
			rows.AddRecord(record.NoKey, value)
		}
		return err
	}
	t := values.Type()
	takesColumns, isCell := hasPairColumns(t), t.Kind != record.Null && t.Kind < record.Map
	get := func(d *decoder, rec record.Record, element *T) error {
		switch v := rec.Value; {
		case rec.Key.Kind() == record.Null:
			if isCell && v.Kind() == record.Struct && v.Len() == 1 { // a table of one column
				v = v.First().Next()
			}
			return getValue(d, values, v, element)
		case takesColumns:
			return values.Get(batches.PairAsRow(&d.scratch, nil, rec), element)
		case t.Kind == record.List || len(t.Fields) == 2:
			return values.Get(d.asTuple(rec), element)
		default:
			return record.Errorf(record.ErrLossy, "the record is a pair, whose key the Go type %s has no place for; read it as a Pair", reflect.TypeFor[T]())
		}
	}
	isExact := func(b *record.Batch) bool {
		_, isLines := b.Encoding.(textformat.Text)
		return isLines && t.Kind == record.String
	}
	return &codec[T]{&record.Schema{Value: values.Type()}, add, get, isExact}, nil
}

// hasPairColumns reports whether a type reads a pair as the columns key and value.
func hasPairColumns(t *record.Type) bool {
	return t.Kind == record.Map && t.Key.Kind == record.String || slices.ContainsFunc(t.Fields, func(f record.Field) bool {
		return strings.EqualFold(f.Name, "key") || strings.EqualFold(f.Name, "value")
	})
}

// newAnyCodec lets each element be a pair or a single value.
func newAnyCodec() (*codec[any], error) {
	singles, singleErr := newSingleCodec[any]()
	pairs, pairErr := newCodec[Pair[any, any]]()
	if err := cmp.Or(singleErr, pairErr); err != nil {
		return nil, err
	}
	add := func(rows *record.Rows, element *any) error {
		if p, ok := (*element).(anyPair); ok && isPair(reflect.TypeOf(p)) {
			return pairs.add(rows, new(p.untyped()))
		}
		return singles.add(rows, element)
	}
	get := func(d *decoder, rec record.Record, element *any) error {
		if !rec.IsPair() {
			return singles.get(d, rec, element)
		}
		var p Pair[any, any]
		err := pairs.get(d, rec, &p)
		*element = p
		return err
	}
	return &codec[any]{singles.schema, add, get, singles.isStoredExactly}, nil
}

// isOwnClass reports whether a class is the one that V is written as, and has no value that V lacks.
func isOwnClass[V any](class *writable.Class) bool {
	name := ""
	switch any((*V)(nil)).(type) {
	case *string:
		name = "Text"
	case *[]byte:
		name = "BytesWritable"
	case *int32:
		name = "IntWritable"
	case *int64, *int:
		name = "LongWritable"
	case *float64:
		name = "DoubleWritable"
	case *struct{}:
		name = "NullWritable"
	}
	return class.Name() == "org.apache.hadoop.io."+name && class.Type().Tag != record.Opaque
}
