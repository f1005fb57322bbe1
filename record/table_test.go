package record

import (
	"errors"
	"slices"
	"testing"
)

func TestRowsGoThroughBuilderAndCells(t *testing.T) {
	for text, isPair := range map[string]bool{"key int, value int": true, "value int, key int": true, "a int, b int": false} {
		columns, err := ParseColumns(text)
		if err != nil {
			t.Fatal(err)
		}
		var rows Rows
		builder := NewRowBuilder(columns)
		builder.Reset(&rows)
		builder.Begin()
		for i := range columns {
			builder.Cell(i)
			rows.AddInt(Int32, int64(i))
		}
		builder.End()
		schema := SchemaOf(columns)
		cells, err := schema.Cells().Of(rows.At(0))
		if err != nil || rows.At(0).IsPair() != isPair {
			t.Fatalf("%s: error %v, pair %v", text, err, rows.At(0).IsPair())
		}
		for i, column := range schema.Columns() {
			if columns[cells[i].Int()].Name != column.Name {
				t.Errorf("%s: column %s has cell %d", text, column.Name, cells[i].Int())
			}
		}
	}
}

func TestCellsMatchFieldsByName(t *testing.T) {
	b := batchOfLiterals(objectOf{"c", 3, "a", 1}, nil, objectOf{"z", 1}, pairOf{1, 2}, 5)
	cells := SchemaOf([]Field{{"a", &Type{}}, {"b", &Type{}}, {"c", &Type{}}}).Cells()
	if got, err := cells.Of(b.Rows.At(0)); err != nil || got[0].Int() != 1 || got[1].Present() || got[2].Int() != 3 {
		t.Errorf("out of order: error %v", err)
	}
	if got, err := cells.Of(b.Rows.At(1)); err != nil || slices.ContainsFunc(got, Value.Present) {
		t.Errorf("null: error %v", err)
	}
	for i := 2; i < b.Len(); i++ {
		if _, err := cells.Of(b.Rows.At(i)); !errors.Is(err, ErrLossy) {
			t.Errorf("record %d: got %v", i, err)
		}
	}
}
