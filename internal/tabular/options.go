package tabular

import (
	"slices"

	"github.com/hfmt/hfmt/record"
)

// ReaderOptions tunes the reading of a file. The zero value reads all of it.
type ReaderOptions struct {
	Only   []string // if not nil, the other columns are read as null
	Lossy  bool     // see [Calendar]
	Limits record.Limits
}

// Wanted reports for each column whether it is to be read. One whose type shows only in its values always is.
func (o ReaderOptions) Wanted(columns []record.Field) []bool {
	wanted := make([]bool, len(columns))
	for i, column := range columns {
		wanted[i] = o.Only == nil || column.Type.Open || slices.Contains(o.Only, column.Name)
	}
	return wanted
}
