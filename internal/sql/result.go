package sql

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/internal/delimited"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// resultColumns returns the names and types of the result.
func (q *query) resultColumns() []record.Field {
	columns := make([]record.Field, len(q.names))
	for i, name := range q.names {
		columns[i] = record.Field{Name: name, Type: q.resultOrigins(i).commonType()}
	}
	return columns
}

func (q *query) resultOrigins(column int) origins {
	if column >= len(q.trace.results) { // no path to a result was found
		return anything
	}
	return q.trace.results[column]
}

// result returns the source that runs the statement.
func (q *query) result() *engine.Source {
	columns := q.resultColumns()
	schema := record.SchemaOf(columns)
	src := sourceOf(func(ctx context.Context) (_ record.Reader, err error) {
		defer catchOutOfMemory(&err)
		c, err := connect(ctx, q)
		if err != nil {
			return nil, err
		}
		r := &resultReader{connection: c, columns: columns, schema: schema, builder: record.NewRowBuilder(columns), most: 1}
		if s := q.trace.findSummary(); s != nil && !q.plain {
			err = c.replaceAggregates(s)
		}
		if err == nil {
			r.stmt, err = c.prepare(q.text.translated)
		}
		if err != nil {
			c.close()
			return nil, err
		}
		r.err = bindParameters(r.stmt, q.bound)
		return r, nil
	})
	src.Schema, src.Uniform = schema, true
	src.OnRetain = func() {
		for _, t := range q.tables {
			if t.source != nil {
				t.source.Retain()
			}
		}
	}
	return src
}

// resultReader steps a statement.
type resultReader struct {
	*connection
	stmt    *sqlite3.Stmt
	columns []record.Field
	schema  *record.Schema
	builder *record.RowBuilder
	scratch record.Tree
	caster  delimited.Caster
	most    int // rows in the next batch: few at first, for whoever wants only a few
	err     error
}

func (r *resultReader) ReadBatch(b *record.Batch) (err error) {
	defer catchOutOfMemory(&err)
	b.Reset()
	b.Schema = r.schema
	r.builder.Reset(&b.Rows)
	for names := b.Rows.Size(); r.err == nil && b.Rows.Len() < r.most && b.Rows.Size()-names < record.BatchSize; {
		if r.stmt.Step() {
			r.err = r.addRow(&b.Rows.Tree)
		} else {
			r.err = cmp.Or(r.explain(r.stmt.Err()), io.EOF)
		}
	}
	r.most = min(2*r.most, record.BatchSize)
	return endOfBatch(b, r.err)
}

func (r *resultReader) Close() error {
	defer r.close()
	defer catchOutOfMemory(new(error))
	_ = r.stmt.Close() // it repeats the last step's error, or its panic
	return nil
}

// endOfBatch is what ReadBatch returns if err ended the batch, or an earlier one.
func endOfBatch(b *record.Batch, err error) error {
	if b.Len() > 0 {
		return nil
	}
	if located, ok := errors.AsType[*record.Error](err); ok {
		return inputError{*located}
	}
	return err
}

// inputError is a fault in a table. Whoever reads the result gets only
// copies of its position, and so cannot add the result's rows to it.
type inputError struct{ located record.Error }

func (e inputError) Error() string { return e.located.Error() }
func (e inputError) Unwrap() error { return &e.located }

func (r *resultReader) addRow(tree *record.Tree) error {
	r.builder.Begin()
	for i, column := range r.columns {
		r.builder.Cell(i)
		if err := r.addValue(tree, cellOf(r.stmt.ColumnValue(i)), column.Type); err != nil {
			return record.InField(column.Name, err)
		}
	}
	r.builder.End()
	return nil
}

// addValue gives a cell the type of its column again.
func (r *resultReader) addValue(tree *record.Tree, c cell, t *record.Type) error {
	switch {
	case c.kind == record.Null:
		tree.AddNull()
	case t.Open && t.Kind == record.Decimal:
		c.addDecimal(tree)
	case t.Open:
		c.addTo(tree)
	case c.kind == t.Kind && c.kind == record.Int:
		tree.AddInt(t.Tag, c.word)
	case c.kind == t.Kind && c.kind == record.Float:
		tree.AddFloat(t.Tag, c.float())
	case c.kind == t.Kind:
		tree.AddBytes(c.kind, t.Tag, c.bytes)
	case t.Kind == record.Float && string(c.bytes) == notANumber:
		tree.AddFloat(t.Tag, math.NaN())
	default:
		return r.convert(tree, c, t)
	}
	return nil
}

func (r *resultReader) convert(tree *record.Tree, c cell, t *record.Type) error {
	r.scratch.Reset(nil)
	switch {
	case t.Kind >= record.List:
		parsed, err := textformat.ParseJSON(&r.scratch, c.bytes, record.Limits{Depth: math.MaxInt32})
		if mark := tree.Next(); err == nil && r.caster.Add(tree, r.scratch.Value(parsed), t) != nil {
			tree.Rewind(mark) // the input mixes types, and stays as it was
			tree.Add(r.scratch.Value(parsed))
		}
		return err
	case t.Kind == record.Decimal || t.Kind == record.Float:
		return r.caster.Add(tree, c.addDecimal(&r.scratch), t)
	default:
		return r.caster.Add(tree, r.scratch.Value(c.addTo(&r.scratch)), t)
	}
}

// Unnamed turns a result of one column into single values, and one of two columns into pairs.
func Unnamed(result *engine.Source) *engine.Source {
	if result.Schema.Key != nil {
		return result
	}
	columns := result.Schema.Columns()
	schema := &record.Schema{Value: columns[len(columns)-1].Type}
	if len(columns) == 2 {
		schema.Key = columns[0].Type
	}
	var unname engine.Step = func(b *record.Batch) (*record.Batch, error) {
		for _, row := range b.Rows.Drain() {
			key, value := record.NoKey, row.Value.First().Next()
			if schema.Key != nil {
				key, value = b.Rows.Adopt(value), value.Next().Next()
			}
			b.Rows.AddRecord(key, b.Rows.Adopt(value))
		}
		b.Schema = schema
		return b, nil
	}
	return result.Then(schema, func() engine.Step { return unname })
}
