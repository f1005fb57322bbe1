package writable

import (
	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/record"
)

// Serialized returns a class that is no Writable, but is stored by Hadoop's
// JavaSerialization. Only values that were read as it can be written as it.
func Serialized(name string) *Class {
	c := newClass(name, javaObject{})
	c.fingerprint = serializedMark + name + ";"
	return c
}

// serializedMark starts such a class's fingerprint, which a class of the same name can check without knowing more.
const serializedMark = "java "

// serializedBytes returns the stream that v was read from, if that was as a Java object of the named class.
func serializedBytes(v record.Value, name string) ([]byte, bool) {
	stored, ok := remarksOn(v).stored(serializedMark)
	if !ok || len(stored) <= len(name) || string(stored[:len(name)]) != name || stored[len(name)] != ';' {
		return nil, false
	}
	return stored[len(name)+1:], true
}

type javaObject struct{}

func (javaObject) valueType() *record.Type { return &record.Type{Open: true} }

func (javaObject) read(d *decoder) {
	if _, err := javaser.Decode(d.tree, d.take(int64(d.Len())), d.limits); err != nil {
		d.Fail(err)
	}
}

func (javaObject) write(e *encoder, v record.Value) {
	e.refuse("%s was not read from a Java object, and hfmt makes none", v.Describe())
}
