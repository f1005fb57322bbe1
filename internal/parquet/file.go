package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sort"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// Magic starts and ends a file.
const Magic = "PAR1"

const tailSize = lengthSize + len(Magic)

// errNoFooter is damage that leaves nothing to read.
var errNoFooter = errors.Join(record.ErrCorrupt, record.ErrUnsupported)

// File is a file whose footer has been read. Many goroutines may use it.
type File struct {
	Schema    *record.Schema
	Rows      int64
	RowGroups int
	Codec     string // of the first column; empty if there are no rows
	CreatedBy string
	Metadata  map[string]string

	*layout
	stored  io.ReaderAt
	dataEnd int64
	limits  record.Limits
	groups  []format.RowGroup
	starts  []int64 // of the groups, in order
	wanted  []bool  // for each column
	read    []int   // the leaves of the wanted columns
}

// Open reads the footer.
func Open(stored io.ReaderAt, size int64, opts tabular.ReaderOptions) (*File, error) {
	f := &File{stored: stored, limits: opts.Limits, Metadata: map[string]string{}}
	footer, err := f.readFooter(size)
	if err != nil {
		return nil, err
	}
	for _, entry := range footer.KeyValueMetadata {
		f.Metadata[entry.Key] = entry.Value
	}
	if f.layout, err = parseLayout(footer.Schema, f.Metadata, opts.Lossy); err == nil {
		err = f.placeGroups(footer)
	}
	if err != nil {
		return nil, record.Locate("", f.dataEnd, err)
	}
	f.Schema, f.RowGroups, f.CreatedBy = record.SchemaOf(f.root.typ.Fields), len(f.groups), footer.CreatedBy
	f.wanted = opts.Wanted(f.root.typ.Fields)
	for i, column := range f.root.children {
		for l := column.first; l < column.end && f.wanted[i]; l++ {
			f.read = append(f.read, l)
		}
	}
	return f, nil
}

func readAt(stored io.ReaderAt, p []byte, offset int64) error {
	if n, err := stored.ReadAt(p, offset); n < len(p) {
		return record.Locate("", offset+int64(n), err)
	}
	return nil
}

var errEncrypted = record.Errorf(record.ErrUnsupported, "the file is encrypted; decrypt it with Spark")

func (f *File) readFooter(size int64) (*format.FileMetaData, error) {
	const usualFooter = 16 << 10
	tail := make([]byte, min(size, usualFooter))
	if err := readAt(f.stored, tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	switch {
	case bytes.HasSuffix(tail, []byte("PARE")):
		return nil, errEncrypted
	case len(tail) < len(Magic)+tailSize || !bytes.HasSuffix(tail, []byte(Magic)):
		return nil, record.Locate("", size, record.Errorf(errors.Join(record.ErrTruncated, record.ErrUnsupported),
			"there is no Parquet footer: the file is truncated, is still being written, or is not Parquet"))
	}
	length := int64(binary.LittleEndian.Uint32(tail[len(tail)-tailSize:]))
	switch f.dataEnd = size - int64(tailSize) - length; {
	case f.dataEnd < int64(len(Magic)):
		return nil, record.Locate("", size-int64(tailSize), record.Errorf(errNoFooter, "the footer is longer than the file"))
	case length > int64(f.limits.MaxBlockSize()):
		return nil, record.Locate("", f.dataEnd, f.limits.BlockTooLarge())
	case size-f.dataEnd > int64(len(tail)):
		tail = make([]byte, size-f.dataEnd)
		if err := readAt(f.stored, tail, f.dataEnd); err != nil {
			return nil, err
		}
	}
	var footer format.FileMetaData
	if _, err := unmarshal(tail[len(tail)-tailSize-int(length):len(tail)-tailSize], &footer); err != nil {
		return nil, record.Locate("", f.dataEnd, record.Errorf(errNoFooter, "the footer is corrupt: %s", err.Error()))
	}
	return &footer, nil
}

func chunkStart(chunk *format.ColumnMetaData) int64 {
	if at := chunk.DictionaryPageOffset; at > 0 && at < chunk.DataPageOffset {
		return at
	}
	return chunk.DataPageOffset
}

// placeGroups checks the row groups, and gives each the offset that decides which range owns it.
func (f *File) placeGroups(footer *format.FileMetaData) error {
	start := int64(0)
	for _, group := range footer.RowGroups {
		if group.NumRows == 0 && !slices.ContainsFunc(group.Columns, func(c format.ColumnChunk) bool { return c.MetaData.NumValues != 0 }) {
			continue
		}
		if err := f.checkGroup(&group); err != nil {
			return err
		}
		if len(group.Columns) > 0 {
			first := &group.Columns[0].MetaData
			start = max(start, chunkStart(first))
			if all := Compressions(); f.Codec == "" && uint(first.Codec) < uint(len(all)) {
				f.Codec = all[first.Codec].Name
			}
		}
		f.groups, f.starts, f.Rows = append(f.groups, group), append(f.starts, start), f.Rows+group.NumRows
	}
	if footer.NumRows != 0 && footer.NumRows != f.Rows { // some writers leave the total out
		return tabular.Corrupt("the footer counts %d rows, but its row groups have %d", footer.NumRows, f.Rows)
	}
	return nil
}

func (f *File) checkGroup(group *format.RowGroup) error {
	// A page counts its values in 31 bits and takes more than 16 bytes.
	const mostRowsPerByte, mostRowsOfNothing = 1 << 27, 1 << 24
	if len(group.Columns) != len(f.leaves) || group.NumRows <= 0 || len(f.leaves) == 0 && group.NumRows > mostRowsOfNothing {
		return tabular.Corrupt("a row group has %d rows in %d columns, and the schema has %d columns", group.NumRows, len(group.Columns), len(f.leaves))
	}
	for i, l := range f.leaves {
		switch column, chunk := &group.Columns[i], &group.Columns[i].MetaData; {
		case column.CryptoMetadata.Value != nil:
			return errEncrypted
		case column.FilePath != "":
			return record.Errorf(record.ErrUnsupported, "this is a summary of other files, such as %q; name those", column.FilePath)
		case chunk.Type != l.physical, chunkStart(chunk) < int64(len(Magic)), chunkStart(chunk) >= f.dataEnd,
			chunk.NumValues < group.NumRows, l.max.repetition == 0 && chunk.NumValues != group.NumRows,
			chunk.NumValues/mostRowsPerByte > f.dataEnd:
			return tabular.Corrupt("the footer's entry for the column %q is corrupt", l.name())
		}
	}
	return nil
}

// Read returns the rows of the row groups that start from start up to end.
func (f *File) Read(start, end int64) *Reader {
	from := func(offset int64) int {
		return sort.Search(len(f.starts), func(i int) bool { return f.starts[i] >= offset })
	}
	return &Reader{file: f, groups: f.groups[from(start):from(end)]}
}
