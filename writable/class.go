package writable

import (
	"cmp"
	"crypto/sha256"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// Class is a Writable class: its name, and how its bytes become values and back.
// Many goroutines may use one.
type Class struct {
	name  string
	shape shape
	kind  record.Kind // of its values
	tag   record.Tag
	quick quickForm
	scope *scope // the classes that its layout defines

	layout string // as the caller gave it
	// fingerprint is set if a value does not say everything about its bytes, as when
	// they are compressed. Decoding then notes the bytes under this label.
	fingerprint string
	keepsMaps   bool // Hadoop would read its MapWritables into reused objects
}

// Lookup returns the class that a user names: in full, or by a short name in any
// letter case, such as Text, LongWritable or long. layout, if not empty, gives
// the class's fields. Without one, an unknown class is opaque bytes. A class that
// has no package is named with a dot before it.
func Lookup(name, layout string) (*Class, error) {
	name, unpackaged := strings.CutPrefix(strings.TrimSpace(name), ".")
	if full, known := fullName(name); known && !unpackaged {
		return ForHeader(full, layout)
	}
	// A short name, or one among Hadoop's own, is more likely a slip than a class that is unknown.
	slip := layout == "" && !unpackaged && !strings.Contains(strings.TrimPrefix(name, hadoopIO), ".")
	if slip || !isJavaName(name) {
		return nil, record.Errorf(record.ErrUsage,
			"unknown Writable class %q; give one of %s, or your own class's full name (.Name if it has no package)", name, commonNames)
	}
	return ForHeader(name, layout)
}

// ForHeader is [Lookup] for the name in a file's header, which is taken exactly as it is.
func ForHeader(name, layout string) (*Class, error) {
	name = headerName(name)
	if layout != "" {
		return compileLayout(name, layout)
	}
	if c := builtIn(name); c != nil {
		return c, nil
	}
	return newClass(name, opaqueShape), nil
}

func newClass(name string, s shape) *Class {
	t := s.valueType()
	return &Class{name: name, shape: s, kind: t.Kind, tag: t.Tag, quick: quickFormOf(s)}
}

// keepingBytes makes c note the stored bytes of each value. source tells it from other classes.
func (c *Class) keepingBytes(source string) *Class {
	sum := sha256.Sum256([]byte(source))
	c.fingerprint = string(sum[:8])
	return c
}

// Name returns the full Java name, as a file's header has it.
func (c *Class) Name() string { return c.name }

func (c *Class) shortName() string {
	return cmp.Or(strings.TrimPrefix(c.name, hadoopIO), "layout")
}

// Opaque reports whether the class's values are only its stored bytes.
func (c *Class) Opaque() bool { return c.shape == opaqueShape }

// Raw returns a class of the same name whose values are its stored bytes.
func (c *Class) Raw() *Class {
	raw := newClass(c.name, opaqueShape)
	raw.keepsMaps = c.keepsMaps && c.layout == ""
	return raw
}

// Type describes the class's values.
func (c *Class) Type() *record.Type {
	t := c.shape.valueType()
	t.Class = c.name
	return t
}

// Decode adds the value that data holds to tree. The value must use up data exactly.
func (c *Class) Decode(tree *record.Tree, data []byte, limits record.Limits) (record.Ref, error) {
	d := newDecoder(tree, limits)
	defer d.release()
	return d.decode(c, data)
}

// Append appends v as the class stores it. A value that came from Decode gives
// the same bytes again. One that does not fit is [record.ErrLossy].
func (c *Class) Append(dst []byte, v record.Value) ([]byte, error) {
	if dst, done := c.quick.append(dst, v); done {
		return dst, nil
	}
	e := encoders.Get().(*encoder)
	dst, err := e.encode(dst, c, v)
	e.buf = nil
	encoders.Put(e)
	return dst, err
}

func (c *Class) valueType() *record.Type { return c.shape.valueType() }

func (c *Class) read(d *decoder) {
	if c.fingerprint == "" || d.keeping {
		c.shape.read(d)
		return
	}
	ref, start := d.tree.Next(), d.at
	d.keeping = true
	c.shape.read(d)
	d.keeping = false
	if d.err == nil && !d.transcoded {
		d.remark(ref, aboutStored, c.fingerprint, d.data[start:d.at])
	}
}

func (c *Class) write(e *encoder, v record.Value) {
	if c.fingerprint != "" {
		if stored, ok := remarksOn(v).stored(c.fingerprint); ok {
			e.Raw(stored)
			return
		}
	}
	c.shape.write(e, v)
}

// writeWhole is write for a key or a value. Opaque bytes are then all of the
// Writable, and so is a JSON string where fields are due.
func (c *Class) writeWhole(e *encoder, v record.Value) {
	if c.Opaque() {
		if stream, ok := serializedBytes(v, c.name); ok {
			e.Raw(stream)
			return
		}
	}
	if whole := v.Tag() == record.Opaque || c.kind == record.Struct && isJSONString(v); !whole || c.Opaque() {
		c.write(e, v)
		return
	}
	start := len(e.buf)
	if opaqueShape.write(e, v); e.err == nil {
		e.Fail(c.check(&e.tree, e.buf[start:], e.limits))
	}
}

// check makes sure that bytes from elsewhere are one of this class's values.
func (c *Class) check(scratch *record.Tree, data []byte, limits record.Limits) error {
	scratch.Reset(data)
	d := newDecoder(scratch, limits)
	defer d.release()
	if _, err := d.decode(c, data); err != nil {
		return record.Errorf(record.ErrLossy,
			"the stored bytes are not of this class (%v); to take them as plain bytes, read them with the layout \"rest\"", d.fault())
	}
	return nil
}
