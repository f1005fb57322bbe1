package delimited

import (
	"fmt"

	"github.com/hfmt/hfmt/record"
)

// rows turns records into a table's rows. A value that is text is split as Hive
// splits it; the fields of any other value are given the columns' types. One
// goroutine uses it at a time.
type rows struct {
	hiveRow
	columns []record.Field
	types   []*record.Type // nil for a column that is not used
	first   int            // the first column that comes from the value
	inValue *record.Type   // the Struct of those columns
	builder *record.RowBuilder
	plain   bool
}

// newRows adds rows to out. If keyed, the first column is the record's key.
func newRows(opts *Options, keyed bool, out *record.Rows) *rows {
	r := &rows{hiveRow: newHiveRow(opts), columns: opts.Columns, types: opts.typesToDecode(), builder: record.NewRowBuilder(opts.Columns)}
	if keyed {
		r.first = 1
	}
	r.inValue = record.StructOf(record.Row, r.columns[r.first:])
	r.plain = len(r.separators[0]) == 1 && r.escape == 0
	r.tree = &out.Tree
	r.builder.Reset(out)
	return r
}

// addLine adds the row in a line of the tree's lent bytes. The rows must not be keyed.
func (r *rows) addLine(data []byte, line record.Span) error {
	mark := r.tree.Next()
	if r.builder.Begin(); r.plain && r.splitPlain(data, line) {
		return nil
	}
	r.tree.Rewind(mark)
	r.builder.Begin()
	return r.split(data[line.Start:line.End])
}

// splitPlain is split's shortcut, for one-byte separators and no escapes. It gives up on a row that does not fit.
func (r *rows) splitPlain(data []byte, line record.Span) bool {
	tree, start, separator := r.tree, line.Start, r.separators[0][0]
	data = data[:line.End]
	for i, t := range r.types {
		if start > line.End {
			return false
		}
		end := start + uint32(fieldSize(data[start:], separator))
		r.builder.Cell(i)
		switch text := data[start:end]; {
		case t == nil || string(text) == r.null:
			tree.AddNull()
		case t.Kind == record.String:
			tree.AddLent(record.String, record.Plain, record.Span{Start: start, End: end})
		case !r.parseSimpleNumber(text, t) && r.value(text, t, 1) != nil:
			return false
		}
		start = end + 1
	}
	if start <= line.End {
		return false
	}
	r.builder.End()
	return true
}

// add adds the row in a record, whose key and value belong to other trees.
func (r *rows) add(key, value record.Value) error {
	r.builder.Begin()
	if r.first > 0 {
		if err := r.castCell(0, key); err != nil {
			return err
		}
	}
	kind, alone := value.Kind(), len(r.inValue.Fields) == 1
	switch {
	case (kind == record.String || kind == record.Bytes) && (!alone || value.Tag() != record.JSON):
		return r.split(value.Bytes())
	case alone && (kind < record.Map || r.columns[r.first].Name == "value" && key.Present() && !value.Field("value").Present()):
		return r.castCells([]record.Value{value})
	case kind == record.Null || kind >= record.List:
		cells, err := r.fieldsOf(value, r.inValue)
		if err != nil {
			return err
		}
		return r.castCells(cells)
	default:
		return record.Errorf(record.ErrLossy, "%s cannot be split into columns", value.Describe())
	}
}

func (r *rows) castCells(cells []record.Value) error {
	for i, cell := range cells {
		if err := r.castCell(r.first+i, cell); err != nil {
			return err
		}
	}
	r.builder.End()
	return nil
}

func (r *rows) castCell(i int, v record.Value) error {
	if r.builder.Cell(i); r.types[i] == nil {
		r.tree.AddNull()
	} else if err := r.cast(v, r.types[i]); err != nil {
		return fmt.Errorf("column %.100q: %w; give the column another type, such as string", r.columns[i].Name, err)
	}
	return nil
}

func (r *rows) split(row []byte) error {
	rest, more := row, true
	for i := r.first; i < len(r.types); i++ {
		t := r.types[i]
		if !more {
			// Without one separator in it, the row is not short but in another form.
			if t = nil; !r.lossy || i == r.first+1 && r.separators[0] == hiveSeparators[:1] {
				return r.errRowWidth(row, len(r.inValue.Fields))
			}
		}
		var text []byte
		text, rest, more = r.cut(rest, 0)
		if r.builder.Cell(i); t == nil {
			r.tree.AddNull()
		} else if err := r.value(text, t, 1); err != nil {
			if r.count(row, 0) != len(r.inValue.Fields) {
				return r.errRowWidth(row, len(r.inValue.Fields))
			}
			return errCell(r.columns[i], text, err)
		}
	}
	if more && !r.lossy {
		return r.errRowWidth(row, len(r.inValue.Fields))
	}
	r.builder.End()
	return nil
}
