package writable

import (
	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/record"
)

// Serialized returns a class that is no Writable, but is stored by Hadoop's
// JavaSerialization. Only values that were read as it can be written as it.
func Serialized(name string) *Class {
	return newClass(name, javaObject{}).keepingBytes("JavaSerialization")
}

type javaObject struct{}

func (javaObject) valueType() *record.Type { return &record.Type{Open: true} }

func (javaObject) read(d *decoder) {
	if _, err := javaser.Decode(d.tree, d.take(int64(len(d.data)-d.at)), d.limits); err != nil {
		d.Fail(err)
	}
}

func (javaObject) write(e *encoder, v record.Value) {
	e.refuse("%s was not read from a Java object, and hfmt makes none", v.Describe())
}
