package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/hfmt/hfmt/internal/scratch"
)

const (
	chunkSize   = 64 << 10 // what a pipe usually holds
	chunksAhead = 16
	keptInRAM   = 4 << 20
)

// pipe lets a stream be read from its start again: while its format is being
// found and, if it is retained, for any number of passes.
type pipe struct {
	source  io.ReadCloser
	start   sync.Once
	chunks  chan []byte // closed after err is set
	spent   chan []byte
	stopped chan struct{}
	err     error

	mu       sync.Mutex
	chunk    []byte // being read from
	unread   []byte // of chunk
	taken    int64  // from the source
	retained bool
	begun    bool // the records are being read, so only a retained pipe still keeps a copy
	kept     int64
	spooled  int64 // its size, once all of it is kept
	memory   []byte
	overflow *scratch.File
}

func newPipe(source io.ReadCloser) *pipe {
	return &pipe{
		source: source, stopped: make(chan struct{}),
		chunks: make(chan []byte, chunksAhead), spent: make(chan []byte, chunksAhead+2),
	}
}

// pump reads on its own goroutine, since a read that waits for a pipe cannot be cancelled.
func (p *pipe) pump() {
	defer close(p.chunks)
	for p.err == nil {
		var chunk []byte
		select {
		case chunk = <-p.spent:
		default:
			chunk = make([]byte, chunkSize)
		}
		var n int
		n, p.err = p.source.Read(chunk[:chunkSize])
		select {
		case p.chunks <- chunk[:n]:
		case <-p.stopped:
			return
		}
	}
}

func (p *pipe) retain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retained = true
}

func (p *pipe) begin() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.begun = true
}

func (p *pipe) close() {
	close(p.stopped)
	_ = p.source.Close() // it was only read
	if p.overflow != nil {
		_ = p.overflow.Close()
	}
}

// reader returns the stream from its start, and keeps progress at the furthest byte read.
func (p *pipe) reader(ctx context.Context, progress *atomic.Int64) io.Reader {
	p.start.Do(func() { go p.pump() })
	return &pipeReader{pipe: p, ctx: ctx, progress: progress}
}

// spool keeps all that stream, one of the pipe's readers, has left to give, and returns the whole copy.
func (p *pipe) spool(stream io.Reader) (_ io.ReaderAt, size int64, err error) {
	p.retain()
	if p.spooled == 0 {
		if size, err = io.Copy(io.Discard, stream); err != nil {
			return nil, 0, err
		}
		p.spooled = size
	}
	return p, p.spooled, nil
}

// ReadAt reads a spooled pipe.
func (p *pipe) ReadAt(buf []byte, offset int64) (int, error) {
	inMemory := int64(len(p.memory))
	n := copy(buf, p.memory[min(offset, inMemory):])
	switch {
	case n == len(buf):
		return n, nil
	case p.overflow == nil:
		return n, io.EOF
	}
	more, err := p.overflow.ReadAt(buf[n:], offset+int64(n)-inMemory)
	return n + more, err
}

type pipeReader struct {
	*pipe
	ctx      context.Context
	progress *atomic.Int64
	offset   int64
}

func (r *pipeReader) Read(buf []byte) (n int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.offset < int64(len(r.memory)):
		n = copy(buf, r.memory[r.offset:])
	case r.offset < r.kept:
		n, err = r.overflow.ReadAt(buf[:min(int64(len(buf)), r.kept-r.offset)], r.offset-int64(len(r.memory)))
	case r.offset < r.taken:
		err = errors.New("a pipe can be read only once; save it to a file")
	default:
		n, err = r.take(r.ctx, buf)
		r.taken += int64(n)
		if n > 0 && (!r.begun || r.retained || r.offset < keptInRAM) && r.kept == r.offset {
			err = r.keep(buf[:n])
		}
	}
	r.offset += int64(n)
	r.progress.Store(r.offset)
	return n, err
}

// take waits for some bytes, and then adds those that are there already.
func (p *pipe) take(ctx context.Context, buf []byte) (n int, err error) {
	for n < len(buf) {
		if len(p.unread) == 0 {
			if n > 0 && len(p.chunks) == 0 {
				break
			}
			if p.chunk != nil {
				p.spent <- p.chunk
				p.chunk = nil
			}
			select {
			case <-ctx.Done():
				return n, context.Cause(ctx)
			case chunk, more := <-p.chunks:
				if !more {
					return n, p.err
				}
				p.chunk, p.unread = chunk, chunk
			}
		}
		copied := copy(buf[n:], p.unread)
		n, p.unread = n+copied, p.unread[copied:]
	}
	return n, nil
}

func (p *pipe) keep(b []byte) (err error) {
	if len(p.memory) < keptInRAM {
		p.memory = append(p.memory, b...)
		p.kept += int64(len(b))
		return nil
	}
	if p.overflow == nil {
		p.overflow, err = scratch.Create("")
	}
	if err == nil {
		_, err = p.overflow.Write(b)
	}
	if err != nil {
		return fmt.Errorf("keeping a copy of the pipe, which may be read twice: %w; set TMPDIR to a place with room", err)
	}
	p.kept += int64(len(b))
	return nil
}
