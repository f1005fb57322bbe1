package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// Head says what stands above a file's rows.
type Head struct {
	Next func() (textformat.Line, error) // gives the file's lines
	// EndedInCR reports whether the line that Next last gave ended in CRLF or CR.
	EndedInCR func() bool
	// First gives the first record that a new reader with these options finds. It serves for a very long first row.
	First     func(textformat.ReaderOptions) (textformat.Line, error)
	SkipLines int
	Header    bool
}

// headReader reads the first lines of a file.
type headReader struct {
	Head
	line   textformat.Line
	number int   // of line
	end    int64 // after the start of line, and no later than the next
	err    error
}

func (h *headReader) advance() bool {
	if h.err != nil {
		return false
	}
	if h.line, h.err = h.Next(); h.err != nil {
		return false
	}
	h.number, h.end = h.number+1, h.line.Offset+1
	return true
}

func (h *headReader) skip() {
	for h.number < h.SkipLines && h.advance() { //nolint:revive // advancing is the work
	}
}

// fault returns the error that ended the reading, unless that was the end of the file.
func (h *headReader) fault() error {
	if errors.Is(h.err, io.EOF) {
		return nil
	}
	return h.err
}

// FirstRow returns the offset from which the lines of a file of Hive rows are rows.
func (h Head) FirstRow() (int64, error) {
	r := headReader{Head: h}
	for r.skip(); h.Header && r.advance() && r.line.IsBlank(); { //nolint:revive // advancing is the work
	}
	return r.end, r.fault()
}

// OpenCSV reads a file's head, and returns the encoding of its rows. Without
// opts.Separator, a "sep=" line or else the first row decides between usual and the
// other common ones. Unless anyBytes is set, text that is not UTF-8 is an error.
func OpenCSV(head Head, opts Options, usual string, anyBytes bool) (*CSV, error) {
	if err := checkSeparator(opts.Separator); err != nil {
		return nil, err
	}
	c := &CSV{dialect: dialect{separator: opts.Separator, escape: opts.Escape}, opts: opts, anyBytes: anyBytes, untyped: opts.Columns == nil}
	h := &headReader{Head: head}
	if c.findFirstRow(h) {
		offset := h.line.Offset
		if err := c.readFirstRow(h, usual); err != nil {
			return nil, record.Locate("", offset, err)
		}
	} else if head.Header {
		c.start = math.MaxInt64
	} else if c.opts.Columns == nil {
		c.opts.Columns = []record.Field{numberedColumn(0)}
	}
	c.separator, c.types = cmp.Or(c.separator, usual), c.opts.typesToDecode()
	return c, h.fault()
}

func checkSeparator(separator string) error {
	if strings.ContainsAny(separator, "\"\r\n") {
		return record.Errorf(record.ErrUsage, "a separator cannot hold a quote or a line break")
	}
	return nil
}

// findFirstRow passes over the lines to skip, blank lines and a spreadsheet's "sep=" line.
func (c *CSV) findFirstRow(h *headReader) bool {
	h.skip()
	for c.start = h.end; h.advance(); {
		text := h.line.Text
		switch declared := bytes.TrimRight(text, " "); {
		case len(text) > len("sep=") && len(declared) <= len("sep=;") && bytes.EqualFold(text[:4], []byte("sep=")) && text[4] != '"':
			c.separator, c.start = cmp.Or(c.separator, string(text[4:5])), h.end
		case h.Header && len(bytes.Trim(text, " \t,;")) == 0:
		case len(bytes.Trim(text, " ")) > 0:
			return true
		}
	}
	return false
}

// chooseSeparator returns the separator that gives as many cells as there are
// columns, or else the most. Only names are free enough of other marks for a mere majority.
func (c *CSV) chooseSeparator(row []byte, usual string, isHeader bool) string {
	score := func(separator string) int {
		cells, err := c.with(separator).cells(row)
		switch {
		case len(cells) == len(c.opts.Columns) && err == nil && (len(cells) > 1 || separator == usual):
			return math.MaxInt
		case len(cells) <= 1:
			return 0
		case slices.ContainsFunc(cells, cell.hasStrayQuote):
			return 1
		default:
			return len(cells)
		}
	}
	best, open := usual, score(usual) == 0 || isHeader && usual != "\t"
	for _, other := range usualSeparators {
		if score(other) > score(best) && (open || score(other) == math.MaxInt) {
			best = other
		}
	}
	return best
}

// isSpaced reports whether a header was typed with a space after each separator.
func (c *CSV) isSpaced(header []byte) bool {
	cells, _ := c.cells(header)
	return len(cells) > 1 && !slices.ContainsFunc(cells[1:], func(name cell) bool {
		return name.quoted || !bytes.HasPrefix(name.text, []byte(" "))
	})
}

// longestHeader is as much of a first row as is gathered line by line.
const longestHeader = 8 << 20

// finishQuotes adds lines to the first row, which is at offset, for as long as it ends inside quotes.
func (c *CSV) finishQuotes(h *headReader, row []byte, offset int64, d *dialect) []byte {
	open := d.endsInQuotes(row, false)
	for ; open && len(row) <= longestHeader && h.advance(); open = d.endsInQuotes(h.line.Text, true) {
		row = append(append(row, '\n'), h.line.Text...)
	}
	// Only a row that must be counted, to make the columns, is worth more. A reader measures it before it takes memory.
	if open && h.err == nil && !h.Header && c.opts.Columns == nil {
		var whole textformat.Line
		whole, h.err = h.First((&CSV{dialect: *d, start: offset}).Lines())
		return whole.Text
	}
	return row
}

// readFirstRow settles the separator and the columns.
func (c *CSV) readFirstRow(h *headReader, usual string) error {
	row, number, offset := h.line.Text, h.number, h.line.Offset
	if h.Header || bytes.IndexByte(row, '"') >= 0 && len(row) <= longestHeader {
		row = bytes.Clone(row) // more lines may be read
	}
	separatorNamed := c.separator != ""
	if !separatorNamed {
		row = c.finishQuotes(h, row, offset, c.with("\n")) // only the first cell is sure to start one
		c.separator = c.chooseSeparator(row, usual, h.Header)
		c.spaced = h.Header && c.isSpaced(row)
	}
	if row = c.finishQuotes(h, row, offset, &c.dialect); len(row) > c.opts.Limits.MaxRecordSize() {
		return c.opts.Limits.RecordTooLarge()
	}
	c.refusesEmpty = c.opts.EmptyRows == DoubtEmptyRows && len(row) <= longestHeader && h.EndedInCR()
	cells, err := c.cells(row)
	switch {
	case !h.Header && c.opts.Columns != nil && len(row) > longestHeader:
		return nil
	case err != nil:
		return cmp.Or(h.fault(), err)
	case !h.Header:
		for i := 0; len(c.opts.Columns) == i && i < len(cells); i++ {
			c.opts.Columns = append(c.opts.Columns, numberedColumn(i))
		}
		return nil
	case !c.anyBytes && !utf8.Valid(row):
		return errNotUTF8()
	}
	c.start = h.end
	if err := c.refuseTitle(h, row, number, separatorNamed); err != nil {
		return err
	}
	return c.takeHeader(cells)
}
