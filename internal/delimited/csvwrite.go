package delimited

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/record"
)

// CSVOptions say how to write CSV.
type CSVOptions struct {
	Separator string
	Escape    byte // goes before a quote or itself inside quotes; 0: quotes are doubled
	Excel     bool // keep a cell from running as a formula
	LendLarge bool // make no copy of a large string or bytes
}

// Check reports options that no reader could follow.
func (o CSVOptions) Check() error { return checkSeparator(o.Separator) }

// CSVWriter appends records as rows. One goroutine uses it at a time.
type CSVWriter struct {
	CSVOptions
	columns []record.Field
	cells   *fit.Cells
	special [256]bool // bytes that make a cell need quotes
	text    []byte
	large   []largeCell
}

// NewCSVWriter returns a writer of the columns of schema.
func NewCSVWriter(schema *record.Schema, opts CSVOptions) *CSVWriter {
	w := &CSVWriter{CSVOptions: opts, columns: schema.Columns(), cells: fit.CellsOf(schema)}
	marks := "\"\r\n" + opts.Separator[:1]
	// A reader that finds no separator in a row looks for another, and so does a spreadsheet.
	if len(w.columns) == 1 || opts.Excel {
		marks += strings.Join(usualSeparators, "")
	}
	for _, c := range []byte(marks) {
		w.special[c] = true
	}
	return w
}

// AppendHeader appends the row of names.
func (w *CSVWriter) AppendHeader(dst []byte) []byte {
	marks := strings.Join(usualSeparators, "") + "\ufeff"
	for i, column := range w.columns {
		name := column.Name
		if i > 0 {
			dst = append(dst, w.Separator...)
		}
		dst = w.appendText(dst, []byte(name), strings.ContainsAny(name, marks) || name != strings.TrimSpace(name))
	}
	return append(dst, '\n')
}

// AppendRows appends a row for each record of b. At a fault it keeps the rows before it.
// Under [CSVOptions.LendLarge], only [CSVWriter.WriteRows] makes the text whole.
func (w *CSVWriter) AppendRows(dst []byte, b *record.Batch) ([]byte, error) {
	fault := b.Decode()
	w.large = w.large[:0]
	for i := range b.Rows.Len() {
		lent := len(w.large)
		row, err := w.appendRow(dst, b.Rows.At(i))
		if err != nil {
			w.large = w.large[:lent]
			return row[:len(dst)], b.Fail(i, err)
		}
		dst = row
	}
	return dst, fault
}

func (w *CSVWriter) appendRow(dst []byte, rec record.Record) ([]byte, error) {
	cells, err := w.cells.Of(rec)
	if err != nil {
		return dst, err
	}
	for i, v := range cells {
		if i > 0 {
			dst = append(dst, w.Separator[0])
			if len(w.Separator) > 1 {
				dst = append(dst, w.Separator[1:]...)
			}
		}
		switch kind := v.Kind(); {
		case kind == record.Null:
		case (kind == record.String || kind == record.Bytes) && v.Len() > pieceSize && w.canLend(kind):
			w.large = append(w.large, largeCell{len(dst), v})
		case kind == record.String:
			dst = w.appendText(dst, v.Bytes(), false)
		default:
			if w.text, err = AppendCellText(w.text[:0], v); err != nil {
				return dst, record.InField(w.columns[i].Name, err)
			}
			dst = w.appendText(dst, w.text, false)
		}
	}
	return append(dst, '\n'), nil
}

func (w *CSVWriter) appendText(dst, text []byte, quote bool) []byte {
	defuse := w.Excel && runsAsFormula(text)
	if !quote && !defuse && !w.needsQuotes(text) {
		return append(dst, text...)
	}
	return append(w.appendEscaped(appendOpening(dst, defuse), text), '"')
}

func appendOpening(dst []byte, defuse bool) []byte {
	if defuse {
		return append(dst, `"'`...)
	}
	return append(dst, '"')
}

func (w *CSVWriter) appendEscaped(dst, text []byte) []byte {
	if w.Escape != 0 {
		for _, c := range text {
			if c == '"' || c == w.Escape {
				dst = append(dst, w.Escape)
			}
			dst = append(dst, c)
		}
		return dst
	}
	for at := index(text, `"`); at >= 0; at = index(text, `"`) {
		dst, text = append(append(dst, text[:at+1]...), '"'), text[at+1:]
	}
	return append(dst, text...)
}

func (w *CSVWriter) needsQuotes(text []byte) bool {
	for _, c := range text {
		if w.special[c] {
			return true
		}
	}
	return len(text) == 0 || len(text) >= len("sep=") && text[3] == '=' && bytes.EqualFold(text[:3], []byte("sep"))
}

// runsAsFormula reports whether a spreadsheet could take text for a formula. A negative number is safe.
func runsAsFormula(text []byte) bool {
	if len(text) > 0 && (text[0] == '\t' || text[0] == '\r' || text[0] == '\n') {
		return true
	}
	text = bytes.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	first, _ := utf8.DecodeRune(text)
	return strings.ContainsRune("=+-@＝＋－＠", first) && (first != '-' || !isNumber(text[1:]))
}

func isNumber(text []byte) bool {
	digits := func(text []byte) bool { return len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0 }
	if at := bytes.IndexAny(text, "eE"); at >= 0 {
		if !digits(bytes.TrimLeft(text[at+1:], "+-")) {
			return false
		}
		text = text[:at]
	}
	whole, fraction, hasPoint := bytes.Cut(text, []byte("."))
	return digits(whole) && (!hasPoint || digits(fraction))
}
