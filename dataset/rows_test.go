package dataset_test

import (
	"path/filepath"
	"testing"

	"github.com/hfmt/hfmt/dataset"
)

// Rows that are saved as they were read skip the Go values. A Map between makes them take the long way.
func TestRowsThatPassThroughAreWhatGoValuesGive(t *testing.T) {
	type row struct {
		Name string `hfmt:"name"`
		Age  int32  `hfmt:"age,optional"`
	}
	for _, test := range []struct{ columns, text, want string }{
		{"name:string,age:int", "ann,7\nbo,8\n", "name,age\nann,7\nbo,8\n"},
		{"name:string,age:int", "ann,7\nbo,\n", "name,age\nann,7\nbo,0\n"},
		{"name:string,age:string", "ann,007\n", "name,age\nann,7\n"},
		{"age:int,name:string", "7,ann\n", "name,age\nann,7\n"},
		{"name:string,age:int,zip:int", "ann,7,1\n", "name,age\nann,7\n"},
		{"name:string,age:bigint", "ann,3000000000\n", ""},
		{"name:string,age:int", "ann,7\n,8\n", ""},
		{"name:string,age:int", "ann,7\nbo,x\n", ""},
	} {
		rows := dataset.Read[row]("csv", writeFile(t, "in.csv", test.text), &dataset.ReadOptions{Columns: test.columns})
		out := filepath.Join(t.TempDir(), "out.csv")
		longWay := dataset.Map(rows, same).Save(t.Context(), "", filepath.Join(t.TempDir(), "out.csv"), nil)
		err := rows.Save(t.Context(), "", out, nil)
		equal(t, sprint(err), sprint(longWay))
		if equal(t, err != nil, test.want == ""); err == nil {
			equal(t, readFile(t, out), test.want)
		}
	}
}
