package writable

import (
	"bytes"
	"errors"
	"io"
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
	d.Input, d.size = Input{data: plain}, d.size+len(plain)
	s.shape.read(d)
	if d.expectEnd(); d.err != nil {
		outer.at = start
		outer.Fail(d.fault())
		outer.unread = nil
	}
	if d.Input = outer; cap(plain) <= 2*record.BatchSize {
		d.inflation.spare = plain
	}
}

// inflate measures a large value before it makes room for it, so that one past the limit is refused in little memory.
func (z *inflation) inflate(stored []byte, isGzip bool, limits record.Limits) ([]byte, error) {
	room := limits.MaxRecordSize() - z.total
	r, err := z.open(stored, isGzip)
	if err != nil {
		return nil, err
	}
	plain, err := record.AppendRead(z.spare[:0], r, record.BatchSize)
	size := int64(len(plain))
	if z.spare = nil; err == nil {
		var more int64
		more, err = io.CopyN(io.Discard, r, int64(room)+1)
		size += more
	}
	switch z.total += int(size); {
	case size > int64(room):
		return nil, limits.RecordTooLarge()
	case !errors.Is(err, io.EOF):
		return nil, err
	case z.source.Len() > 0:
		return nil, errors.New("bytes follow the stream")
	case size == int64(len(plain)):
		return plain, nil
	}
	if r, err = z.open(stored, isGzip); err != nil {
		return nil, err
	}
	return record.AppendRead(make([]byte, 0, size), r, int(size))
}

func (z *inflation) open(stored []byte, isGzip bool) (r io.Reader, err error) {
	z.source.Reset(stored)
	switch {
	case isGzip:
		return &z.gzip, z.gzip.Reset(&z.source)
	case z.zlib == nil:
		z.zlib, err = zlib.NewReader(&z.source)
		return z.zlib, err
	default:
		return z.zlib, z.zlib.(zlib.Resetter).Reset(&z.source, nil)
	}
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
