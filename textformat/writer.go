package textformat

import (
	"bufio"
	"bytes"
	"cmp"
	"io"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// WriterOptions says how records become lines. The zero value writes as TextOutputFormat
// does, but refuses a record that would not read back as one record with its key whole.
type WriterOptions struct {
	Separator string // between a key and its value; empty: a tab
	Delimiter string // after each record; empty: LF
	Lossy     bool   // refuse nothing, as Hadoop

	// Spell, if set, appends a record's line for [AppendLines] in another form than Hadoop's.
	Spell func(dst []byte, rec record.Record, lossy bool) ([]byte, error)
}

// Writer writes lines through a buffer. A refused record is a record.ErrLossy,
// and leaves the Writer usable.
type Writer struct {
	out  *bufio.Writer
	form lineForm
	line []byte
}

// NewWriter returns a Writer to w. Call [Writer.Flush] after the last record.
func NewWriter(w io.Writer, opts WriterOptions) *Writer {
	return &Writer{out: bufio.NewWriterSize(w, 64<<10), form: opts.form()}
}

// WriteLine writes a single value.
func (w *Writer) WriteLine(text []byte) error { return w.write(append(w.line[:0], text...), 0) }

// WritePair writes a key and its value.
func (w *Writer) WritePair(key, value []byte) error {
	return w.write(append(append(append(w.line[:0], key...), w.form.separator...), value...), len(key))
}

func (w *Writer) write(line []byte, keySize int) error {
	w.line = append(line, w.form.delimiter...)
	if err := w.form.check(w.line, keySize); err != nil {
		return err
	}
	_, err := w.out.Write(w.line)
	return err
}

// Flush writes what is buffered.
func (w *Writer) Flush() error { return w.out.Flush() }

// AppendLines appends a line for each record of b. Strings are written as their bytes,
// other values as Hadoop's toString gives them, and a null key or value not at all.
// At a fault it keeps the lines before it.
func AppendLines(dst []byte, b *record.Batch, opts WriterOptions) ([]byte, error) {
	fault := b.Decode()
	form := opts.form()
	for i := range b.Rows.Len() {
		line, err := form.appendRecord(dst, b.Rows.At(i))
		if err != nil {
			return line[:len(dst)], b.Fail(i, err)
		}
		dst = line
	}
	return dst, fault
}

// lineForm is WriterOptions with the defaults filled in.
type lineForm struct {
	separator, delimiter []byte
	anyLineEnd           bool // a reader will end lines at CR and at LF
	lossy                bool
	spell                func(dst []byte, rec record.Record, lossy bool) ([]byte, error)
}

func (o WriterOptions) form() lineForm {
	delimiter := cmp.Or(o.Delimiter, "\n")
	return lineForm{
		separator: []byte(cmp.Or(o.Separator, "\t")), delimiter: []byte(delimiter),
		anyLineEnd: o.Delimiter == "", lossy: o.Lossy, spell: o.Spell,
	}
}

func (f *lineForm) appendRecord(dst []byte, rec record.Record) ([]byte, error) {
	start, keySize := len(dst), 0
	hasKey, hasValue := rec.Key.Kind() != record.Null, rec.Value.Kind() != record.Null
	switch {
	case f.spell != nil:
		var err error
		if dst, err = f.spell(dst, rec, f.lossy); err != nil {
			return dst, err
		}
	case hasKey:
		dst = writable.AppendString(dst, rec.Key)
		keySize = len(dst) - start
		if hasValue {
			dst = writable.AppendString(appendShort(dst, f.separator), rec.Value)
		}
	case hasValue:
		dst = writable.AppendString(dst, lineOf(rec.Value))
	case f.lossy:
		return dst, nil
	default:
		return dst, record.Errorf(record.ErrLossy, "a record that is all null has no line in text; write jsonl, or use --lossy to drop it")
	}
	dst = appendShort(dst, f.delimiter)
	return dst, f.check(dst[start:], keySize)
}

// lineOf takes a single value out of the row that a table made of it, whose one column is named value.
func lineOf(v record.Value) record.Value {
	if v.Kind() == record.Struct && v.Tag() == record.Row && v.Len() == 1 {
		if cell := v.Field("value"); cell.Kind() != record.Null {
			return cell
		}
	}
	return v
}

// appendShort spares a single byte the call to copy it.
func appendShort(dst, s []byte) []byte {
	if len(s) == 1 {
		return append(dst, s[0])
	}
	return append(dst, s...)
}

// check refuses a line, delimiter included, that a reader would cut anywhere else.
func (f *lineForm) check(line []byte, keySize int) error {
	if f.lossy {
		return nil
	}
	const wayOut = "write jsonl or csv, or use --lossy to write it as it is"
	size := len(line) - len(f.delimiter)
	switch {
	case f.anyLineEnd && (bytes.IndexByte(line, '\n') < size || bytes.IndexByte(line, '\r') >= 0):
		return record.Errorf(record.ErrLossy, "a line break in the record would split it in two; %s", wayOut)
	case !f.anyLineEnd && bytes.Index(line, f.delimiter) < size:
		return record.Errorf(record.ErrLossy, "the delimiter %q in the record would split it in two; %s", f.delimiter, wayOut)
	case keySize > 0 && bytes.Contains(line[:min(size, keySize+len(f.separator)-1)], f.separator):
		return record.Errorf(record.ErrLossy, "the separator %q in the key would cut it short; %s", f.separator, wayOut)
	default:
		return nil
	}
}
