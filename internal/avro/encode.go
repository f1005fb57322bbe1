package avro

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// Encoder turns one batch at a time into blocks.
type Encoder struct {
	*Target
	converter tabular.Converter
	row       *fit.Cells
	cells     []*fit.Cells // for each struct
	plain     []byte       // the records that are in no block yet
	count     int
	blocks    []byte
}

// NewEncoder returns an Encoder for the target's Writers.
func (t *Target) NewEncoder() *Encoder {
	e := &Encoder{Target: t, row: fit.CellsOf(t.schema)}
	e.converter.Lossy = t.Lossy
	for _, s := range t.structs {
		e.cells = append(e.cells, fit.FieldsOf(s.Type))
	}
	return e
}

// Encode replaces the encoder's content with b's records.
func (e *Encoder) Encode(b *record.Batch) error {
	e.plain, e.count, e.blocks = e.plain[:0], 0, e.blocks[:0]
	if err := b.Decode(); err != nil {
		return err
	}
	for i := range b.Rows.Len() {
		if err := e.record(b.Rows.At(i)); err != nil {
			return b.Fail(i, err)
		}
		if e.count++; e.fills(e.plain, e.count, 1) {
			e.endBlock()
		}
	}
	// A small rest is left for the Writer to join with others.
	if e.count > 0 && e.fills(e.plain, e.count, 4) {
		e.endBlock()
	}
	return nil
}

func (e *Encoder) endBlock() {
	e.blocks = e.appendBlock(e.blocks, e.count, e.plain)
	e.plain, e.count = e.plain[:0], 0
}

func (e *Encoder) record(rec record.Record) error {
	if e.root.wire != wireRecord {
		return e.value(e.root, rec.Value)
	}
	cells, err := e.row.Of(rec)
	if err != nil {
		return err
	}
	if e.schema.Key != nil && e.root.Fields[0].Name == "value" {
		slices.Reverse(cells)
	}
	return e.fields(e.root, cells)
}

func (e *Encoder) fields(n *node, cells []record.Value) error {
	for i, child := range n.children {
		if err := e.value(child, cells[i]); err != nil {
			return record.InField(n.Fields[i].Name, err)
		}
	}
	return nil
}

func (e *Encoder) long(n int64) { e.plain = binary.AppendVarint(e.plain, n) }

func (e *Encoder) value(n *node, v record.Value) error {
	kind := v.Kind()
	if n.usual != nil && kind != record.Null {
		n, e.plain = n.usual, append(e.plain, n.usualMark)
	}
	switch {
	case n.wire == wireLong && n.plain && kind == record.Int:
		e.long(v.Int())
		return nil
	case n.wire == wireBytes && kind == n.Kind && n.plain && (kind == record.Bytes || utf8.Valid(v.Bytes())):
		e.plain = append(binary.AppendVarint(e.plain, int64(v.Len())), v.Bytes()...)
		return nil
	case n.wire == wireUnion:
		return e.union(n, v)
	case kind == record.Null && n.wire == wireNull:
		return nil
	case kind == record.Null:
		return record.Errorf(record.ErrLossy, "Avro takes no null here, as a map's key or where the schema forbids it; write jsonl")
	case n.wire == wireRecord:
		cells, err := e.cells[n.id].OfValue(v)
		if err != nil {
			return err
		}
		return e.fields(n, cells)
	case n.wire == wireArray && kind >= record.List && (kind == record.List) == (n.Kind == record.List):
		return e.entries(n, v)
	default:
		return e.scalar(n, v)
	}
}

func (e *Encoder) entries(n *node, v record.Value) error {
	if v.Len() > 0 {
		e.long(int64(v.Len()))
	}
	part := v.First()
	for range v.Len() {
		for _, child := range n.children {
			if err := e.value(child, part); err != nil {
				return err
			}
			part = part.Next()
		}
	}
	e.long(0)
	return nil
}

func (e *Encoder) union(n *node, v record.Value) error {
	branch := n.nullBranch
	switch {
	case v.Kind() == record.Null:
	case n.spread:
		cells, err := e.cells[n.id].OfValue(v)
		if err != nil {
			return err
		}
		if branch = slices.IndexFunc(cells, func(cell record.Value) bool { return cell.Kind() != record.Null }); branch >= 0 {
			if v = cells[branch]; n.nullBranch >= 0 && branch >= n.nullBranch {
				branch++
			}
		}
	default:
		branch = n.usualBranch
	}
	if branch < 0 {
		return tabular.Mismatch(n.Type, v)
	}
	e.long(int64(branch))
	return e.value(n.children[branch], v)
}

func (e *Encoder) scalar(n *node, v record.Value) error {
	switch n.wire {
	case wireInt, wireLong:
		number, err := e.converter.Int(&n.Scalar, v)
		e.long(number)
		return err
	case wireBytes, wireFixed:
		b, err := e.converter.Bytes(&n.Scalar, v)
		if n.wire == wireBytes {
			e.long(int64(len(b)))
		}
		e.plain = append(e.plain, b...)
		return err
	case wireFloat, wireDouble:
		bits, err := e.converter.Float(&n.Scalar, v)
		e.plain = binary.LittleEndian.AppendUint64(e.plain, bits)[:len(e.plain)+n.Tag.Bits()/8]
		return err
	case wireBool:
		truth, err := v.ToBool()
		if e.plain = append(e.plain, 0); truth {
			e.plain[len(e.plain)-1] = 1
		}
		return err
	case wireEnum:
		if i := slices.IndexFunc(n.symbols, func(s string) bool { return v.Kind() == record.String && s == string(v.Bytes()) }); i >= 0 {
			e.long(int64(i))
			return nil
		}
	}
	return tabular.Mismatch(n.Type, v)
}
