package fuzz

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/record"
)

// fuzzTable checks that a file that can be read and copied has the same records afterwards.
func fuzzTable(f *testing.F, name string) {
	opts := format.ReadOptions{Limits: record.Limits{RecordSize: 1 << 20, BlockSize: 1 << 20, Expansion: 50}}
	paths, _ := filepath.Glob("../testdata/tables/*." + name)
	copies := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		if f.Add(data); retell(f, data, name, name, opts) != nil {
			copies++
		}
	}
	if copies <= len(paths)/2 { // a refusal passes below
		f.Fatalf("only %d of %d fixtures can be copied", copies, len(paths))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		want := retell(t, data, name, "jsonl", opts)
		if want == nil {
			return
		}
		if copied := retell(t, data, name, name, opts); copied != nil {
			if got := retell(t, copied, name, "jsonl", format.ReadOptions{}); !bytes.Equal(got, want) {
				t.Errorf("the copy has\n%.2000s\nwant\n%.2000s", got, want)
			}
		}
	})
}

func FuzzParquet(f *testing.F) { fuzzTable(f, "parquet") }

func FuzzAvro(f *testing.F) { fuzzTable(f, "avro") }

func FuzzColumnList(f *testing.F) {
	f.Add("name:string,first name: int")
	f.Add("`a``b` MAP<string, array<struct<x:decimal(5,2), y char(3)>>> NOT NULL COMMENT 'it\\'s'")
	f.Fuzz(func(t *testing.T, text string) {
		columns, err := record.ParseColumns(text)
		if err != nil {
			return
		}
		want := record.StructOf(record.Row, columns)
		if again, err := record.ParseColumns("all:" + want.String()); err != nil || !reflect.DeepEqual(again[0].Type, want) {
			t.Errorf("%q is spelled %s, which reads back as %v, %v", text, want, again, err)
		}
	})
}
