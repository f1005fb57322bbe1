package sql

import (
	"cmp"
	"slices"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// passiveOpcodes are all that a program has if it only hands on the rows of a scan.
var passiveOpcodes = []string{
	"Init", "Goto", "Halt", "Transaction", "VOpen", "VFilter", "VColumn", "VNext", "ResultRow", "Integer", "Int64", "Real", "String8", "Null",
}

// withoutSQLite returns the result of a query that only picks columns, and whose filters
// have all been pushed down, as a step that runs on every core. For any other it returns nil.
func (q *query) withoutSQLite() *engine.Source {
	tr := q.trace
	scans := tr.find("VFilter")
	isActive := func(in instruction) bool { return !slices.Contains(passiveOpcodes, in.op) }
	// The two jumps are to the start and back, so no third one passes over the scan.
	if len(scans) != 1 || len(tr.find("ResultRow")) != 1 || len(tr.find("Goto")) != 1 || slices.ContainsFunc(tr.program, isActive) {
		return nil
	}
	p := tr.planAt(scans[0])
	if p == nil || len(p.order) > 0 || !p.table.declared || q.plain {
		return nil
	}
	picked := make([]int, len(q.names))
	for i := range picked {
		from := q.resultOrigins(i)
		if len(from) != 1 || !slices.Contains(p.table.columns, from[0]) {
			return nil
		}
		picked[i] = slices.Index(p.table.columns, from[0])
	}
	columns := q.resultColumns()
	schema := record.SchemaOf(columns)
	return p.table.source.Then(schema, func() engine.Step {
		return (&picker{newSelector(p, tr), picked, schema, record.NewRowBuilder(columns)}).pick
	})
}

// picker makes the result's rows straight from a table's.
type picker struct {
	*selector
	picked  []int
	schema  *record.Schema
	builder *record.RowBuilder
}

func (p *picker) pick(b *record.Batch) (*record.Batch, error) {
	decodeErr := b.Decode()
	p.out.Derive(b)
	p.out.Schema = p.schema
	p.builder.Reset(&p.out.Rows)
	err := p.each(b, p.addRow)
	for _, i := range p.kept {
		p.out.Trace(int(i))
	}
	return &p.out, cmp.Or(err, decodeErr)
}

func (p *picker) addRow(row []record.Value) error {
	p.builder.Begin()
	for i, column := range p.picked {
		p.builder.Cell(i)
		p.out.Rows.Add(row[column])
	}
	p.builder.End()
	return nil
}
