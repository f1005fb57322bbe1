package codec

import (
	"io"
	"io/fs"
	"slices"

	"github.com/hfmt/hfmt/internal/ordered"
)

const (
	// smallStream is the size up to which a Writer's buffer grows only as needed.
	smallStream = 64 << 10
	// manyPieces in one Write are worth waiting for, which spares copying them.
	manyPieces = 8
)

// WriterOptions tunes a [Writer].
type WriterOptions struct {
	Concurrency int // pieces compressed at once; 0: 1. The output does not depend on it.
}

// Writer compresses what it is given into the bytes that [Codec.Compress] would
// make of it all. It writes to its destination only inside Write and Close.
type Writer struct {
	codec       *Codec
	dst         io.Writer
	concurrency int
	queue       *ordered.Queue[piece] // nil until a stream has a second piece
	started     bool                  // this stream has one
	plain       []byte                // the piece being filled
	history     []byte                // the end of the piece before it
	summary     summary
	err         error
}

type piece struct {
	history, plain, stored []byte
	own                    []byte // holds plain, unless that is the caller's
	first, last            bool
	start                  int // of the piece in stored, after any header
}

// NewWriter returns a Writer that writes one stream to w. Close completes it.
func (c *Codec) NewWriter(w io.Writer, options WriterOptions) *Writer {
	return &Writer{codec: c, dst: w, concurrency: options.Concurrency}
}

// Reset starts another stream, to dst, and drops any that is not complete. A closed Writer's memory is used again.
func (w *Writer) Reset(dst io.Writer) {
	if w.err != fs.ErrClosed { //nolint:errorlint // a wrapped one comes from the destination
		w.queue = nil
	}
	*w = Writer{codec: w.codec, dst: dst, concurrency: w.concurrency, queue: w.queue, plain: w.plain[:0], history: w.history[:0]}
}

// Write compresses p. The first error sticks.
func (w *Writer) Write(p []byte) (n int, err error) {
	if w.err == nil && w.codec == nil {
		n, w.err = w.dst.Write(p)
		return n, w.err
	}
	for w.err == nil && n < len(p) {
		room := w.codec.pieceSize - len(w.plain)
		if room == 0 {
			w.err = w.submitOwn(false)
			continue
		}
		if len(w.plain) == 0 && len(p)-n > manyPieces*room {
			n += w.compressInPlace(p[n:])
			continue
		}
		part := p[n:min(len(p), n+room)]
		if w.started || len(w.plain) >= smallStream {
			w.plain = slices.Grow(w.plain, room)
		}
		w.plain = append(w.plain, part...)
		n += len(part)
	}
	return n, w.err
}

// compressInPlace takes whole pieces without copying them, and returns their size. It leaves some of p, which may be the last piece.
func (w *Writer) compressInPlace(p []byte) (n int) {
	for size := w.codec.pieceSize; w.err == nil && len(p)-n > size; n += size {
		w.err = w.submit(p[n:n+size], false)
	}
	w.err = w.queue.Flush() // the caller may change p afterwards
	return n
}

// Close completes the stream. It does not close the destination.
func (w *Writer) Close() error {
	if w.err == fs.ErrClosed { //nolint:errorlint // a wrapped one comes from the destination
		return nil
	}
	if w.err == nil && w.codec != nil {
		w.err = w.writeLast()
	}
	if w.err != nil {
		return w.err
	}
	w.err = fs.ErrClosed
	return nil
}

func (w *Writer) writeLast() error {
	if !w.started {
		_, err := w.dst.Write(w.codec.Compress(nil, w.plain))
		return err
	}
	if err := w.submitOwn(true); err != nil {
		return err
	}
	return w.queue.Flush()
}

func (w *Writer) nextPiece() *piece {
	if w.queue == nil {
		w.queue = ordered.New(w.concurrency, w.codec.compressPiece, w.writePiece)
	}
	return w.queue.Job()
}

func (w *Writer) submitOwn(last bool) error {
	p := w.nextPiece()
	p.own, w.plain = w.plain, p.own[:0]
	return w.submit(p.own, last)
}

func (w *Writer) submit(plain []byte, last bool) error {
	p := w.nextPiece()
	p.plain, p.first, p.last, w.started = plain, !w.started, last, true
	p.history, w.history = w.history, append(p.history[:0], deflateHistory(plain)...)
	return w.queue.Submit()
}

func (s *scheme) compressPiece(p *piece) error {
	e := s.compressor()
	defer s.encoders.Put(e)
	p.stored = p.stored[:0]
	if p.first {
		p.stored = e.appendHeader(p.stored)
	}
	p.start = len(p.stored)
	p.stored = e.appendPiece(p.stored, p.history, p.plain, p.last)
	return nil
}

func (w *Writer) writePiece(p *piece) error {
	e := w.codec.compressor()
	p.stored = e.join(&w.summary, p.stored, p.start, p.plain)
	if p.last {
		p.stored = e.appendTrailer(p.stored, &w.summary)
	}
	w.codec.encoders.Put(e)
	p.plain = nil
	_, err := w.dst.Write(p.stored)
	return err
}
