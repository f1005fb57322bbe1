package record

// Columns returns s as a table: a pair is the columns key and value, a single
// Struct is its fields, and any other single value is the column value.
func (s *Schema) Columns() []Field {
	switch {
	case s.Key != nil:
		return []Field{{"key", s.Key}, {"value", s.Value}}
	case s.Value.Kind == Struct:
		return s.Value.Fields
	default:
		return []Field{{"value", s.Value}}
	}
}

// SchemaOf returns the schema of a table's records: pairs if its columns are
// exactly key and value, and otherwise Structs tagged Row.
func SchemaOf(columns []Field) *Schema {
	if key := keyColumn(columns); key >= 0 {
		return &Schema{Key: columns[key].Type, Value: columns[1-key].Type}
	}
	return &Schema{Value: StructOf(Row, columns)}
}

// keyColumn returns the place of the key among the columns of a pair, or -1.
func keyColumn(columns []Field) int {
	for i := 0; i < 2 && len(columns) == 2; i++ {
		if columns[i].Name == "key" && columns[1-i].Name == "value" {
			return i
		}
	}
	return -1
}

// RowBuilder adds a table's rows to [Rows], as the records that [SchemaOf] describes:
//
//	builder.Reset(&b.Rows) // once for each batch
//	builder.Begin()        // for each row
//	builder.Cell(i)        // for each column in order, before adding its one value
//	builder.End()
//
// One goroutine uses it at a time. A row that is not ended adds no record.
type RowBuilder struct {
	columns []Field
	key     int
	rows    *Rows
	names   Ref // of the first column
	row     Ref
	cells   [2]Ref // of a pair
}

// NewRowBuilder returns a builder of rows with the given columns.
func NewRowBuilder(columns []Field) *RowBuilder {
	return &RowBuilder{columns: columns, key: keyColumn(columns)}
}

// Reset directs the builder to rows, and adds the columns' names to their tree.
func (r *RowBuilder) Reset(rows *Rows) {
	r.rows, r.names = rows, rows.AddNames(r.columns)
}

// AddNames adds the fields' names as Strings, for [Tree.Repeat]. Field i's is at the result plus i.
func (t *Tree) AddNames(fields []Field) Ref {
	first := t.Next()
	for _, f := range fields {
		t.AddString(Plain, f.Name)
	}
	return first
}

// Begin starts a row.
func (r *RowBuilder) Begin() {
	if r.key < 0 {
		r.row = r.rows.Begin(Struct, Row)
	}
}

// Cell says that the next value added to the tree belongs to column i.
func (r *RowBuilder) Cell(i int) {
	if r.key < 0 {
		r.rows.add(r.rows.nodes[int(r.names)+i])
	} else {
		r.cells[i&1] = r.rows.Next()
	}
}

// End adds the row as a record.
func (r *RowBuilder) End() {
	if r.key < 0 {
		r.rows.AddRecord(NoKey, r.rows.End(r.row, len(r.columns)))
	} else {
		r.rows.AddRecord(r.cells[r.key], r.cells[1-r.key])
	}
}
