package sql

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/storage"
)

func csvTable(t testing.TB, name, columns, text string) Table {
	return fileTable(t, name, format.ReadOptions{Format: "csv", Columns: columns}, text)
}

func jsonTable(t testing.TB, name, columns, text string) Table {
	return fileTable(t, name, format.ReadOptions{Format: "jsonl", Columns: columns}, text)
}

func fileTable(t testing.TB, name string, opts format.ReadOptions, text string) Table {
	path := filepath.Join(t.TempDir(), "table")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Table{Name: name, Size: int64(len(text)), Open: func(only []string) (*engine.Source, error) {
		opts.Only = only
		plan, err := input.Open(t.Context(), storage.New(storage.Options{}), []string{path}, input.Options{ReadOptions: opts})
		if err != nil {
			return nil, err
		}
		t.Cleanup(plan.Close)
		return plan.Source(t.Context())
	}}
}

// run returns a query's rows as CSV with no header, and the types of its columns.
func run(t testing.TB, query string, opts Options, tables ...Table) (rows, types string, err error) {
	src, err := Query(t.Context(), query, tables, opts)
	if err != nil {
		return "", "", err
	}
	var names []string
	for _, column := range src.Schema.Columns() {
		names = append(names, column.Type.String())
	}
	var text strings.Builder
	dst, err := output.ToStream(&text, output.Options{WriteOptions: format.WriteOptions{Format: "csv", NoHeader: true}})
	if err == nil {
		err = dst.Save(t.Context(), src)
	}
	return strings.TrimSuffix(text.String(), "\n"), strings.Join(names, " "), err
}
