package delimited

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// numberedColumn is Spark's name for a column that has none.
func numberedColumn(i int) record.Field {
	return record.Field{Name: fmt.Sprintf("_c%d", i), Type: stringType}
}

var stringType = &record.Type{Kind: record.String}

// refuseTitle fails if the supposed header is one cell, and a wider table starts soon after it.
func (c *CSV) refuseTitle(h *headReader, header []byte, number int, separatorNamed bool) error {
	const linesToSee = 20
	first, _, _, _ := c.cut(header)
	if _, filled := c.width(header); filled > 1 || first.isBlank() {
		return nil
	}
	candidates := usualSeparators
	if separatorNamed {
		candidates = []string{c.separator}
	}
	widths := make([]int, len(candidates)) // of the line before, if it could be a header
	for open := false; h.number < number+linesToSee && h.advance(); {
		wasOpen := open
		if open = c.endsInQuotes(h.line.Text, open); wasOpen {
			continue
		}
		for i, separator := range candidates {
			all, filled := c.with(separator).width(h.line.Text)
			if all == widths[i] {
				return record.Errorf(record.ErrUnsupported, "line %d, %.40q, seems to be a title above the header; use --skip-lines %d, or if it is the header, --columns with --header and %s",
					number, header, h.number-2, flagFor(c.separator))
			}
			if widths[i] = 0; filled > 1 && filled >= all-1 {
				widths[i] = all
			}
		}
	}
	return nil
}

// takeHeader names the columns, unless they were given.
func (c *CSV) takeHeader(cells []cell) error {
	for len(cells) > max(1, len(c.opts.Columns)) && cells[len(cells)-1].isBlank() {
		cells, c.unnamed = cells[:len(cells)-1], c.unnamed+1
	}
	named := make([]record.Field, len(cells))
	for i, cell := range cells {
		if named[i] = numberedColumn(i); cell.quoted {
			named[i].Name = string(c.appendContent(nil, cell))
		} else if !cell.isBlank() {
			named[i].Name = string(bytes.TrimSpace(cell.text))
		}
	}
	if c.opts.Columns != nil {
		return c.matchColumns(named)
	}
	places := make(map[string]int, len(named))
	for i, column := range named {
		if first, twice := places[column.Name]; twice {
			return record.Errorf(record.ErrUnsupported, "the header has the name %.40q twice, in columns %d and %d; name the columns with --columns and --header, or use --no-header if this is no header", column.Name, first+1, i+1)
		}
		places[column.Name] = i
	}
	c.opts.Columns = named
	return nil
}

// matchColumns puts the given columns in the header's order, if it has just their
// names. Otherwise they go by place, which a name in the header must not contradict.
func (c *CSV) matchColumns(header []record.Field) error {
	given := c.opts.Columns
	unplaced := make(map[string]int, len(given))
	for i, column := range given {
		if i >= len(header) || !strings.EqualFold(header[i].Name, column.Name) {
			unplaced[strings.ToLower(column.Name)] = i
		}
	}
	ordered, moved := slices.Clone(given), error(nil)
	for i, column := range header {
		place, found := unplaced[strings.ToLower(column.Name)]
		if !found || i < len(given) && strings.EqualFold(column.Name, given[i].Name) {
			continue
		}
		delete(unplaced, strings.ToLower(column.Name))
		moved = cmp.Or(moved, record.Errorf(record.ErrLossy, "%.40q is column %d of %d in the header, but %d of %d in --columns; list the file's columns in its order", column.Name, i+1, len(header), place+1, len(given)))
		if i < len(ordered) {
			ordered[i] = given[place]
		}
	}
	if len(header) > len(given) && (moved != nil || !c.opts.Lossy) {
		return record.Errorf(record.ErrLossy, "--columns names %d of the header's %d columns; list them all in its order, where a name alone is a string", len(given), len(header))
	}
	if len(unplaced) > 0 || len(header) != len(given) {
		return moved
	}
	c.opts.Columns = ordered
	return nil
}
