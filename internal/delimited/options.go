// Package delimited turns delimited text into typed rows: CSV both ways, and Hive's rows.
package delimited

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// Options say how text becomes rows. An empty string means the format's default.
type Options struct {
	Columns []record.Field
	Only    []string // if not nil, the other columns are left null

	Separator       string // between fields
	ItemSeparator   string // Hive: between the items of a column
	MapKeySeparator string // Hive: between a key and its value
	Escape          byte
	EscapeInDoubt   bool      // CSV: none was named, and the file's name says that it may have Spark's
	EmptyRows       EmptyRows // CSV
	Null            string

	Lossy  bool // pad short rows with nulls and cut long ones, as Spark and Hive do
	Limits record.Limits
}

// EmptyRows says what a row of nothing but separators is.
type EmptyRows uint8

// The ways to take an empty row.
const (
	KeepEmptyRows  EmptyRows = iota // as rows of nulls
	SkipEmptyRows                   // as no rows
	DoubtEmptyRows                  // as rows of nulls, unless the first row ends in CRLF or CR: then the user must decide
)

// usualSeparators are tried on a row that does not have the expected one.
var usualSeparators = []string{"\t", ",", ";", "|"}

// place returns the index of the named column, or -1.
func (o *Options) place(name string) int {
	return slices.IndexFunc(o.Columns, func(column record.Field) bool { return column.Name == name })
}

// typesToDecode returns each column's type, or nil for a column that is not used.
func (o *Options) typesToDecode() []*record.Type {
	types := make([]*record.Type, len(o.Columns))
	for i, column := range o.Columns {
		used := func(name string) bool { return strings.EqualFold(name, column.Name) }
		if o.Only == nil || slices.ContainsFunc(o.Only, used) {
			types[i] = column.Type
		}
	}
	return types
}

// errCell names the column whose text does not fit, and the likely way out.
func errCell(column record.Field, text []byte, err error) error {
	wayOut := "give the column another type, such as string"
	switch word := strings.ToLower(string(bytes.TrimSpace(text[:min(len(text), 200)]))); word {
	case strings.ToLower(column.Name):
		wayOut = "if this row is a header, use --header"
	case "null", "na", "n/a", "#n/a", "none", "nan", "-", `\n`:
		wayOut = fmt.Sprintf("if that means null, use --null '%s'", text)
	}
	return fmt.Errorf("column %.100q: %w; %s", column.Name, err, wayOut)
}

// flagFor spells the option that names a separator.
func flagFor(separator string) string {
	quoted := fmt.Sprintf("%q", separator)
	return "--separator '" + quoted[1:len(quoted)-1] + "'"
}
