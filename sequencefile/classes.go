package sequencefile

import (
	"bytes"
	"sync"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// learnClasses has the file's batches decode as Writables. An unknown class is opaque bytes.
func (f *File) learnClasses() error {
	key, err := writable.ForHeader(f.header.KeyClass, "")
	if err != nil {
		return err
	}
	value, err := writable.ForHeader(f.header.ValueClass, "")
	if err != nil {
		return err
	}
	f.encoding = &writable.Encoding{Key: key, Value: value, Limits: f.opts.Limits}
	if !mayBeEmpty(key) || !mayBeEmpty(value) {
		f.minSize = 1
	}
	return nil
}

func mayBeEmpty(c *writable.Class) bool { return c.Opaque() || c.Type().Kind == record.Null }

var trees = sync.Pool{New: func() any { return new(record.Tree) }}

// keyOrder returns Hadoop's order for serialized keys of a class, or nil if it is not known.
func keyOrder(name string) func(a, b []byte) int {
	class, err := writable.ForHeader(name, "")
	if err != nil || class.Opaque() {
		return nil
	}
	if t := class.Type(); t.Open || t.Kind >= record.List {
		return nil
	}
	return func(a, b []byte) int {
		tree := trees.Get().(*record.Tree)
		defer trees.Put(tree)
		tree.Reset(nil)
		x, errA := class.Decode(tree, a, record.Limits{})
		y, errB := class.Decode(tree, b, record.Limits{})
		if errA != nil || errB != nil {
			return bytes.Compare(a, b) // whoever decodes the key reports it
		}
		return writable.Compare(tree.Value(x), tree.Value(y))
	}
}
