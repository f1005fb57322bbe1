package textformat

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// framer finds the lines in one batch while its data grows, looking at each byte once.
type framer struct {
	*Reader
	batch *record.Batch
	limit int

	start    int // of the record that has no end yet
	line     int // of that record's last line
	searched int // no terminator starts between line and here
}

// frame adds the lines that end in the data so far. It returns io.EOF after the reader's last line.
func (f *framer) frame(atEOF bool) error {
	data := f.batch.Data
	last := f.end - f.batch.Offset
	ends := terminators{data: data, delimiter: f.delimiter, cr: -1, lf: -1}
	if len(f.delimiter) == 0 && !atEOF && bytes.HasSuffix(data, []byte{'\r'}) {
		ends.data = data[:len(data)-1] // an LF may follow
	}
	for {
		at, next := ends.find(f.searched)
		if at < 0 {
			break
		}
		f.searched = next
		if f.opts.Unfinished != nil && f.opts.Unfinished(f.between(f.line, at), f.line > f.start) {
			f.line = next
			continue
		}
		if err := f.add(at); err != nil {
			return err
		}
		if f.start, f.line = next, next; int64(next) > last {
			return io.EOF
		}
	}
	f.searched = max(f.searched, len(ends.data)-max(0, len(f.delimiter)-1))
	switch {
	case f.skipping && int64(f.searched) >= last:
		return io.EOF
	case f.skipping:
		f.start = f.searched
	case atEOF && f.afterMark(f.start) < len(data):
		return f.add(len(data))
	}
	return nil
}

// add ends the current record.
func (f *framer) add(end int) error {
	if f.skipping {
		f.skipping = false
		return nil
	}
	b, start := f.batch, f.start
	if start == 0 {
		start = min(f.afterMark(0), end)
	}
	if end-start > f.limit {
		return f.locate(f.opts.Limits.RecordTooLarge())
	}
	if f.opts.Skip != nil && f.opts.Skip(Line{b.Offset + int64(f.start), b.Data[start:end]}) {
		return nil
	}
	b.Values = append(b.Values, record.Span{Start: uint32(start), End: uint32(end)})
	b.Positions = append(b.Positions, uint32(f.start))
	return nil
}

func (f *framer) between(start, end int) Line {
	return Line{f.batch.Offset + int64(start), f.batch.Data[min(f.afterMark(start), end):end]}
}

// afterMark moves a place at the start of the file past a byte order mark.
func (f *framer) afterMark(at int) int {
	if at == 0 && f.batch.Offset == 0 && bytes.HasPrefix(f.batch.Data, []byte(byteOrderMark)) {
		return len(byteOrderMark)
	}
	return at
}

func (f *framer) locate(err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return err
	}
	return record.Locate("", f.batch.Offset+int64(f.start), err)
}

// makeRoom deals with a record that fills the batch and has not ended. If it can it
// looks ahead, so that a long line is stored once and one past the limit not at all.
func (f *framer) makeRoom() error {
	b := f.batch
	size := f.searched
	if f.opts.Ahead != nil && size >= longLine && cap(b.Data)-len(b.Data) < record.BatchSize {
		if size = f.measure(); size-len(byteOrderMark) <= f.limit {
			b.Data = resized(b.Data, max(size, len(b.Data)*5/4)+3*record.BatchSize)
		}
	}
	if size-len(byteOrderMark) <= f.limit {
		return nil
	}
	if f.line > f.start {
		return fmt.Errorf("a quote is not closed, or %w", f.opts.Limits.RecordTooLarge())
	}
	return f.opts.Limits.RecordTooLarge()
}

// measure looks ahead for the end of the record, and returns its size, or one past
// the limit. A record of joined lines is measured only as far as its next long line.
func (f *framer) measure() int {
	b, from := f.batch, f.searched
	joining := f.opts.Unfinished != nil && len(b.Data)-f.line <= record.BatchSize
	if joining {
		from = f.line
	}
	window := bytes.Clone(b.Data[from:])
	for from-len(byteOrderMark) <= f.limit {
		have := len(window)
		window = slices.Grow(window, record.BatchSize)
		n, err := f.opts.Ahead.ReadAt(window[have:have+record.BatchSize], b.Offset+int64(from+have))
		window = window[:have+n]
		line, ends := 0, terminators{data: window, delimiter: f.delimiter, cr: -1, lf: -1}
		if joining && f.opts.StaysUnfinished != nil {
			if last := ends.afterLast(); f.opts.StaysUnfinished(window[:last]) {
				line = last
			}
		}
		for at, next := ends.find(line); at >= 0; at, next = ends.find(line) {
			if !joining || !f.opts.Unfinished(Line{b.Offset + int64(from+line), window[line:at]}, true) {
				return from + at
			}
			line = next
		}
		if err != nil {
			return from + len(window) // the reading itself meets any fault
		}
		if joining = joining && len(window)-line <= record.BatchSize; !joining {
			line = max(line, len(window)-max(0, len(f.delimiter)-1))
		}
		from, window = from+line, slices.Delete(window, 0, line)
	}
	return from
}

// terminators finds line ends in order. It remembers the next CR and the next
// LF, so that a file with only one of them is searched once for the other.
type terminators struct {
	data, delimiter []byte
	cr, lf          int // len(data) if there is none; start them at -1
}

// find returns the bounds of the first terminator from the given place, or -1.
func (t *terminators) find(from int) (at, next int) {
	if len(t.delimiter) > 0 {
		if at = bytes.Index(t.data[from:], t.delimiter); at < 0 {
			return -1, -1
		}
		return from + at, from + at + len(t.delimiter)
	}
	if t.lf < from {
		t.lf = indexFrom(t.data, from, '\n')
	}
	if t.cr < from {
		t.cr = indexFrom(t.data, from, '\r')
	}
	switch {
	case t.lf < t.cr:
		return t.lf, t.lf + 1
	case t.cr == len(t.data):
		return -1, -1
	case t.lf == t.cr+1 && t.lf < len(t.data):
		return t.cr, t.cr + 2
	default:
		return t.cr, t.cr + 1
	}
}

// afterLast returns the place after the last terminator, or 0.
func (t *terminators) afterLast() int {
	if len(t.delimiter) == 0 {
		return bytes.LastIndexAny(t.data, "\r\n") + 1
	}
	if at := bytes.LastIndex(t.data, t.delimiter); at >= 0 {
		return at + len(t.delimiter)
	}
	return 0
}

func indexFrom(data []byte, from int, c byte) int {
	if at := bytes.IndexByte(data[from:], c); at >= 0 {
		return from + at
	}
	return len(data)
}
