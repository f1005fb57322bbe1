package format

import (
	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

var objectFile = &Format{
	Name: "objectfile", Summary: "Java and Scala objects, as objectFile reads them",
	Marks: func(in *Input, opts *ReadOptions) bool { return javaser.IsArray(firstSparkValue(in, opts)) },
	Open: func(in *Input, opts *ReadOptions) (*File, error) {
		return openPacked(in, opts, javaser.Arrays{Limits: opts.Limits})
	},
	Show: scalaLines.show,
}

// DamageConfuses reports whether one flipped bit can make a file of one format look like the other.
func DamageConfuses(a, b *Format) bool {
	return a == pickleFile && b == objectFile || a == objectFile && b == pickleFile
}

// findJavaObjects gives their meaning to the classes of a SequenceFile that JavaSerialization stored.
func findJavaObjects(in *Input, header sequencefile.Header, opts *ReadOptions, encoding *writable.Encoding) {
	if !encoding.Key.Opaque() && !encoding.Value.Opaque() {
		return
	}
	key, value := glimpse(in, header, opts.Limits)
	recognise := func(c *writable.Class, sample []byte) *writable.Class {
		if c.Opaque() && javaser.IsSerialized(c.Name(), sample) {
			return writable.Serialized(c.Name())
		}
		return c
	}
	encoding.Key, encoding.Value = recognise(encoding.Key, key), recognise(encoding.Value, value)
}
