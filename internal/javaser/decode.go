package javaser

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/hfmt/hfmt/internal/sharing"
	"github.com/hfmt/hfmt/record"
)

var parsers = sync.Pool{New: func() any { return new(Parser) }}

func release(p *Parser) {
	p.Reset()
	parsers.Put(p)
}

// lengthSize is what a BytesWritable has before its bytes.
const lengthSize = 4

// IsArray reports whether a serialized BytesWritable starts as the records of Spark's object and pickle files do.
func IsArray(value []byte) bool {
	return len(value) > lengthSize && bytes.HasPrefix(value[lengthSize:], []byte(Magic+string(rune(tcArray))))
}

func (p *Parser) parseArray(value []byte, limits record.Limits) (id, error) {
	if !IsArray(value) {
		return null, record.Errorf(record.ErrCorrupt, "the value is not a serialized Java array, as those of Spark's pickle and object files are; try --from sequencefile")
	}
	if size := binary.BigEndian.Uint32(value); int(size) != len(value)-lengthSize {
		return null, record.Errorf(record.ErrCorrupt, "a BytesWritable claims %d bytes, but holds %d", size, len(value)-lengthSize)
	}
	return p.parse(value, lengthSize+len(Magic), limits)
}

// ByteArrays returns the places of the items of the byte[][] in a serialized
// BytesWritable. They are borrowed until the parser's next use.
func (p *Parser) ByteArrays(value []byte, limits record.Limits) ([]record.Span, error) {
	array, err := p.parseArray(value, limits)
	if err != nil {
		return nil, err
	}
	const mostRepeats = 10 // the items in one of Spark's arrays
	if n := &p.nodes[array]; n.size.Stored > int64(len(value))*mostRepeats {
		return nil, limits.TooExpanded()
	}
	p.spans = p.spans[:0]
	for _, item := range p.children(array) {
		if p.nodes[item].kind != record.Bytes {
			return nil, record.Errorf(record.ErrCorrupt, "the value holds Java objects, not pickles; try --from objectfile")
		}
		p.spans = append(p.spans, p.nodes[item].span)
	}
	return p.spans, p.err
}

// Arrays is the record.Encoding of an object file: each value is a BytesWritable with an array of elements.
type Arrays struct{ Limits record.Limits }

// Decode implements record.Encoding. A Tuple2 is a pair.
func (e Arrays) Decode(b *record.Batch) error {
	p := parsers.Get().(*Parser)
	defer release(p)
	for i := range b.Values {
		if err := p.addElements(&b.Rows, b.Value(i), e.Limits); err != nil {
			return b.FailPacked(i, err)
		}
	}
	return nil
}

func (p *Parser) addElements(rows *record.Rows, value []byte, limits record.Limits) error {
	array, err := p.parseArray(value, limits)
	if err != nil {
		return err
	}
	budget := sharing.NewBudget(limits, len(value), &rows.Tree)
	elements, admitted := p.children(array), 0
	for admitted < len(elements) && p.admit(elements[admitted], &budget) {
		admitted++
	}
	if errors.Is(p.err, record.ErrLimit) {
		return p.err
	}
	for _, v := range elements[:admitted] {
		key := record.NoKey
		if n := &p.nodes[v]; n.tag == record.Tuple && n.somes == 0 && n.span.End-n.span.Start == 2 {
			pair := p.children(v)
			key, v = p.flatten(&rows.Tree, pair[0]), pair[1]
		}
		rows.AddRecord(key, p.flatten(&rows.Tree, v))
	}
	return p.err
}

// Decode adds the value of a stream that lacks its header, as Hadoop's JavaSerialization writes each key and value.
func Decode(t *record.Tree, data []byte, limits record.Limits) (record.Ref, error) {
	p := parsers.Get().(*Parser)
	defer release(p)
	v, _ := p.parse(data, 0, limits)
	if budget := sharing.NewBudget(limits, len(data), t); !p.admit(v, &budget) {
		return 0, p.err
	}
	return p.flatten(t, v), nil
}

// IsSerialized reports whether a SequenceFile's class is stored by JavaSerialization.
// No Writable is one of Java's or Scala's own classes; for any other, a stored value tells.
func IsSerialized(class string, sample []byte) bool {
	if strings.HasPrefix(class, "java.") || strings.HasPrefix(class, "scala.") || strings.HasPrefix(class, "[") {
		return true
	}
	const nameAt = 5 // after three type codes and a length
	return len(sample) > nameAt && sample[0] == tcReset && (sample[1] == tcObject || sample[1] == tcEnum) &&
		sample[2] == tcClassDesc && bytes.HasPrefix(sample[nameAt:], []byte(class))
}

// admit reports whether v may be flattened.
func (g *graph) admit(v id, budget *sharing.Budget) bool {
	switch n := &g.nodes[v]; {
	case n.cyclic:
		g.fail(sharing.Cycle())
	case int(n.depth) > g.limits.MaxDepth():
		g.fail(g.limits.TooDeep())
	default:
		g.fail(budget.Spend(n.size))
	}
	return g.err == nil
}

// flatten adds a value to t.
func (g *graph) flatten(t *record.Tree, v id) (ref record.Ref) {
	n := &g.nodes[v]
	switch bits := n.moment.Seconds; n.kind {
	case record.Null:
		ref = t.AddNull()
	case record.Bool:
		ref = t.AddBool(bits != 0)
	case record.Int:
		ref = t.AddInt(n.tag, bits)
	case record.Float:
		ref = t.AddFloat(n.tag, math.Float64frombits(uint64(bits)))
	case record.Date:
		ref = t.AddDate(bits)
	case record.Time, record.Timestamp:
		ref = t.AddMoment(n.kind, n.tag, n.moment)
	case record.Decimal, record.String, record.Bytes:
		ref = t.AddBytes(n.kind, n.tag, g.bytes(n.span))
	default:
		ref = t.Begin(n.kind, n.tag)
		t.End(ref, g.flattenChildren(t, n))
	}
	if label := g.bytes(n.label); len(label) > 0 || n.somes > 0 {
		note{int(n.somes), label}.attach(t, ref)
	}
	return ref
}

// flattenChildren returns the number of elements or entries.
func (g *graph) flattenChildren(t *record.Tree, n *node) int {
	if size := primitiveSize(n.primitive); size > 0 {
		nodes, made := len(g.nodes), len(g.made)
		for packed := range slices.Chunk(g.bytes(n.span), size) {
			g.flatten(t, g.addPrimitive(n.primitive, bigEndian(packed)))
			g.nodes, g.made = g.nodes[:nodes], g.made[:made]
		}
		return int(n.span.End-n.span.Start) / size
	}
	children := g.links[n.span.Start:n.span.End]
	for _, child := range children {
		g.flatten(t, child)
	}
	if n.kind == record.List {
		return len(children)
	}
	return len(children) / 2
}
