package dataset_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/record"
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

func TestPairsThatPassThroughKeepTheirGoTypes(t *testing.T) {
	narrow, out := filepath.Join(t.TempDir(), "in.avro"), filepath.Join(t.TempDir(), "out.seq")
	check(t, dataset.Parallelize([]dataset.Pair[int32, *string]{{Key: 1, Value: new("a")}, {Key: 2}}, 1).Save(t.Context(), "", narrow, nil))
	err := dataset.Read[dataset.Pair[int32, string]]("", narrow, nil).Save(t.Context(), "jsonl", out, nil)
	equal(t, errors.Is(err, record.ErrLossy), true)

	check(t, dataset.Parallelize([]dataset.Pair[int32, string]{{Key: 1, Value: "a"}}, 1).Save(t.Context(), "", narrow, &dataset.SaveOptions{Overwrite: true}))
	for class, save := range map[string]func(context.Context, string, string, *dataset.SaveOptions) error{
		"IntWritable":  dataset.Read[dataset.Pair[int32, string]]("", narrow, nil).Save,
		"LongWritable": dataset.Read[dataset.Pair[int64, string]]("", narrow, nil).Save,
	} {
		check(t, save(t.Context(), "", out, &dataset.SaveOptions{Overwrite: true}))
		equal(t, strings.Contains(readFile(t, out), class), true)
		equal(t, collect(t, dataset.SequenceFile[int, string](out, nil)), []dataset.Pair[int, string]{{Key: 1, Value: "a"}})
	}
}
