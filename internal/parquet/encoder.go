package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// column is some whole rows of one leaf.
type column struct {
	definitions, repetitions []byte
	values                   []byte
}

func (c *column) reset() {
	c.definitions, c.repetitions, c.values = c.definitions[:0], c.repetitions[:0], c.values[:0]
}

func (c *column) size() int { return len(c.definitions) + len(c.repetitions) + len(c.values) }

func (c *column) addLevels(l *leaf, at levels) {
	if c.definitions = append(c.definitions, at.definition); l.max.repetition > 0 {
		c.repetitions = append(c.repetitions, at.repetition)
	}
}

// Encoder takes one batch at a time apart into columns.
type Encoder struct {
	*layout
	converter tabular.Converter
	row       *fit.Cells
	cells     []*fit.Cells // for each struct
	columns   []column
	rows      int
}

// NewEncoder returns an Encoder for the target's Writers.
func (t *Target) NewEncoder() *Encoder {
	e := &Encoder{layout: t.layout, row: fit.CellsOf(t.schema), columns: make([]column, len(t.leaves))}
	e.converter.Lossy = t.Lossy
	for _, s := range t.structs[:t.root.id] {
		e.cells = append(e.cells, fit.FieldsOf(s))
	}
	return e
}

// Encode replaces the encoder's content with b's records.
func (e *Encoder) Encode(b *record.Batch) error {
	for i := range e.columns {
		e.columns[i].reset()
	}
	if err := b.Decode(); err != nil {
		return err
	}
	e.rows = b.Rows.Len()
	for i := range e.rows {
		cells, err := e.row.Of(b.Rows.At(i))
		if err == nil {
			err = e.fields(e.root, cells, 0)
		}
		if err != nil {
			return b.Fail(i, err)
		}
	}
	return nil
}

func (e *Encoder) fields(n *node, cells []record.Value, repetition uint8) error {
	for i, child := range n.children {
		if err := e.value(child, cells[i], levels{repetition, n.present}); err != nil {
			return record.InField(n.typ.Fields[i].Name, err)
		}
	}
	return nil
}

// value adds v, inside a parent that has the given levels.
func (e *Encoder) value(n *node, v record.Value, at levels) error {
	switch kind := v.Kind(); {
	case kind == record.Null && n.present == at.definition:
		return record.Errorf(record.ErrLossy, "a map has a null key, which Parquet forbids; write avro or jsonl")
	case kind == record.Null:
		e.absent(n, at)
		return nil
	case n.leaf != nil:
		c := &e.columns[n.first]
		c.addLevels(n.leaf, levels{at.repetition, n.present})
		return e.scalar(n.leaf, c, v)
	case n.typ.Kind == record.Struct:
		cells, err := e.cells[n.id].OfValue(v)
		if err != nil {
			return err
		}
		return e.fields(n, cells, at.repetition)
	case kind < record.List || (kind == record.List) != (n.typ.Kind == record.List):
		return tabular.Mismatch(n.typ, v)
	case v.Len() == 0:
		e.absent(n, levels{at.repetition, n.present})
		return nil
	default:
		return e.entries(n, v, at.repetition)
	}
}

// absent gives each leaf the one level that stands for a null or an empty container.
func (e *Encoder) absent(n *node, at levels) {
	for l := n.first; l < n.end; l++ {
		e.columns[l].addLevels(e.leaves[l], at)
	}
}

func (e *Encoder) entries(n *node, v record.Value, repetition uint8) error {
	part := v.First()
	for range v.Len() {
		for _, child := range n.children {
			if err := e.value(child, part, levels{repetition, n.entries.definition}); err != nil {
				return err
			}
			part = part.Next()
		}
		repetition = n.entries.repetition
	}
	return nil
}

func (e *Encoder) scalar(l *leaf, c *column, v record.Value) (err error) {
	var word uint64
	switch {
	case l.physical >= format.ByteArray:
		b, err := e.converter.Bytes(&l.Scalar, v)
		if l.width == 0 {
			c.values = binary.LittleEndian.AppendUint32(c.values, uint32(len(b)))
		}
		c.values = append(c.values, b...)
		return err
	case l.Kind == record.Float:
		word, err = e.converter.Float(&l.Scalar, v)
	case l.Kind == record.Bool:
		var truth bool
		if truth, err = v.ToBool(); truth {
			word = 1
		}
	default:
		var n int64
		n, err = e.converter.Int(&l.Scalar, v)
		word = uint64(n)
	}
	c.values = binary.LittleEndian.AppendUint64(c.values, word)[:len(c.values)+l.width]
	return err
}
