package sequencefile

import (
	"bytes"
	"cmp"
	"sync"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// classes returns the meaning of a file's records. An unknown class with no layout is opaque bytes.
func (h Header) classes(opts *ReaderOptions) (*writable.Encoding, error) {
	key, keyErr := writable.ForHeader(h.KeyClass, opts.KeyLayout)
	value, valueErr := writable.ForHeader(h.ValueClass, opts.ValueLayout)
	return &writable.Encoding{Key: key, Value: value, Limits: opts.Limits}, cmp.Or(keyErr, valueErr)
}

// allowsEmpty reports whether a stored record of no bytes may be real, and not zeroed bytes.
// That takes a NullWritable on one side, and on the other one too, or an unknown class.
func (f *File) allowsEmpty() bool {
	isNull := func(c *writable.Class) bool { return c.Name() == "org.apache.hadoop.io.NullWritable" }
	key, value := f.encoding.Key, f.encoding.Value
	return f.header.Compression != RecordCompression &&
		(isNull(key) && (isNull(value) || value.Opaque()) || key.Opaque() && isNull(value))
}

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
