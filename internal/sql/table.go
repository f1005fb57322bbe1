package sql

import (
	"strings"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/sql/syntax"
	"github.com/hfmt/hfmt/record"
)

// floatDigits is how many digits of any decimal a float keeps.
const floatDigits = 15

// table is an input, and what the query has learned of it.
type table struct {
	Table
	rank int // how many other tables are smaller

	source   *engine.Source
	schema   *record.Schema
	declared bool // every value has its column's type
	columns  []*origin
	// rescanned says that the query may go through the table more than once.
	rescanned bool
}

// describe finds the columns. Where the input does not declare them, it reads all of it.
func (t *table) describe(c *connection) (err error) {
	if t.source, err = t.Open(nil); err != nil {
		return err
	}
	t.schema, t.declared = t.source.Schema, t.source.Uniform && fit.Covers(t.source.Schema, fit.AllTypes)
	if !t.declared {
		t.source.Retain()
		if t.schema, err = output.Survey(c.ctx, t.source, fit.AllTypes, c.Jobs, nil); err != nil {
			return err
		}
		t.schema = fit.Closed(t.schema)
	}
	fields := t.schema.Columns()
	if len(fields) == 0 {
		return record.Errorf(record.ErrUnsupported, "the table %s has no columns", t.Name)
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	for i, name := range distinctNames(names) {
		typ := fields[i].Type
		t.columns = append(t.columns, &origin{name: name, typ: typ, isColumn: true, asDigits: typ.Kind == record.Decimal && typ.Precision > floatDigits})
	}
	return nil
}

func (t *table) columnNames() []string {
	names := make([]string, len(t.columns))
	for i, column := range t.columns {
		names[i] = column.name
	}
	return names
}

// declare tells SQLite the columns.
func (t *table) declare(c *connection) error {
	if t.columns == nil {
		if err := t.describe(c); err != nil {
			return err
		}
	}
	definitions := make([]string, len(t.columns))
	for i, column := range t.columns {
		definitions[i] = syntax.Quote(column.name) + " " + column.declaration()
	}
	return c.explain(c.db.DeclareVTab("CREATE TABLE x(" + strings.Join(definitions, ",") + ")"))
}

// open replaces the source by one that decodes only what the query uses.
func (t *table) open(tr *trace) (err error) {
	if t.columns == nil {
		return nil
	}
	only, fields := []string{}, t.schema.Columns()
	for i, field := range fields {
		if tr.reads(t, i) {
			only = append(only, field.Name)
		}
	}
	if len(only) < len(fields) {
		if t.source, err = t.Open(only); err != nil {
			return err
		}
	}
	if t.rescanned = tr.rescans(t); t.rescanned {
		t.source.Retain()
	}
	return nil
}
