package textformat

import (
	"bytes"
	"io"
	"iter"
	"math"

	"github.com/hfmt/hfmt/record"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	// leastRead is how far past a split's end the first read goes, to find the end of its last line.
	leastRead = 2 << 10
	// longLine is the size from which a line is measured, if it can be, before memory is taken for it.
	longLine = 16 << 20
)

// ReaderOptions tunes a [Reader]. The zero value reads as TextInputFormat does.
type ReaderOptions struct {
	Delimiter string          // ends a line; empty: LF, CRLF or CR
	Encoding  record.Encoding // what the lines of a batch mean; nil: [Text]
	Limits    record.Limits

	// Ahead, if set, has the same bytes as the stream, and is read at rising offsets. With
	// it, a very long line takes no more memory than it needs, and none if it is past the limit.
	Ahead io.ReaderAt
	// Skip, if set, reports whether to pass over a line; [Line.IsBlank] is one such.
	Skip func(Line) bool
	// Unfinished, if set, joins lines, as quotes do in CSV. It reports whether the
	// record goes on after line; continued says that it began before line.
	Unfinished func(line Line, continued bool) bool
	// StaysUnfinished, if set, reports that an unfinished record goes on after all of these
	// lines. It spares asking about each while a very long record is measured.
	StaysUnfinished func(lines []byte) bool
}

// Splittable reports whether a line's start can be found from any offset. That is
// not so with Unfinished, or with a delimiter that can overlap itself, such as "\n\n".
func (o ReaderOptions) Splittable() bool {
	d := o.Delimiter
	for n := 1; n < len(d); n++ {
		if d[:n] == d[len(d)-n:] {
			return false
		}
	}
	return o.Unfinished == nil
}

// Line is one line, without its terminator.
type Line struct {
	Offset int64 // of its first byte
	Text   []byte
}

// IsBlank reports whether the line has nothing but spaces and tabs.
func (l Line) IsBlank() bool {
	for _, c := range l.Text {
		if c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}

// Cut divides the line at the first separator. A line without one is a key with an empty value.
func (l Line) Cut(separator string) (key, value []byte) {
	key, value, _ = bytes.Cut(l.Text, []byte(separator))
	return key, value
}

// Reader reads lines, either one at a time or in batches.
type Reader struct {
	opts      ReaderOptions
	delimiter []byte
	stream    io.Reader
	file      io.ReaderAt // in place of stream, for a split

	offset   int64  // of carry
	end      int64  // the last offset at which a line of ours may start
	skipping bool   // the line at offset belongs to an earlier split
	carry    []byte // read, and not yet part of a batch
	err      error

	batch *record.Batch // for Next
	next  int
}

// NewReader returns a Reader of all the lines in r.
func NewReader(r io.Reader, opts ReaderOptions) *Reader {
	if opts.Encoding == nil {
		opts.Encoding = Text{}
	}
	return &Reader{opts: opts, delimiter: []byte(opts.Delimiter), stream: r, end: math.MaxInt64}
}

// NewSplitReader returns a Reader of the lines that the bytes from start up to
// end own. Splits that tile a file give each line once. Any but the first fails
// with record.ErrUsage unless opts is [ReaderOptions.Splittable].
func NewSplitReader(file io.ReaderAt, start, end int64, opts ReaderOptions) *Reader {
	opts.Ahead = file
	r := NewReader(nil, opts)
	r.file, r.end, r.skipping = file, end, start > 0
	r.offset = max(0, start-int64(max(0, len(opts.Delimiter)-1)))
	if start > 0 && !opts.Splittable() {
		r.err = record.Errorf(record.ErrUsage, "these lines can only be read from the start of the file")
	} else if start >= end {
		r.err = io.EOF
	}
	return r
}

// Next returns the next line, or io.EOF at the end. The line's bytes are
// borrowed until the next call. Errors stick.
func (r *Reader) Next() (Line, error) {
	if r.batch == nil {
		r.batch = new(record.Batch)
	}
	b := r.batch
	if r.next >= len(b.Values) {
		r.next = 0
		if err := r.ReadBatch(b); err != nil {
			return Line{}, err
		}
	}
	r.next++
	text := b.Value(r.next - 1)
	return Line{b.Offset + int64(b.Positions[r.next-1]), text[:len(text):len(text)]}, nil
}

// All ranges over the remaining lines, borrowed as in Next. A failure is the last pair.
func (r *Reader) All() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for {
			line, err := r.Next()
			if err == io.EOF || !yield(line, err) || err != nil { //nolint:errorlint // a wrapped EOF is a fault
				return
			}
		}
	}
}

// ReadBatch implements [record.Reader]. Each line is a span in b.Values, with
// its offset in b.Positions. It does not wait for more once it has a whole line.
func (r *Reader) ReadBatch(b *record.Batch) error {
	for b.Reset(); len(b.Values) == 0; {
		if r.err != nil {
			return r.err
		}
		b.Offset, b.Encoding = r.offset, r.opts.Encoding
		b.Data = append(b.Data[:0], r.carry...)
		r.err = r.fill(b)
	}
	return nil
}

// fill reads until a line ends, and returns what is to follow the lines that it added.
func (r *Reader) fill(b *record.Batch) error {
	f := framer{Reader: r, batch: b, limit: min(r.opts.Limits.MaxRecordSize(), math.MaxInt32)}
	for f.start == 0 {
		err := r.read(b)
		if stop := f.frame(err == io.EOF); stop != nil { //nolint:errorlint // a wrapped EOF is a fault
			return stop
		}
		if err == nil && f.start == 0 {
			err = f.makeRoom()
		}
		if err != nil {
			return f.locate(err)
		}
	}
	r.offset += int64(f.start)
	r.carry = append(r.carry[:0], b.Data[f.start:]...)
	return nil
}

// read appends the next bytes to b.Data. A split reads little more than it
// owns, and a stream starts small, since it may be short or only looked at.
func (r *Reader) read(b *record.Batch) error {
	have, want := len(b.Data), record.BatchSize
	at := b.Offset + int64(have)
	if r.file == nil {
		want = int(min(4*(leastRead+at), record.BatchSize))
	} else if left := r.end - at; left < record.BatchSize+leastRead {
		want = max(int(left), 0) + min(max(leastRead, have), record.BatchSize)
	}
	if cap(b.Data)-have < want {
		b.Data = resized(b.Data, have+max(have, want+2*leastRead))
	}
	var n int
	var err error
	if room := b.Data[have : have+want]; r.file != nil {
		n, err = r.file.ReadAt(room, at)
	} else {
		n, err = r.stream.Read(room)
	}
	b.Data = b.Data[:have+n]
	return err
}

func resized(data []byte, capacity int) []byte {
	return append(make([]byte, 0, capacity), data...)
}
