package fit

import (
	"errors"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/record"
)

func TestRowsGoThroughBuilderAndCells(t *testing.T) {
	for text, isPair := range map[string]bool{"key int, value int": true, "value int, key int": true, "a int, b int": false} {
		columns, err := record.ParseColumns(text)
		if err != nil {
			t.Fatal(err)
		}
		var rows record.Rows
		builder := record.NewRowBuilder(columns)
		builder.Reset(&rows)
		builder.Begin()
		for i := range columns {
			builder.Cell(i)
			rows.AddInt(record.Int32, int64(i))
		}
		builder.End()
		schema := record.SchemaOf(columns)
		cells, err := CellsOf(schema).Of(rows.At(0))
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
	void := &record.Type{}
	cells := CellsOf(record.SchemaOf([]record.Field{{Name: "a", Type: void}, {Name: "b", Type: void}, {Name: "c", Type: void}}))
	if got, err := cells.Of(b.Rows.At(0)); err != nil || got[0].Int() != 1 || got[1].Present() || got[2].Int() != 3 {
		t.Errorf("out of order: error %v", err)
	}
	if got, err := cells.Of(b.Rows.At(1)); err != nil || slices.ContainsFunc(got, record.Value.Present) {
		t.Errorf("null: error %v", err)
	}
	for i := 2; i < b.Len(); i++ {
		if _, err := cells.Of(b.Rows.At(i)); !errors.Is(err, record.ErrLossy) {
			t.Errorf("record %d: got %v", i, err)
		}
	}
}
