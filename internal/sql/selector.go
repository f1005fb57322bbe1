package sql

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// selector does a plan's work on one batch at a time.
type selector struct {
	*plan
	cells      *fit.Cells
	row        []record.Value // nil unless every row has its fields in order
	maker      cellMaker
	holdsDates []bool // for each of the table's columns: it is text that is matched with dates
	out        record.Batch
	kept       []uint32 // each row's place in the batch that was read
}

func newSelector(p *plan, tr *trace) *selector {
	s := &selector{plan: p, cells: fit.CellsOf(p.table.schema)}
	if schema := p.table.schema; p.table.declared && schema.Key == nil && schema.Value.Kind == record.Struct {
		s.row = make([]record.Value, len(p.table.columns))
	}
	for _, column := range p.table.columns {
		s.holdsDates = append(s.holdsDates, column.typ.Kind == record.String && tr.uses[column]&metByDates != 0)
	}
	return s
}

// each gives add the columns of every record of b, which is decoded, that passes the filters.
func (s *selector) each(b *record.Batch, add func([]record.Value) error) error {
	s.kept = s.kept[:0]
	for i := range b.Rows.Len() {
		row, err := s.columnsOf(b.Rows.At(i))
		passes := false
		if err == nil {
			passes, err = s.passes(row)
		}
		if passes {
			err = add(row)
		}
		if err != nil {
			return b.Fail(i, err)
		} else if passes {
			s.kept = append(s.kept, uint32(i))
		}
	}
	return nil
}

func (s *selector) columnsOf(rec record.Record) ([]record.Value, error) {
	if s.row == nil || rec.Value.Kind() != record.Struct || rec.Value.Len() != len(s.row) {
		return s.cells.Of(rec)
	}
	name := rec.Value.First()
	for i := range s.row {
		s.row[i] = name.Next()
		name = s.row[i].Next()
	}
	return s.row, nil
}

func (s *selector) passes(row []record.Value) (bool, error) {
	for i := range s.filters {
		f := &s.filters[i]
		c, err := s.maker.of(s.table.columns[f.column], row[f.column])
		if err != nil {
			return false, record.InField(s.table.columns[f.column].name, err)
		} else if !f.passes(c) {
			return false, nil
		}
	}
	return true, nil
}

// toCells is the step that makes each row a List of its cells.
func (s *selector) toCells(b *record.Batch) (*record.Batch, error) {
	err := b.Decode()
	s.out.Derive(b)
	return &s.out, cmp.Or(s.each(b, s.addCells), err)
}

func (s *selector) addCells(row []record.Value) error {
	rows := &s.out.Rows
	list := rows.Begin(record.List, record.Plain)
	for _, i := range s.columns {
		if err := s.addCell(row[i], i, func(c cell) cell { return c }); err != nil {
			return err
		}
	}
	rows.AddRecord(record.NoKey, rows.End(list, len(s.columns)))
	return nil
}

// addCell adds a column's value to the output, for SQLite to use. That of a column of floats goes through adjust.
func (s *selector) addCell(v record.Value, column int, adjust func(cell) cell) error {
	from, tree := s.table.columns[column], &s.out.Rows.Tree
	switch kind := v.Kind(); {
	case kind != from.typ.Kind:
	case kind == record.Int:
		tree.AddInt(record.Plain, v.Int())
		return nil
	case kind == record.String && !s.holdsDates[column]:
		tree.AddBytes(kind, record.Plain, v.Bytes())
		return nil
	}
	c, err := s.maker.of(from, v)
	if c.kind == record.String && s.holdsDates[column] {
		err = s.checkDate(v)
	}
	if err != nil {
		return record.InField(from.name, err)
	}
	if from.typ.Kind == record.Float {
		c = adjust(c)
	}
	c.addTo(tree)
	return nil
}

// checkDate refuses text that would not equal the date that it spells.
func (s *selector) checkDate(v record.Value) error {
	days, err := v.ToDate()
	if s.maker.buf = record.DateTime(days).AppendFormat(s.maker.buf[:0], time.DateOnly); err == nil && !bytes.Equal(s.maker.buf, v.Bytes()) {
		return record.Errorf(record.ErrLossy, "%s is matched with dates, which are spelled as %s; write date(x), or give it a type with --columns", v.Describe(), s.maker.buf)
	}
	return err
}

// sortKey returns the function that orders rows of cells as SQLite would.
func (p *plan) sortKey() shuffle.KeyFunc {
	var scratch record.Tree
	places := make([]int, len(p.order))
	for i, term := range p.order {
		places[i] = slices.Index(p.columns, term.Column)
	}
	return func(dst []byte, rec record.Record) ([]byte, error) {
		for i, term := range p.order {
			v, start := element(rec.Value, places[i]), len(dst)
			switch kind := v.Kind(); {
			case kind == record.String && p.table.columns[term.Column].asDigits:
				dst = appendDecimalKey(dst, &scratch, storedCell(v))
			case kind == record.Float:
				scratch.Reset(nil)
				dst = record.AppendKey(dst, scratch.Value(storedCell(v).unsignedZero().addTo(&scratch)))
			default:
				dst = record.AppendKey(dst, v)
			}
			if term.Desc {
				record.InvertKey(dst[start:])
			}
		}
		return dst, nil
	}
}

func element(list record.Value, i int) record.Value {
	v := list.First()
	for range i {
		v = v.Next()
	}
	return v
}
