package writable

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/hfmt/hfmt/record"
)

// A shape is the stored form of a class, or of one field. Shapes never change
// once they are built, so goroutines share them.
type shape interface {
	// read adds one value to the decoder's tree, or makes the decoder fail.
	read(d *decoder)
	// write appends v, or makes the encoder fail.
	write(e *encoder, v record.Value)
	// valueType returns a new description of the values that read adds.
	valueType() *record.Type
}

// walk is what reading and writing both keep while they descend through a value.
type walk struct {
	limits  record.Limits
	depth   int
	numbers []int64  // of the fields that later fields depend on
	number  int64    // the last that was read or written as a value
	frame   int      // where the current layout's numbers start
	path    []string // the fields around a fault, innermost first
	wasted  int      // bytes gone through by forms that then failed
	size    int      // of the value, as far as is known
	big     big.Int  // scratch
}

func (w *walk) restart() {
	w.depth, w.frame, w.wasted, w.size, w.numbers, w.path = 0, 0, 0, 0, w.numbers[:0], w.path[:0]
}

// openFrame gives a layout room for n numbers, and returns the frame to go back to.
func (w *walk) openFrame(n int) (outer int) {
	outer, w.frame = w.frame, len(w.numbers)
	w.numbers = append(w.numbers, make([]int64, n)...)
	return outer
}

func (w *walk) closeFrame(outer int) { w.numbers, w.frame = w.numbers[:w.frame], outer }

// mostForms is how many forms an either may have.
const mostForms = 64

// mayRetry keeps dead ends in proportion to the value, where nested choices would multiply them.
func (w *walk) mayRetry(wasted int) bool {
	const least = 256
	w.wasted += wasted + 1
	return w.wasted <= mostForms*(w.size+least)
}

// locate names the class and the field that err is about.
func (w *walk) locate(c *Class, err error) error {
	const shown = 8
	if len(w.path) == 0 {
		return fmt.Errorf("%s: %w", c.shortName(), err)
	}
	slices.Reverse(w.path)
	return fmt.Errorf("%s: field %s: %w", c.shortName(), strings.Join(w.path[:min(shown, len(w.path))], "."), err)
}

type decoder struct {
	Input
	walk
	tree       *record.Tree
	transcode  func(dst, src []byte) ([]byte, error)
	transcoded bool       // some text is no longer what the stored bytes say
	scope      *scope     // the classes that the value may name
	keeping    bool       // an enclosing value will note its stored bytes
	maps       *[]mapSite // if not nil, gathers where map class ids are
	inflation  inflation
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func newDecoder(tree *record.Tree, limits record.Limits) *decoder {
	d := decoders.Get().(*decoder)
	d.tree, d.limits = tree, limits
	return d
}

func (d *decoder) release() {
	d.Input, d.tree, d.transcode, d.maps = Input{}, nil, nil, nil
	decoders.Put(d)
}

// decode adds the one value that data holds. After an error the tree is as it was.
func (d *decoder) decode(c *Class, data []byte) (record.Ref, error) {
	d.restart()
	d.Input, d.scope, d.size, d.inflation.total, d.transcoded = Input{data: data}, c.scope, len(data), 0, false
	ref := d.tree.Next()
	c.read(d)
	if d.expectEnd(); d.err != nil {
		d.tree.Rewind(ref)
		return ref, d.locate(c, d.fault())
	}
	return ref, nil
}

// begin opens a container, one level down.
func (d *decoder) begin(kind record.Kind, tag record.Tag) record.Ref {
	d.descend()
	return d.tree.Begin(kind, tag)
}

func (d *decoder) end(container record.Ref, count int) {
	d.depth--
	d.tree.End(container, count)
}

func (d *decoder) descend() {
	if d.depth++; d.depth > d.limits.MaxDepth() {
		d.Fail(d.limits.TooDeep())
	}
}

// name adds the name of a Struct's next field.
func (d *decoder) name(name string) { d.tree.AddString(record.Plain, name) }

// within reads s from the next size bytes, all of which it must use.
func (d *decoder) within(size int64, s shape) {
	outer := d.data
	if n := d.bounded(size); d.err == nil {
		d.data = outer[:d.at+n]
		s.read(d)
		d.expectEnd()
	}
	if d.err == nil {
		d.data = outer
	}
}

type encoder struct {
	Output
	walk
	start   int // of the value, in buf
	lossy   bool
	scope   *scope
	entries []entry   // a stack: those of the maps being written
	classes []listing // a stack: their class tables
	text    []byte    // scratch
	stream  bytes.Buffer
	tree    record.Tree
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encode appends v to dst, which an error leaves as it was.
func (e *encoder) encode(dst []byte, c *Class, v record.Value) ([]byte, error) {
	if dst, done := c.quick.append(dst, v); done {
		return dst, nil
	}
	e.restart()
	e.Output, e.scope, e.start = Output{buf: dst}, c.scope, len(dst)
	c.writeWhole(e, v)
	if e.err != nil {
		return dst, e.locate(c, e.err)
	}
	return e.buf, nil
}

// descend goes one level down, and reports whether all is well. The caller decrements depth.
func (e *encoder) descend() bool {
	if e.depth++; e.depth > e.limits.MaxDepth() {
		e.Fail(e.limits.TooDeep())
	}
	return e.err == nil
}

// blank reports whether v is a null that is to be written as zero or empty.
func (e *encoder) blank(v record.Value) bool { return e.lossy && v.Kind() == record.Null }

// length returns the number of elements in v, which must be a List.
func (e *encoder) length(v record.Value) int {
	if v.Kind() == record.List {
		return v.Len()
	}
	if !e.blank(v) {
		e.refuse("%s is not a list", v.Describe())
	}
	return 0
}

// each writes the elements of v, which must be a List.
func (e *encoder) each(v record.Value, element shape) {
	if e.descend() && e.length(v) > 0 {
		for item := range v.Elements() {
			if element.write(e, item); e.err != nil {
				break
			}
		}
	}
	e.depth--
}

// hasEntries reports whether v is a Map or a Struct, and fails otherwise.
func (e *encoder) hasEntries(v record.Value) bool {
	if v.Kind() == record.Map || v.Kind() == record.Struct {
		return true
	}
	if !e.blank(v) {
		e.refuse("%s is not a map or an object", v.Describe())
	}
	return false
}

// moveBack moves the bytes written since from so that they start at to. It
// puts a length before its content, once the content has been measured.
func (e *encoder) moveBack(from, to int) {
	var prefix [16]byte
	n := copy(prefix[:], e.buf[from:])
	copy(e.buf[to+n:], e.buf[to:from])
	copy(e.buf[to:], prefix[:n])
}
