package format

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/charset"
	"github.com/hfmt/hfmt/internal/scratch"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// KeepBytes is the [ReadOptions.Encoding] that takes text as it is, UTF-8 or not.
const KeepBytes = "bytes"

// openLines opens a format of lines, to which lines.Encoding gives meaning. It sees to
// the codec, the character set, the delimiter, the limits and splits. The caller sets the Schema.
func openLines(in *Input, opts *ReadOptions, lines textformat.ReaderOptions) (*File, error) {
	set, err := opts.charset()
	if err != nil {
		return nil, err
	}
	lines.Delimiter, lines.Limits = opts.Delimiter, opts.Limits
	compression := codec.ForPath(in.Path)
	byLine := set != nil && lines.Unfinished == nil && set.Splittable(opts.Delimiter)
	direct := in.At != nil && compression == nil && (set == nil || byLine)
	file := &File{Splittable: direct && lines.Splittable()}
	if compression != nil {
		file.Facts = []Fact{{Name: "codec", Value: compression.Class()}}
	}
	streamSet := set
	if byLine {
		streamSet = nil
	}
	file.Read = func(start, end int64) (record.Reader, error) {
		r := &lineReader{refuseUTF16: start == 0 && opts.Encoding == ""}
		if byLine {
			r.decoder = new(set.NewDecoder())
		}
		open := func() io.Reader {
			stored := openStream(in, opts)
			r.streams = append(r.streams, stored)
			return streamSet.NewReader(stored)
		}
		switch lines := lines; {
		case file.Splittable:
			r.lines = textformat.NewSplitReader(in.At, start, end, lines)
		case direct:
			r.lines = textformat.NewSplitReader(in.At, 0, in.Size, lines)
		case in.At != nil:
			lines.Ahead = &secondPass{open: open}
			r.lines = textformat.NewReader(fullReader{open()}, lines)
		default:
			pipe := scratch.NewLookahead(open())
			lines.Ahead, r.streams = pipe, append(r.streams, pipe)
			r.lines = textformat.NewReader(pipe, lines)
		}
		return r, nil
	}
	return file, nil
}

// charset returns the character set to decode, or nil.
func (o *ReadOptions) charset() (*charset.Charset, error) {
	if strings.EqualFold(o.Encoding, KeepBytes) {
		return nil, nil
	}
	return charset.Named(o.Encoding, o.Lossy)
}

// lineReader reads the lines of one range.
type lineReader struct {
	lines       *textformat.Reader
	streams     []io.Closer      // to close
	decoder     *charset.Decoder // set if lines are decoded one by one
	refuseUTF16 bool
	err         error
}

func (r *lineReader) ReadBatch(b *record.Batch) error {
	if r.err != nil {
		return r.err
	}
	if err := r.lines.ReadBatch(b); err != nil {
		return err
	}
	if r.refuseUTF16 && b.Offset == 0 && (bytes.HasPrefix(b.Data, []byte{0xff, 0xfe}) || bytes.HasPrefix(b.Data, []byte{0xfe, 0xff})) {
		r.err = record.Errorf(record.ErrUnsupported, "the file starts with the byte order mark of UTF-16; read it with --encoding utf-16")
		return r.err
	}
	if r.decoder != nil {
		if r.err = r.decode(b); len(b.Values) == 0 {
			return r.err
		}
	}
	return nil
}

var spareData = sync.Pool{New: func() any { return new([]byte) }}

// decode replaces b's lines with UTF-8. At a fault it keeps the lines before it.
func (r *lineReader) decode(b *record.Batch) (err error) {
	spare := spareData.Get().(*[]byte)
	defer spareData.Put(spare)
	data := (*spare)[:0]
	for i := range b.Values {
		start := len(data)
		if data, err = r.decoder.Append(data, b.Value(i)); err != nil {
			err = &record.Error{Offset: b.Offset + int64(b.Positions[i]), Record: 1, Err: err} // the next after those read
			b.Values = b.Values[:i]
			break
		}
		b.Values[i] = record.Span{Start: uint32(start), End: uint32(len(data))}
	}
	b.Data, *spare = data, b.Data
	return err
}

func (r *lineReader) Close() error {
	for _, stream := range r.streams {
		_ = stream.Close() // only frees buffers
	}
	return nil
}

// eachBatch has prepare see each batch of file as it is read. first says that it is the file's first.
func eachBatch(file *File, prepare func(b *record.Batch, first bool) error) {
	read := file.Read
	file.Read = func(start, end int64) (record.Reader, error) {
		r, err := read(start, end)
		if err != nil {
			return nil, err
		}
		return &preparedReader{Reader: r, prepare: prepare, first: start == 0}, nil
	}
}

type preparedReader struct {
	record.Reader
	prepare func(b *record.Batch, first bool) error
	first   bool
	err     error
}

func (r *preparedReader) ReadBatch(b *record.Batch) error {
	if r.err != nil {
		return r.err
	}
	if err := r.Reader.ReadBatch(b); err != nil {
		return err
	}
	first := r.first
	r.first = false
	r.err = r.prepare(b, first)
	// A fault past the batch's records follows them, and is counted from there.
	if located, ok := errors.AsType[*record.Error](r.err); ok && b.Len() > 0 && located.Record > int64(b.Len()) {
		located.Record -= int64(b.Len())
		return nil
	}
	return r.err
}

func (r *preparedReader) Close() error { return batches.Close(r.Reader) }
