package writable

import (
	"slices"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/record"
)

// Codec converts between a class's bytes and the Go type T. One goroutine uses it at a time.
//
// T is a type whose pointer is a [Writable], or plain data: a bool, an integer, a
// float, a string, []byte, time.Time, struct{} for NullWritable, any, or a slice,
// map, pointer or struct of these. A struct's exported fields match a layout's by
// the name in an `hfmt:"name"` tag, or else by their own. Conversions are exact, or
// fail with [record.ErrLossy].
type Codec[T any] struct {
	class   *Class
	binding *bind.Binding[T] // nil if *T is a Writable
	tree    record.Tree
	decoder decoder
	encoder encoder
	held    T // what reflection and interfaces point to, so that a caller's variable stays on its stack
}

// NewCodec returns a Codec for a class. A nil class stands for T's own: Text for
// a string, LongWritable for an int or int64, IntWritable for an int32, and so on.
func NewCodec[T any](class *Class, limits record.Limits) (*Codec[T], error) {
	c := &Codec[T]{class: class}
	w, own := any(&c.held).(Writable)
	var err error
	if !own {
		c.binding, err = bind.For[T]()
	}
	switch {
	case err != nil:
	case class == nil && own:
		c.class, err = ForHeader(w.WritableClass(), "")
	case class == nil:
		c.class, err = classFor(c.binding.Type())
	case own && class.name != w.WritableClass():
		err = record.Errorf(record.ErrUsage, "the class is %s, but %T is %s", class.name, c.held, w.WritableClass())
	}
	if err != nil {
		return nil, err
	}
	c.decoder.tree, c.decoder.limits, c.encoder.limits = &c.tree, limits, limits
	return c, nil
}

// Class returns the class whose bytes c reads and writes.
func (c *Codec[T]) Class() *Class { return c.class }

// Decode returns the value that data holds. A []byte, and any memory that a
// Writable reuses or was lent, is valid until the next call.
func (c *Codec[T]) Decode(data []byte) (T, error) {
	if c.class.quick.decode(data, &c.held) {
		return c.held, nil
	}
	err := c.decode(data)
	return c.held, err
}

func (c *Codec[T]) decode(data []byte) (err error) {
	d := &c.decoder
	if c.binding == nil {
		d.Input = Input{data: data}
		any(&c.held).(Writable).ReadFields(&d.Input)
		if d.expectEnd(); d.err != nil {
			return d.locate(c.class, d.fault())
		}
		return nil
	}
	c.tree.Reset(data)
	ref := c.class.quick.add(&c.tree, data, []record.Span{{End: uint32(len(data))}})
	if ref < 0 {
		if ref, err = d.decode(c.class, data); err != nil {
			return err
		}
	}
	v := c.tree.Value(ref)
	if to, ok := any(&c.held).(*[]byte); ok && (v.Kind() == record.String || v.Kind() == record.Bytes) {
		*to = slices.Clip(v.Bytes())
		return nil
	}
	return c.binding.Get(v, &c.held)
}

// Append appends value's bytes to dst.
func (c *Codec[T]) Append(dst []byte, value T) ([]byte, error) {
	var zero T
	c.held = value
	dst, err := c.appendHeld(dst)
	c.held = zero // or the next Decode could reuse the caller's memory
	return dst, err
}

func (c *Codec[T]) appendHeld(dst []byte) ([]byte, error) {
	e := &c.encoder
	e.Output = Output{buf: dst}
	switch from := any(&c.held).(type) {
	case Writable:
		if from.WriteFields(&e.Output); e.err != nil {
			return dst, e.locate(c.class, e.err)
		}
		return e.buf, nil
	case *string:
		if c.class.quick == quickText {
			e.Text(*from)
			return e.buf, nil
		}
	case *[]byte:
		if c.class.quick == quickBytes {
			e.Bytes(*from)
			return e.buf, nil
		}
	}
	c.tree.Reset(nil)
	ref, err := c.binding.Add(&c.tree, &c.held)
	if err != nil {
		return dst, err
	}
	return e.encode(dst, c.class, c.tree.Value(ref))
}
