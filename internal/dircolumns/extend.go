package dircolumns

import (
	"slices"
	"strings"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/delimited"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/record"
)

// Extension adds the columns to the records of one file. Many goroutines may use it.
type Extension struct {
	// Schema is the file's with the columns, unless only its records can tell.
	Schema *record.Schema

	stored  *record.Schema // nil if the file declares no columns
	columns []record.Field // all of them, in the order in which they are built
	added   []record.Field
	tree    record.Tree
	values  []record.Value
}

// Extend returns what the columns add to the file at path, which declares the given
// schema or nil. Where the file has a column of the same name, that one stands.
func (c Columns) Extend(path string, schema *record.Schema) (*Extension, error) {
	e, settings := &Extension{Schema: schema}, settingsOf(path)
	if schema != nil && (schema.Key != nil || !schema.Value.Open || len(schema.Value.Fields) > 0) {
		e.stored, e.columns = schema, schema.Columns()
	}
	for _, column := range c {
		if slices.ContainsFunc(e.columns, func(f record.Field) bool { return strings.EqualFold(f.Name, column.Name) }) {
			continue
		}
		text := nullValue
		for _, s := range settings {
			if s.name == column.Name {
				text = s.value
			}
		}
		ref := e.tree.Next()
		if text == nullValue {
			e.tree.AddNull()
		} else if err := delimited.AddParsed(&e.tree, []byte(text), column.Type); err != nil {
			return nil, record.InField(column.Name, err)
		}
		e.added, e.values = append(e.added, column), append(e.values, e.tree.Value(ref))
	}
	if e.stored != nil {
		e.columns = slices.Concat(e.columns, e.added)
		e.Schema = record.SchemaOf(e.columns)
	}
	return e, nil
}

// Attach makes b's records have the columns, once they are decoded.
func (e *Extension) Attach(b *record.Batch) error { return batches.AfterDecode(b, e.extend) }

// extend replaces each of b's records.
func (e *Extension) extend(b *record.Batch) error {
	rows := &b.Rows
	values := make([]record.Ref, len(e.values))
	for i, v := range e.values {
		values[i] = rows.Add(v)
	}
	add := e.objectAdder(rows, values)
	if e.stored != nil {
		add = e.rowAdder(rows, values)
	}
	var last record.Record
	for i, rec := range rows.Drain() {
		if i > 0 && rec == last { // as when none of a file's own columns are read
			rows.RepeatLast()
		} else if err := add(rec); err != nil {
			return b.Fail(i, err)
		}
		last = rec
	}
	return nil
}

func (e *Extension) rowAdder(rows *record.Rows, values []record.Ref) func(record.Record) error {
	builder, splitter := record.NewRowBuilder(e.columns), fit.CellsOf(e.stored)
	builder.Reset(rows)
	return func(rec record.Record) error {
		cells, err := splitter.Of(rec)
		if err != nil {
			return err
		}
		builder.Begin()
		for i, cell := range cells {
			builder.Cell(i)
			rows.Add(cell)
		}
		for i, value := range values {
			builder.Cell(len(cells) + i)
			rows.Repeat(value)
		}
		builder.End()
		return nil
	}
}

// objectAdder is for records whose fields may differ. One that has no fields at all stays as it is.
func (e *Extension) objectAdder(rows *record.Rows, values []record.Ref) func(record.Record) error {
	names := rows.AddNames(e.added)
	pairNames := rows.AddNames([]record.Field{{Name: "key"}, {Name: "value"}})
	return func(rec record.Record) error {
		own := rec.Value
		if rec.IsPair() {
			ref := rows.Begin(record.Map, record.JSON)
			for i, part := range [...]record.Value{rec.Key, rec.Value} {
				rows.Repeat(pairNames + record.Ref(i))
				rows.Add(part)
			}
			own = rows.Value(rows.End(ref, 2))
		} else if own.Kind() < record.Map {
			rows.Copy(rec)
			return nil
		}
		ref, count := rows.Begin(own.Kind(), own.Tag()), own.Len()
		for key, value := range own.Entries() {
			rows.Add(key)
			rows.Add(value)
		}
		for i, value := range values {
			if !own.Field(e.added[i].Name).Present() {
				rows.Repeat(names + record.Ref(i))
				rows.Repeat(value)
				count++
			}
		}
		rows.AddRecord(record.NoKey, rows.End(ref, count))
		return nil
	}
}
