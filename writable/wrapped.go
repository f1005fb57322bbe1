package writable

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/hfmt/hfmt/record"
)

// sized is a value after the number of bytes that it takes.
type sized struct {
	extent
	shape
}

func (s *sized) read(d *decoder) {
	if n, present := s.open(d); present {
		maps := d.maps
		d.maps = nil // new ids could change the size
		d.within(n, s.shape)
		d.maps = maps
	}
}

func (s *sized) write(e *encoder, v record.Value) {
	if start := len(e.buf); !s.wroteNull(e, v.Kind() == record.Null) {
		s.shape.write(e, v)
		s.measure(e, start)
	}
}

// compressed is a value inside a gzip or zlib stream that takes all that is left.
type compressed struct {
	shape
	gzip bool
}

// inflation is a decoder's state for compressed values.
type inflation struct {
	source bytes.Reader
	gzip   gzip.Reader
	zlib   io.ReadCloser
	spare  []byte
	total  int // inflated for the current value
}

func (s *compressed) read(d *decoder) {
	start := d.at
	plain, err := d.inflation.inflate(d.take(int64(d.Len())), s.gzip, d.limits)
	switch {
	case errors.Is(err, record.ErrLimit):
		d.Fail(err)
	case err != nil:
		d.failAt(start, "cannot decompress: %v", err)
	}
	if d.err != nil {
		return
	}
	outer := d.Input
	d.Input = Input{data: plain}
	s.shape.read(d)
	if d.expectEnd(); d.err != nil {
		outer.at = start
		outer.Fail(d.fault())
		outer.unread = nil
	}
	if d.Input = outer; cap(plain) <= record.BatchSize {
		d.inflation.spare = plain
	}
}

func (z *inflation) inflate(stored []byte, isGzip bool, limits record.Limits) (plain []byte, err error) {
	z.source.Reset(stored)
	var r io.Reader
	switch {
	case isGzip:
		r, err = &z.gzip, z.gzip.Reset(&z.source)
	case z.zlib == nil:
		z.zlib, err = zlib.NewReader(&z.source)
		r = z.zlib
	default:
		r, err = z.zlib, z.zlib.(zlib.Resetter).Reset(&z.source, nil)
	}
	plain, z.spare = z.spare[:0], nil
	for err == nil {
		var n int
		plain = slices.Grow(plain, max(512, len(plain)/2))
		n, err = r.Read(plain[len(plain):cap(plain)])
		if plain, z.total = plain[:len(plain)+n], z.total+n; z.total > limits.MaxRecordSize() {
			return nil, limits.RecordTooLarge()
		}
		if errors.Is(err, io.EOF) && z.source.Len() == 0 {
			return plain, nil
		}
	}
	return nil, err
}

type deflater interface {
	io.WriteCloser
	Reset(io.Writer)
}

var (
	gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	zlibWriters = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}
)

func (s *compressed) write(e *encoder, v record.Value) {
	start, pool := len(e.buf), &zlibWriters
	if s.shape.write(e, v); e.err != nil {
		return
	}
	if s.gzip {
		pool = &gzipWriters
	}
	w := pool.Get().(deflater)
	defer pool.Put(w)
	e.stream.Reset()
	w.Reset(&e.stream)
	_, err := w.Write(e.buf[start:])
	e.Fail(errors.Join(err, w.Close()))
	e.buf = append(e.buf[:start], e.stream.Bytes()...)
}
