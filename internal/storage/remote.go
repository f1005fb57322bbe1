package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/hfmt/hfmt/record"
)

// readTries is how many streams in a row may break without giving a byte.
const readTries = 3

// rangeSource serves stretches of remote files.
type rangeSource interface {
	// openRange streams f from start to end, or fails if f is no longer that version.
	openRange(ctx context.Context, f remoteFile, start, end int64) (io.ReadCloser, error)
	// stride is the most that one stream carries: a multiple of pageSize. Strides are fetched side by side.
	stride() int64
}

// remoteFile is one version of one file.
type remoteFile struct {
	source  rangeSource
	path    string
	version string
	size    int64
}

// rangeStream is an open request. A nil one is closed.
type rangeStream struct {
	body io.ReadCloser
	end  int64
}

func (s *rangeStream) close() {
	if s != nil {
		_ = s.body.Close() // nothing was written, so nothing can be lost
	}
}

// fill reads p at off, from stream if that is not nil. It returns the stream if it has more.
func (f remoteFile) fill(ctx context.Context, p []byte, off int64, stream *rangeStream) (*rangeStream, error) {
	for failures := 0; ; {
		if stream == nil {
			stride := f.source.stride()
			end := min(f.size, (off/stride+1)*stride)
			body, err := f.source.openRange(ctx, f, off, end)
			if err != nil {
				return nil, err
			}
			stream = &rangeStream{body: body, end: end}
		}
		n, err := io.ReadFull(stream.body, p)
		if p, off = p[n:], off+int64(n); err == nil && off < stream.end {
			return stream, nil
		}
		stream.close()
		if stream = nil; err == nil {
			return nil, nil
		} else if n > 0 {
			failures = 0
		}
		if failures++; failures == readTries {
			// Not wrapped: a connection's EOF must not pass for the file's.
			return nil, fmt.Errorf("the server did not deliver: %s", Redact(err.Error()))
		}
	}
}

// remoteReader reads a file through the cache.
type remoteReader struct {
	ctx   context.Context
	cache *cache
	file  remoteFile
	name  string
}

func openRemote(ctx context.Context, system remoteSystem, path string, f File) (Reader, error) {
	if f.Version == "" {
		e, err := system.stat(ctx, path)
		if err != nil {
			return nil, err
		}
		f.Size, f.Version = e.size, e.version
	}
	file := remoteFile{source: system, path: path, version: f.Version, size: f.Size}
	system.pages().opened(file)
	return &remoteReader{ctx: ctx, cache: system.pages(), file: file, name: f.Path}, nil
}

func (r *remoteReader) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, record.Locate(r.name, record.NoOffset, fs.ErrInvalid)
	}
	done := 0
	for done < len(p) {
		at := off + int64(done)
		if at >= r.file.size {
			return done, io.EOF
		}
		n, err := r.readPage(p[done:], at)
		if done += n; errors.Is(err, record.ErrUnsupported) || errors.Is(err, errOpenFile) {
			return done, record.Locate(r.name, record.NoOffset, err)
		} else if err != nil {
			return done, record.Locate(r.name, at, err)
		}
	}
	return done, nil
}

func (r *remoteReader) readPage(p []byte, off int64) (int, error) {
	page := r.cache.acquire(pageID{r.file, off / pageSize})
	defer r.cache.release(page)
	select {
	case <-page.ready:
	case <-r.ctx.Done():
		return 0, context.Cause(r.ctx)
	}
	if page.err != nil {
		return 0, page.err
	}
	return copy(p, page.data[off%pageSize:]), nil
}

// Close leaves the pages in the cache, since a file is often opened again.
func (r *remoteReader) Close() error { return nil }
