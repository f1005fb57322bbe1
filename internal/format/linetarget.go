package format

import (
	"bytes"
	"io"
	"strings"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/charset"
	"github.com/hfmt/hfmt/record"
)

const byteOrderMark = "\ufeff"

// lineOutput is a format of lines to write.
type lineOutput struct {
	extension  string // of a part, before the codec's
	header     []byte // starts each part
	newPrinter func() Printer
	newEncoder func(*charset.Charset) *lineEncoder // in place of newPrinter
}

// target sees to the codec and the character set.
func (o lineOutput) target(opts *WriteOptions) (*Target, error) {
	compression, err := codec.Lookup(opts.Codec)
	if err != nil {
		return nil, record.Errorf(record.ErrUsage, "%w", err)
	}
	var set *charset.Charset
	if !strings.EqualFold(opts.Encoding, KeepBytes) {
		if set, err = charset.Named(opts.Encoding, opts.Lossy); err != nil {
			return nil, err
		}
	}
	header := o.header
	if set != nil {
		if set.Marked() && !bytes.HasPrefix(header, []byte(byteOrderMark)) {
			header = append([]byte(byteOrderMark), header...)
		}
		if header, err = set.AppendEncoded(nil, header); err != nil {
			return nil, err
		}
	}
	if o.newEncoder == nil {
		o.newEncoder = func(set *charset.Charset) *lineEncoder { return &lineEncoder{print: o.newPrinter(), set: set} }
	}
	return &Target{
		Extension:  o.extension + compression.Extension(),
		NewEncoder: func() Encoder { return o.newEncoder(set) },
		NewWriter: func(w io.Writer) (Writer, error) {
			out := compression.NewWriter(w, codec.WriterOptions{Concurrency: opts.Jobs})
			lines := &lineWriter{out: out, guardMark: len(header) == 0 && !opts.Lossy}
			return lines, lines.write(header)
		},
	}, nil
}

type lineEncoder struct {
	print Printer
	// complete, if set, writes text with what print left out of it.
	complete   func(text []byte, write func([]byte) error) error
	set        *charset.Charset
	text, utf8 []byte
}

func (e *lineEncoder) Encode(b *record.Batch) (err error) {
	if e.set == nil {
		e.text, err = e.print.Into(e.text, b)
		return err
	}
	if e.utf8, err = e.print.Into(e.utf8, b); err != nil {
		return err
	}
	if e.text, err = e.set.AppendEncoded(e.text[:0], e.utf8); err == nil {
		return nil
	}
	for i := range b.Len() {
		e.utf8, _ = e.print(e.utf8[:0], b.Slice(i, i+1))
		if _, err := e.set.AppendEncoded(e.text[:0], e.utf8); err != nil {
			return b.Fail(i, err)
		}
	}
	return err
}

type lineWriter struct {
	out *codec.Writer
	// guardMark holds until the first byte. A reader drops one U+FEFF there, so a record's own needs another before it.
	guardMark bool
}

func (w *lineWriter) Write(encoder Encoder) error {
	e := encoder.(*lineEncoder)
	if e.complete != nil {
		return e.complete(e.text, w.write)
	}
	return w.write(e.text)
}

func (w *lineWriter) write(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	if w.guardMark && bytes.HasPrefix(text, []byte(byteOrderMark)) {
		if _, err := w.out.Write([]byte(byteOrderMark)); err != nil {
			return err
		}
	}
	w.guardMark = false
	_, err := w.out.Write(text)
	return err
}

func (w *lineWriter) Close() error { return w.out.Close() }
