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

// Cells takes records apart into a table's columns, or values into a Struct's
// fields. One goroutine uses it at a time.
type Cells struct {
	fields []Field
	spread bool // the cells are a value's fields
	index  map[string]int
	cells  []Value
}

// Cells returns a way to take records apart into [Schema.Columns].
func (s *Schema) Cells() *Cells {
	columns := s.Columns()
	return &Cells{fields: columns, spread: s.Key == nil && s.Value.Kind == Struct, cells: make([]Value, len(columns))}
}

// Cells returns a way to take values apart into the fields of t, which is a Struct.
func (t *Type) Cells() *Cells { return (&Schema{Value: t}).Cells() }

// Of returns rec's cell for each column, valid until the next call. A missing
// field is an absent Value; a field or a key with no column is [ErrLossy].
func (c *Cells) Of(rec Record) ([]Value, error) {
	switch {
	case !c.spread && len(c.cells) == 2:
		c.cells[0], c.cells[1] = rec.Key, rec.Value
	case rec.IsPair():
		return nil, errStrayPair()
	case c.spread:
		return c.OfValue(rec.Value)
	default:
		c.cells[0] = rec.Value
	}
	return c.cells, nil
}

// OfValue is [Cells.Of] for a Struct, a Map with String keys, a tuple or a Null.
func (c *Cells) OfValue(v Value) ([]Value, error) {
	switch kind := v.Kind(); {
	case kind == Map || kind == Struct:
		return c.cells, c.placeEntries(v)
	case kind == Null:
		clear(c.cells)
	case kind == List && v.Tag() == Tuple && v.Len() <= len(c.cells):
		clear(c.cells)
		for i, item := 0, v.First(); i < v.Len(); i, item = i+1, item.Next() {
			c.cells[i] = item
		}
	default:
		return nil, errMismatch(v, StructOf(Row, c.fields))
	}
	return c.cells, nil
}

func (c *Cells) placeEntries(v Value) error {
	clear(c.cells)
	at := 0
	for key, value := range v.Entries() {
		if key.Kind() != String {
			return Errorf(ErrLossy, "a key of type %s cannot name a field; %s", typeOfValue(key), mixedWayOut)
		}
		name := key.Bytes()
		if at >= len(c.fields) || c.fields[at].Name != string(name) {
			if at = c.find(name); at < 0 {
				return Errorf(ErrLossy, "the schema has no field %.100q; %s", name, mixedWayOut)
			}
		}
		if c.cells[at].Present() {
			return Errorf(ErrLossy, "the field %.100q occurs twice; %s", name, mixedWayOut)
		}
		c.cells[at] = value
		at++
	}
	return nil
}

func (c *Cells) find(name []byte) int {
	if c.index == nil {
		c.index = make(map[string]int, len(c.fields))
		for i, f := range c.fields {
			c.index[f.Name] = i + 1
		}
	}
	return c.index[string(name)] - 1
}
