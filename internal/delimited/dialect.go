package delimited

import (
	"bytes"

	"github.com/hfmt/hfmt/record"
)

// dialect is the punctuation of a CSV file. A quote means something only at the start of a cell.
type dialect struct {
	separator string
	escape    byte // protects a quote or itself inside quotes; 0: quotes are only doubled
	spaced    bool // a space after a separator is part of it
}

// with returns the dialect with another separator.
func (d *dialect) with(separator string) *dialect {
	return &dialect{separator: separator, escape: d.escape}
}

// cell is the text of one field. If escaped, the text still has its escapes.
type cell struct {
	text            []byte
	quoted, escaped bool
}

// closingQuote returns where the quoted text ends, or -1.
func (d *dialect) closingQuote(text []byte) (at int, escaped bool) {
	for ; ; at, escaped = at+2, true {
		if d.escape == 0 {
			next := index(text[at:], `"`)
			if next < 0 {
				return -1, false
			}
			at += next
		}
		for at < len(text) && text[at] != '"' && text[at] != d.escape {
			at++
		}
		switch {
		case at >= len(text):
			return -1, false
		case text[at] == '"' && (at+1 == len(text) || text[at+1] != '"'):
			return at, escaped
		}
	}
}

// endsInQuotes reports whether a line leaves a quoted cell open.
func (d *dialect) endsInQuotes(line []byte, inQuotes bool) bool {
	for at := 0; ; at++ {
		if inQuotes {
			end, _ := d.closingQuote(line[at:])
			if end < 0 {
				return true
			}
			at += end + 1
		}
		next := index(line[at:], `"`)
		if next < 0 {
			return false
		}
		at += next
		inQuotes = at == 0 || d.endsInSeparator(line[:at])
	}
}

func (d *dialect) endsInSeparator(text []byte) bool {
	if d.spaced {
		return bytes.HasSuffix(bytes.TrimSuffix(text, []byte(" ")), []byte(d.separator))
	}
	if len(d.separator) == 1 {
		return text[len(text)-1] == d.separator[0]
	}
	return bytes.HasSuffix(text, []byte(d.separator))
}

// cut returns the first cell of a row, and what follows its separator.
func (d *dialect) cut(row []byte) (c cell, rest []byte, more bool, err error) {
	if len(row) == 0 || row[0] != '"' {
		at := index(row, d.separator)
		if at < 0 {
			return cell{text: row}, nil, false, nil
		}
		return cell{text: row[:at]}, d.afterSeparator(row[at:]), true, nil
	}
	end, escaped := d.closingQuote(row[1:])
	if end < 0 {
		return c, nil, false, record.Errorf(record.ErrTruncated, "the quote that opens %.40q is never closed; %s", row[1:], d.quotingWayOut(row))
	}
	c, rest = cell{text: row[1 : 1+end], quoted: true, escaped: escaped}, row[end+2:]
	if len(rest) == 0 {
		return c, nil, false, nil
	}
	if index(rest[:min(len(rest), len(d.separator))], d.separator) != 0 {
		return c, nil, false, record.Errorf(record.ErrCorrupt, "%.20q follows a closing quote, where %q should; %s", rest, d.separator, d.quotingWayOut(row))
	}
	return c, d.afterSeparator(rest), true, nil
}

func (d *dialect) afterSeparator(text []byte) []byte {
	if text = text[len(d.separator):]; d.spaced && len(text) > 0 && text[0] == ' ' {
		return text[1:]
	}
	return text
}

func (d *dialect) quotingWayOut(row []byte) string {
	if d.escape == 0 && bytes.Contains(row, []byte(`\"`)) {
		return `if backslashes protect quotes, as Spark writes them, use --escape '\'`
	}
	return "if quotes are plain text in this file, use --from text with --columns and " + flagFor(d.separator)
}

// appendContent appends an escaped cell without its escapes.
func (d *dialect) appendContent(dst []byte, c cell) []byte {
	if d.escape == 0 {
		for at := index(c.text, `"`); at >= 0; at = index(c.text, `"`) {
			dst, c.text = append(dst, c.text[:at+1]...), c.text[at+2:]
		}
		return append(dst, c.text...)
	}
	for i := 0; i < len(c.text); i++ {
		if b := c.text[i]; b == '"' || b == d.escape && (c.text[i+1] == '"' || c.text[i+1] == b) {
			i++
		}
		dst = append(dst, c.text[i])
	}
	return dst
}

// maxColumns bounds the memory that a first row can claim.
const maxColumns = 100_000

// cells returns the cells of a file's first row, up to one that is not well formed.
func (d *dialect) cells(row []byte) (cells []cell, err error) {
	for more := true; more && err == nil; {
		var c cell
		c, row, more, err = d.cut(row)
		if cells = append(cells, c); len(cells) > maxColumns {
			err = record.Errorf(record.ErrLimit, "the first row has over %d fields; check --separator and --delimiter", maxColumns)
		}
	}
	return cells, err
}

// width counts the cells of a row, as far as it is well formed.
func (d *dialect) width(row []byte) (all, filled int) {
	for more := true; more; all++ {
		var c cell
		if c, row, more, _ = d.cut(row); !c.isBlank() {
			filled++
		}
	}
	return all, filled
}

func (c cell) isBlank() bool { return !c.quoted && len(bytes.TrimSpace(c.text)) == 0 }

func (c cell) hasStrayQuote() bool { return !c.quoted && bytes.IndexByte(c.text, '"') >= 0 }
