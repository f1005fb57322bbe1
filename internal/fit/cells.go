package fit

import "github.com/hfmt/hfmt/record"

// Cells takes records apart into a table's columns, or values into a Struct's
// fields. One goroutine uses it at a time.
type Cells struct {
	fields []record.Field
	spread bool // the cells are a value's fields
	index  map[string]int
	cells  []record.Value
}

// CellsOf returns a way to take records apart into [record.Schema.Columns].
func CellsOf(s *record.Schema) *Cells {
	columns := s.Columns()
	return &Cells{fields: columns, spread: s.Key == nil && s.Value.Kind == record.Struct, cells: make([]record.Value, len(columns))}
}

// FieldsOf returns a way to take values apart into the fields of t, which is a Struct.
func FieldsOf(t *record.Type) *Cells { return CellsOf(&record.Schema{Value: t}) }

// Of returns rec's cell for each column, valid until the next call. A missing
// field is an absent Value; a field or a key with no column is [record.ErrLossy].
func (c *Cells) Of(rec record.Record) ([]record.Value, error) {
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
func (c *Cells) OfValue(v record.Value) ([]record.Value, error) {
	switch kind := v.Kind(); {
	case kind == record.Map || kind == record.Struct:
		return c.cells, c.placeEntries(v)
	case kind == record.Null:
		clear(c.cells)
	case kind == record.List && v.Tag() == record.Tuple && v.Len() <= len(c.cells):
		clear(c.cells)
		for i, item := 0, v.First(); i < v.Len(); i, item = i+1, item.Next() {
			c.cells[i] = item
		}
	default:
		return nil, errMismatch(v, record.StructOf(record.Row, c.fields))
	}
	return c.cells, nil
}

func (c *Cells) placeEntries(v record.Value) error {
	clear(c.cells)
	at := 0
	for key, value := range v.Entries() {
		if key.Kind() != record.String {
			return record.Errorf(record.ErrLossy, "a key of type %s cannot name a field; %s", typeOfValue(key), mixedWayOut)
		}
		name := key.Bytes()
		if at >= len(c.fields) || c.fields[at].Name != string(name) {
			if at = c.find(name); at < 0 {
				return record.Errorf(record.ErrLossy, "the schema has no field %.100q; %s", name, mixedWayOut)
			}
		}
		if c.cells[at].Present() {
			return record.Errorf(record.ErrLossy, "the field %.100q occurs twice; %s", name, mixedWayOut)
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
