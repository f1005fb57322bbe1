package delimited

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// CSV is the [record.Encoding] of one CSV file's rows. An empty cell is null unless it is quoted.
type CSV struct {
	dialect
	opts     Options
	types    []*record.Type
	start    int64 // of the first row
	unnamed  int   // empty cells that may follow the columns, as in the header
	anyBytes bool
	untyped  bool // no --columns says what the cells are

	refusesEmpty bool // see DoubtEmptyRows
}

// Schema returns the types of the records, or nil for a file with neither header nor rows.
func (c *CSV) Schema() *record.Schema {
	if len(c.opts.Columns) == 0 {
		return nil
	}
	return record.SchemaOf(c.opts.Columns)
}

// Separator returns the separator that the file was found to have.
func (c *CSV) Separator() string { return c.separator }

// Lines returns the options that make a line reader give the file's rows.
func (c *CSV) Lines() textformat.ReaderOptions {
	return textformat.ReaderOptions{
		Encoding: c,
		Skip: func(line textformat.Line) bool {
			// In a file of one column, an empty line is a null.
			return line.Offset < c.start || len(c.types) != 1 && IsBlankRow(line, c.separator) ||
				c.opts.EmptyRows == SkipEmptyRows && c.isEmptyRow(line.Text)
		},
		Unfinished: func(line textformat.Line, continued bool) bool {
			return line.Offset >= c.start && c.endsInQuotes(line.Text, continued)
		},
		StaysUnfinished: func(lines []byte) bool {
			end, _ := c.closingQuote(lines)
			return end < 0
		},
	}
}

// isEmptyRow reports whether a row has nothing but separators.
func (c *CSV) isEmptyRow(row []byte) bool {
	for len(row) > 0 && row[0] == c.separator[0] && bytes.HasPrefix(row, []byte(c.separator)) {
		row = c.afterSeparator(row)
	}
	return len(row) == 0
}

// CheckEmptyRows must see each batch as it is read. At a fault it keeps the rows before it.
func (c *CSV) CheckEmptyRows(b *record.Batch) error {
	for i := 0; c.refusesEmpty && i < len(b.Values); i++ {
		if c.isEmptyRow(b.Value(i)) {
			b.Values = b.Values[:i]
			return b.Fail(i, record.Errorf(record.ErrUnsupported,
				"the row is empty, and the file's lines end as a spreadsheet's do; use --empty-rows skip, or --empty-rows keep if it is a row of nulls"))
		}
	}
	return nil
}

// IsBlankRow reports whether a line is blank, and has no separator that makes it a row of empty fields.
func IsBlankRow(line textformat.Line, separator string) bool {
	return line.IsBlank() && index(line.Text, separator) < 0
}

// Decode implements [record.Encoding].
func (c *CSV) Decode(b *record.Batch) error {
	d := csvDecoder{CSV: c, caster: caster{tree: &b.Rows.Tree, lossy: c.opts.Lossy}, builder: record.NewRowBuilder(c.opts.Columns)}
	d.builder.Reset(&b.Rows)
	if len(b.Values) == 0 {
		return nil
	}
	first, last := b.Values[0], b.Values[len(b.Values)-1]
	sound := c.anyBytes || first.Start <= last.End && utf8.Valid(b.Data[first.Start:last.End])
	for i := range b.Values {
		row := b.Value(i)
		if !sound && !utf8.Valid(row) {
			return b.Fail(i, errNotUTF8())
		}
		if err := d.row(row); err != nil {
			return b.Fail(i, err)
		}
	}
	return nil
}

func errNotUTF8() error {
	return record.Errorf(errors.Join(record.ErrCorrupt, record.ErrUnsupported), "the text is not UTF-8; name its character set with --encoding, such as windows-1252 or GBK, or keep it as it is with --encoding bytes")
}

type csvDecoder struct {
	*CSV
	caster
	builder *record.RowBuilder
	content []byte
	nested  record.Tree
}

func (d *csvDecoder) row(row []byte) (err error) {
	d.builder.Begin()
	rest, more := row, true
	for i, t := range d.types {
		if !more && !d.lossy {
			return d.errRowWidth(row)
		}
		var c cell
		if c, rest, more, err = d.cut(rest); err != nil {
			return err
		}
		if c.quoted && d.opts.EscapeInDoubt && t != nil && index(c.text, `\\`) >= 0 {
			return record.Errorf(record.ErrUnsupported,
				`column %.100q: \\ inside quotes is one backslash if Spark wrote this with its defaults; then use --escape '\', and otherwise --escape '"'`, d.opts.Columns[i].Name)
		}
		d.builder.Cell(i)
		if t == nil || !c.quoted && (len(c.text) == 0 || string(c.text) == d.opts.Null) {
			d.tree.AddNull()
		} else if err := d.cell(c, t); err != nil {
			if all, _ := d.width(row); all < len(d.types) || all > len(d.types)+d.unnamed {
				return d.errRowWidth(row)
			}
			return errCell(d.opts.Columns[i], c.text, err)
		}
	}
	if more && !d.lossy {
		if all, filled := d.width(rest); all > d.unnamed || filled > 0 {
			return d.errRowWidth(row)
		}
	}
	d.builder.End()
	return nil
}

func (d *csvDecoder) cell(c cell, t *record.Type) error {
	if t.Kind == record.String {
		d.addString(c)
		return nil
	}
	text := c.text
	if c.escaped {
		d.content = d.appendContent(d.content[:0], c)
		text = d.content
	}
	if t.Kind < record.List || len(text) == 0 {
		return d.parse(text, t)
	}
	d.nested.Reset(text)
	ref, err := textformat.ParseJSON(&d.nested, text, d.opts.Limits)
	if err != nil {
		return err
	}
	return d.cast(d.nested.Value(ref), t)
}

func (d *csvDecoder) addString(c cell) {
	tag := record.Plain
	if d.untyped {
		tag = record.JSON // as in JSON, it may be base64 that stands for bytes
	}
	if !c.escaped {
		d.tree.AddBytes(record.String, tag, c.text)
		return
	}
	buf, start := d.tree.BeginBytes()
	d.tree.EndBytes(record.String, tag, d.appendContent(slices.Grow(buf, len(c.text)), c), start)
}

func (d *csvDecoder) errRowWidth(row []byte) error {
	all, _ := d.width(row)
	switch {
	case all > len(d.types) && all <= len(d.types)+d.unnamed:
		return record.Errorf(record.ErrLossy, "the row has a value in a column that the header does not name; name them all with --columns and --header")
	case bytes.Contains(row, []byte(`\"`)) && d.escape == 0:
		return errWidth(all, len(d.types), d.quotingWayOut(row))
	case all > len(d.types):
		return errWidth(all, len(d.types), "a value may need quotes, or the file --skip-lines for a title or another --separator; "+padOrCut)
	default:
		return errWidth(all, len(d.types), padOrCut)
	}
}
