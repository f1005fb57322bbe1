package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// shredder takes records apart into columns.
type shredder struct {
	*layout
	converter tabular.Converter
	pairs     bool
	row       *fit.Cells
	cells     []*fit.Cells     // for each struct
	tile      [][]record.Value // for each top-level field, its cells in a few rows
	columns   []column

	// An Encoder borrows these with the shredder.
	sample sample
	page   page
}

func newShredder(t *Target) *shredder {
	const cellsInTile, leastRows = 512, 16
	s := &shredder{layout: t.layout, pairs: t.schema.Key != nil, row: fit.CellsOf(t.schema), columns: make([]column, len(t.leaves))}
	s.converter.Lossy = t.Lossy
	for _, typ := range t.structs[:t.root.id] {
		s.cells = append(s.cells, fit.FieldsOf(typ))
	}
	for range t.root.children {
		s.tile = append(s.tile, make([]record.Value, max(cellsInTile/len(t.root.children), leastRows)))
	}
	return s
}

// shred replaces the columns' content with b's rows.
func (s *shredder) shred(b *record.Batch) error {
	for i := range s.columns {
		s.columns[i].reset()
	}
	for first, step := 0, len(s.tile[0]); first < b.Rows.Len(); first += step {
		sound, err := s.fillTile(&b.Rows, first, min(step, b.Rows.Len()-first))
		// After a fault, the other fields go on only to look for one in an earlier row.
		for i, field := range s.root.children {
			if n, fault := s.topLevel(field, s.tile[i][:sound]); fault != nil {
				sound, err = n, record.InField(s.root.typ.Fields[i].Name, fault)
			}
		}
		if err != nil {
			return b.Fail(first+sound, err)
		}
	}
	return nil
}

// fillTile takes count rows, and returns how many come before any fault.
func (s *shredder) fillTile(rows *record.Rows, first, count int) (int, error) {
	if s.pairs { // they need no taking apart
		keys, values := s.tile[0][:count], s.tile[1][:count]
		for i := range keys {
			rec := rows.At(first + i)
			keys[i], values[i] = rec.Key, rec.Value
		}
		return count, nil
	}
	for i := range count {
		cells, err := s.row.Of(rows.At(first + i))
		if err != nil {
			return i, err
		}
		for field, cell := range cells {
			s.tile[field][i] = cell
		}
	}
	return count, nil
}

// topLevel adds a field's cells, and returns how many come before any fault.
func (s *shredder) topLevel(n *node, cells []record.Value) (int, error) {
	if n.leaf == nil || !s.columns[n.first].addUnconverted(n.leaf, cells) {
		for i, cell := range cells {
			if err := s.value(n, cell, levels{}); err != nil {
				return i, err
			}
		}
	}
	return len(cells), nil
}

func (s *shredder) fields(n *node, cells []record.Value, repetition uint8) error {
	for i, child := range n.children {
		if err := s.value(child, cells[i], levels{repetition, n.present}); err != nil {
			return record.InField(n.typ.Fields[i].Name, err)
		}
	}
	return nil
}

// value adds v, inside a parent that has the given levels.
func (s *shredder) value(n *node, v record.Value, at levels) error {
	switch kind := v.Kind(); {
	case kind == record.Null && n.present == at.definition:
		return record.Errorf(record.ErrLossy, "a map has a null key, which Parquet forbids; write avro or jsonl")
	case kind == record.Null:
		s.absent(n, at)
		return nil
	case n.leaf != nil:
		c := &s.columns[n.first]
		c.addLevels(n.leaf, levels{at.repetition, n.present})
		return s.scalar(n.leaf, c, v)
	case n.typ.Kind == record.Struct:
		cells, err := s.cells[n.id].OfValue(v)
		if err != nil {
			return err
		}
		return s.fields(n, cells, at.repetition)
	case kind < record.List || (kind == record.List) != (n.typ.Kind == record.List):
		return tabular.Mismatch(n.typ, v)
	case v.Len() == 0:
		s.absent(n, levels{at.repetition, n.present})
		return nil
	default:
		return s.entries(n, v, at.repetition)
	}
}

// absent gives each leaf the one level that stands for a null or an empty container.
func (s *shredder) absent(n *node, at levels) {
	for l := n.first; l < n.end; l++ {
		s.columns[l].addLevels(s.leaves[l], at)
	}
}

func (s *shredder) entries(n *node, v record.Value, repetition uint8) error {
	part := v.First()
	for range v.Len() {
		for _, child := range n.children {
			if err := s.value(child, part, levels{repetition, n.entries.definition}); err != nil {
				return err
			}
			part = part.Next()
		}
		repetition = n.entries.repetition
	}
	return nil
}

func (s *shredder) scalar(l *leaf, c *column, v record.Value) (err error) {
	var word uint64
	switch {
	case l.physical >= format.ByteArray:
		b, err := s.converter.Bytes(&l.Scalar, v)
		if l.width == 0 {
			c.body = appendArray(c.body, b)
		} else {
			c.body = append(c.body, b...)
		}
		return err
	case l.Kind == record.Float:
		word, err = s.converter.Float(&l.Scalar, v)
	case l.Kind == record.Bool:
		var truth bool
		if truth, err = v.ToBool(); truth {
			word = 1
		}
	default:
		var n int64
		n, err = s.converter.Int(&l.Scalar, v)
		word = uint64(n)
	}
	c.body = binary.LittleEndian.AppendUint64(c.body, word)[:len(c.body)+l.width]
	return err
}
