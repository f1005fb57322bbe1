package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// cursor is a place in one leaf's share of a batch.
type cursor struct {
	definitions, repetitions []byte
	at                       int
	value, end               uint32 // in the batch's Data
}

// assembler makes rows of the leaves' levels and values.
type assembler struct {
	tabular.Decoder
	data    []byte
	cursors []cursor
	names   []record.Ref // of each struct's fields
}

var assemblers = sync.Pool{New: func() any { return new(assembler) }}

var errLevels = tabular.Corrupt("the columns do not agree on the shape of their rows")

// Decode implements [record.Encoding] for the batches of the file's Readers.
func (f *File) Decode(b *record.Batch) error {
	a := assemblers.Get().(*assembler)
	defer assemblers.Put(a)
	rows := a.start(f, b)
	builder := record.NewRowBuilder(f.root.typ.Fields)
	builder.Reset(&b.Rows)
	for row := range rows {
		if row > 0 && len(f.read) == 0 {
			b.Rows.RepeatLast() // they are all null
			continue
		}
		if err := a.row(f, builder); err != nil {
			return failRow(b, row, err)
		}
	}
	for _, l := range f.read {
		if c := &a.cursors[l]; c.at != len(c.definitions) || c.value != c.end {
			return failRow(b, 0, errLevels)
		}
	}
	return nil
}

func failRow(b *record.Batch, row int, err error) error {
	if errors.Is(err, errLevels) { // they may have drifted apart in an earlier row
		b.Rows.Reset(nil)
		row = 0
	}
	return b.Fail(row, err)
}

// start returns the number of rows.
func (a *assembler) start(f *File, b *record.Batch) int {
	a.Tree, a.data, a.names = &b.Rows.Tree, b.Data, a.names[:0]
	for _, t := range f.structs[:f.root.id] {
		a.names = append(a.names, a.AddNames(t.Fields))
	}
	a.cursors = slices.Grow(a.cursors[:0], len(f.leaves))[:len(f.leaves)]
	at := uint32(lengthSize)
	for _, l := range f.read {
		size, count := binary.LittleEndian.Uint32(b.Data[at:]), binary.LittleEndian.Uint32(b.Data[at+lengthSize:])
		c := cursor{value: at + 2*lengthSize, end: at + 2*lengthSize + size}
		c.definitions, at = b.Data[c.end:][:count], c.end+count
		if f.leaves[l].max.repetition > 0 {
			c.repetitions, at = b.Data[at:][:count], at+count
		}
		a.cursors[l] = c
	}
	return int(binary.LittleEndian.Uint32(b.Data))
}

func (a *assembler) row(f *File, builder *record.RowBuilder) error {
	builder.Begin()
	for i, column := range f.root.children {
		if builder.Cell(i); !f.wanted[i] {
			a.AddNull()
		} else if err := a.value(column); err != nil {
			return record.InField(f.root.typ.Fields[i].Name, err)
		}
	}
	builder.End()
	return nil
}

func (a *assembler) value(n *node) error {
	c := &a.cursors[n.first]
	if c.at >= len(c.definitions) {
		return errLevels
	}
	switch level := c.definitions[c.at]; {
	case n.leaf != nil && level == n.present:
		c.at++
		return a.scalar(n.leaf, c)
	case level < n.present:
		a.AddNull()
		return a.skip(n, level)
	case n.leaf != nil:
		return errLevels
	case n.typ.Kind == record.Struct:
		return a.fields(n)
	case level < n.entries.definition:
		a.End(a.Begin(n.typ.Kind, record.Plain), 0)
		return a.skip(n, level)
	default:
		return a.entries(n, c)
	}
}

// skip passes the one level that each leaf has for a null or an empty container.
func (a *assembler) skip(n *node, level uint8) error {
	for l := n.first; l < n.end; l++ {
		c := &a.cursors[l]
		if c.at >= len(c.definitions) || c.definitions[c.at] != level {
			return errLevels
		}
		c.at++
	}
	return nil
}

func (a *assembler) fields(n *node) error {
	ref := a.Begin(record.Struct, record.Row)
	for i, child := range n.children {
		a.Repeat(a.names[n.id] + record.Ref(i))
		if err := a.value(child); err != nil {
			return err
		}
	}
	a.End(ref, len(n.children))
	return nil
}

func (a *assembler) entries(n *node, c *cursor) error {
	ref, count := a.Begin(n.typ.Kind, record.Plain), 0
	for more := true; more; more = c.at < len(c.repetitions) && c.repetitions[c.at] == n.entries.repetition {
		for _, child := range n.children {
			if err := a.value(child); err != nil {
				return err
			}
		}
		count++
	}
	a.End(ref, count)
	return nil
}

// scalar adds the cursor's next value, which the Reader has seen to be there.
func (a *assembler) scalar(l *leaf, c *cursor) error {
	start, size := c.value, uint32(l.width)
	if size == 0 {
		start, size = start+lengthSize, binary.LittleEndian.Uint32(a.data[start:])
	}
	c.value = start + size
	stored := a.data[start:c.value]
	switch {
	case l.physical == format.ByteArray && l.Kind == record.String:
		a.AddLent(record.String, record.Plain, record.Span{Start: start, End: c.value})
	case l.physical == format.Int64 && l.unsigned:
		a.Unsigned(binary.LittleEndian.Uint64(stored))
	case l.physical == format.Int64:
		return a.Int(&l.Scalar, int64(binary.LittleEndian.Uint64(stored)))
	case l.physical == format.Int32 && l.unsigned:
		return a.Int(&l.Scalar, int64(binary.LittleEndian.Uint32(stored)))
	case l.physical == format.Int32:
		return a.Int(&l.Scalar, int64(int32(binary.LittleEndian.Uint32(stored))))
	case l.Kind == record.Float:
		a.AddFloat(l.Tag, floatOf(stored))
	case l.Kind == record.Bool:
		a.AddBool(stored[0] != 0)
	case l.Kind == record.Timestamp:
		const julianDayOfEpoch = 2440588
		days := int64(int32(binary.LittleEndian.Uint32(stored[8:]))) - julianDayOfEpoch
		return a.Moment(&l.Scalar, days*epoch.SecondsPerDay, int64(binary.LittleEndian.Uint64(stored)))
	default:
		return a.Bytes(&l.Scalar, stored)
	}
	return nil
}

// floatOf reads an IEEE 754 number of 8, 4 or 2 bytes.
func floatOf(stored []byte) float64 {
	switch len(stored) {
	case 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(stored))
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(stored)))
	}
	half := binary.LittleEndian.Uint16(stored)
	sign, exponent, fraction := 1-2*int(half>>15), int(half>>10&31), float64(half&1023)
	switch {
	case exponent == 31 && fraction == 0:
		return math.Inf(sign)
	case exponent == 31:
		return math.NaN()
	case exponent > 0:
		fraction += 1024
	}
	return math.Copysign(math.Ldexp(fraction, max(exponent, 1)-25), float64(sign))
}
