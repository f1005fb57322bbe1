package format

import (
	"bytes"
	"sync"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/delimited"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// preview reads a file's first batches while the file is being opened.
type preview struct {
	record.Reader
	batch *record.Batch
	line  int
	err   error // that ended the lines
}

var previewBatches = sync.Pool{New: func() any { return new(record.Batch) }}

func newPreview(in *Input, file *File) (*preview, error) {
	r, err := file.Read(0, in.Size)
	if err != nil {
		return nil, err
	}
	p := &preview{Reader: r, batch: previewBatches.Get().(*record.Batch)}
	p.batch.Reset()
	return p, nil
}

func openHead(in *Input, opts *ReadOptions, lines textformat.ReaderOptions) (*preview, error) {
	file, err := openLines(in, opts, lines)
	if err != nil {
		return nil, err
	}
	return newPreview(in, file)
}

// firstLine returns a file's first line, which is the caller's to keep.
func firstLine(in *Input, opts *ReadOptions, framing textformat.ReaderOptions) (textformat.Line, error) {
	lines, err := openHead(in, opts, framing)
	if err != nil {
		return textformat.Line{}, err
	}
	defer batches.Close(lines.Reader) //nolint:errcheck // it was only read
	return lines.next()
}

// endedInCR reports whether the line that next last gave ended in CRLF or CR.
func (p *preview) endedInCR() bool {
	return p.line > 0 && bytes.HasPrefix(p.batch.Data[p.batch.Values[p.line-1].End:], []byte("\r"))
}

// next returns the next line of a file of lines.
func (p *preview) next() (textformat.Line, error) {
	b := p.batch
	if p.err == nil && p.line == len(b.Values) {
		p.line, p.err = 0, p.ReadBatch(b)
	}
	if p.err != nil {
		return textformat.Line{}, p.err
	}
	p.line++
	return textformat.Line{Offset: b.Offset + int64(b.Positions[p.line-1]), Text: b.Value(p.line - 1)}, nil
}

// firstRecord returns the file's first record. Its parts are absent if there is
// none, or if it is faulty: that is for the reading itself to report.
func (p *preview) firstRecord() record.Record {
	for b := p.batch; p.ReadBatch(b) == nil; {
		if !b.Packed && b.Len() > 0 {
			b = b.Slice(0, 1)
		}
		if err := b.Decode(); b.Rows.Len() > 0 {
			return b.Rows.At(0)
		} else if err != nil {
			break
		}
	}
	return record.Record{}
}

func (p *preview) close() {
	_ = batches.Close(p.Reader) // it was only read
	if cap(p.batch.Data) <= 16*record.BatchSize {
		previewBatches.Put(p.batch)
	}
}

// skipHead returns a Skip function for the lines to skip, for a header if there is
// one, and for those that others, if not nil, passes over.
func skipHead(in *Input, opts *ReadOptions, header bool, others func(textformat.Line) bool) (func(textformat.Line) bool, error) {
	if opts.SkipLines == 0 && !header {
		return others, nil
	}
	lines, err := openHead(in, opts, textformat.ReaderOptions{})
	if err != nil {
		return nil, err
	}
	defer lines.close()
	start, err := delimited.Head{Next: lines.next, SkipLines: opts.SkipLines, Header: header}.FirstRow()
	return func(line textformat.Line) bool { return line.Offset < start || others != nil && others(line) }, err
}

// openBelowTitle opens a format of lines that has no header. skip, if not nil, passes over more than the lines to skip.
func openBelowTitle(in *Input, opts *ReadOptions, encoding record.Encoding, skip func(textformat.Line) bool) (*File, error) {
	skip, err := skipHead(in, opts, false, skip)
	if err != nil {
		return nil, err
	}
	return openLines(in, opts, textformat.ReaderOptions{Encoding: encoding, Skip: skip})
}

// checkFirstLine decodes a file's first line. Counting decodes no other, and must
// not count the lines of something else, such as a pretty-printed document.
func checkFirstLine(b *record.Batch, first bool) error {
	if !first || len(b.Value(0)) > record.BatchSize {
		return nil
	}
	return b.Slice(0, 1).Decode()
}
