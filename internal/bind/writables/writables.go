// Package writables binds Go types among which there may be a caller's own Writables.
// It stands apart because package writable imports package bind.
package writables

import (
	"fmt"
	"reflect"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// For is [bind.For], except that a type whose pointer is a [writable.Writable] is Opaque bytes of its class.
func For[T any]() (*bind.Binding[T], error) { return bind.With[T](bind.Dynamic{Own: Own}) }

// Own is the [bind.Dynamic.Own] that For uses.
func Own(t reflect.Type) *bind.Own {
	sample, ok := reflect.TypeAssert[writable.Writable](reflect.New(t))
	if !ok {
		return nil
	}
	name := sample.WritableClass()
	class, classErr := writable.ForHeader(name, "")
	return &bind.Own{
		Type: &record.Type{Kind: record.Bytes, Tag: record.Opaque, Class: name},
		Add: func(tree *record.Tree, pointer any) error {
			buf, start := tree.BeginBytes()
			buf, err := writable.Marshal(buf, pointer.(writable.Writable))
			tree.EndBytes(record.Bytes, record.Opaque, buf, start)
			return inClass(name, err)
		},
		Get: func(v record.Value, pointer any) error {
			if classErr != nil {
				return classErr
			}
			stored, err := class.Append(nil, v) // hfmt may know the class, and have decoded it
			if err != nil {
				return err
			}
			return inClass(name, writable.Unmarshal(stored, pointer.(writable.Writable)))
		},
	}
}

func inClass(name string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
