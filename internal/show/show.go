// Package show draws records as a table, as Spark's DataFrame.show() does.
package show

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/record"
)

const (
	// DefaultRows is how many rows show() prints.
	DefaultRows = 20

	longestCell = 20 // in UTF-16 units
	leastWidth  = 3
)

// Options are the arguments of show().
type Options struct {
	Rows       int64 // to print; a table that has more says so
	NoTruncate bool
	Vertical   bool
}

// Table is the cells of some rows, as they will be printed.
type Table struct {
	opts    Options
	columns []record.Field
	cells   *fit.Cells
	text    []byte
	ends    []int // of each cell in text
	rows    int64
	scratch []byte
}

// New returns an empty table with the columns of schema.
func New(schema *record.Schema, opts Options) *Table {
	return &Table{opts: opts, columns: schema.Columns(), cells: fit.CellsOf(schema)}
}

// Fill replaces the rows with b's records, or as many of them as can matter.
func (t *Table) Fill(b *record.Batch) error {
	t.text, t.ends, t.rows = t.text[:0], t.ends[:0], 0
	fault := b.Decode()
	for i := 0; i < b.Rows.Len() && t.rows <= t.opts.Rows; i++ {
		cells, err := t.cells.Of(b.Rows.At(i))
		if err != nil {
			return b.Fail(i, err)
		}
		for _, v := range cells {
			t.addCell(v)
		}
		t.rows++
	}
	return fault
}

func (t *Table) addCell(v record.Value) {
	enough := math.MaxInt
	if !t.opts.NoTruncate {
		enough = (longestCell + 2) * utf8.UTFMax
	}
	t.scratch = appendValue(t.scratch[:0], v, enough)
	start := len(t.text)
	if t.text = appendEscaped(t.text, t.scratch); !t.opts.NoTruncate {
		t.text = append(t.text[:start], truncate(t.text[start:], longestCell)...)
	}
	t.ends = append(t.ends, len(t.text))
}

// Append adds the rows of another table with the same columns.
func (t *Table) Append(more *Table) {
	if t.rows > t.opts.Rows {
		return
	}
	for _, end := range more.ends {
		t.ends = append(t.ends, len(t.text)+end)
	}
	t.text, t.rows = append(t.text, more.text...), t.rows+more.rows
}

// cell returns the text at a row and a column. Row -1 has the names.
func (t *Table) cell(row, column int) []byte {
	i := row*len(t.columns) + column
	switch {
	case row < 0:
		return appendEscaped(nil, []byte(t.columns[column].Name))
	case i == 0:
		return t.text[:t.ends[0]]
	default:
		return t.text[t.ends[i-1]:t.ends[i]]
	}
}

// Print writes the table.
func (t *Table) Print(w io.Writer) error {
	out, rows := bufio.NewWriter(w), int(min(t.rows, t.opts.Rows))
	if t.opts.Vertical {
		t.printRecords(out, rows)
	} else {
		t.printGrid(out, rows)
	}
	switch {
	case t.opts.Vertical && rows == 0:
		fmt.Fprint(out, "(0 rows)")
	case t.rows > t.opts.Rows && rows == 1:
		fmt.Fprint(out, "only showing top 1 row")
	case t.rows > t.opts.Rows:
		fmt.Fprintf(out, "only showing top %d rows", rows)
	}
	fmt.Fprintln(out)
	return out.Flush()
}

func (t *Table) printGrid(out io.Writer, rows int) {
	widths := make([]int, len(t.columns))
	dashes := make([]string, len(widths))
	for column := range widths {
		for row := -1; row < rows; row++ {
			widths[column] = max(leastWidth, widths[column], width(t.cell(row, column)))
		}
		dashes[column] = strings.Repeat("-", widths[column])
	}
	border := "+" + strings.Join(dashes, "+") + "+"
	fmt.Fprintln(out, border)
	var line []byte
	for row := -1; row < rows; row++ {
		line = append(line[:0], '|')
		for column, room := range widths {
			line = append(appendPadded(line, t.cell(row, column), room, !t.opts.NoTruncate), '|')
		}
		if len(widths) == 0 {
			line = append(line, '|')
		}
		if fmt.Fprintf(out, "%s\n", line); row < 0 {
			fmt.Fprintln(out, border)
		}
	}
	fmt.Fprintln(out, border)
}

func (t *Table) printRecords(out io.Writer, rows int) {
	nameRoom, valueRoom := leastWidth, leastWidth
	names := make([][]byte, len(t.columns))
	for column := range names {
		names[column] = t.cell(-1, column)
		nameRoom = max(nameRoom, width(names[column]))
		for row := range rows {
			valueRoom = max(valueRoom, width(t.cell(row, column)))
		}
	}
	for row := range rows {
		title := fmt.Sprint("-RECORD ", row)
		fmt.Fprintln(out, title+strings.Repeat("-", max(0, nameRoom+valueRoom+len("  |  ")-len(title))))
		for column, name := range names {
			fmt.Fprintf(out, " %s | %s \n", appendPadded(nil, name, nameRoom, false), appendPadded(nil, t.cell(row, column), valueRoom, false))
		}
	}
}

func appendPadded(dst, text []byte, room int, right bool) []byte {
	padding := strings.Repeat(" ", room-width(text))
	if right {
		return append(append(dst, padding...), text...)
	}
	return append(append(dst, text...), padding...)
}
