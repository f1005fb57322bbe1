package format

import (
	"strings"

	"github.com/hfmt/hfmt/internal/dircolumns"
	"github.com/hfmt/hfmt/record"
)

// AddDirectoryColumns gives the records of a table the columns that its key=value
// directories hold. path is the file's, below the table's root.
func (f *Format) AddDirectoryColumns(file *File, opts *ReadOptions, columns dircolumns.Columns, path string) error {
	isTable := f.HasColumns || opts.Columns != "" || strings.EqualFold(opts.ValueAs, "json")
	if !isTable || len(columns) == 0 {
		return nil
	}
	extension, err := columns.Extend(path, file.Schema)
	if err != nil {
		return err
	}
	file.Schema = extension.Schema
	eachBatch(file, func(b *record.Batch, _ bool) error { return extension.Attach(b) })
	return nil
}
