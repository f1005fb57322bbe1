package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hfmt/hfmt/internal/testkit"
)

// slowSource serves one run of bytes as every file, a second after it is asked.
type slowSource struct {
	data               []byte
	breakAfter         int64 // bytes of each stream; 0: never
	opened, open, sent atomic.Int64
}

func (s *slowSource) stride() int64 { return 2 << 20 }

func (s *slowSource) openRange(ctx context.Context, _ remoteFile, start, end int64) (io.ReadCloser, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(time.Second):
	}
	s.opened.Add(1)
	s.open.Add(1)
	var body io.Reader = bytes.NewReader(s.data[start:end])
	if s.breakAfter != 0 {
		body = io.MultiReader(io.LimitReader(body, s.breakAfter), iotest.ErrReader(io.ErrUnexpectedEOF))
	}
	return slowStream{body, s}, nil
}

type slowStream struct {
	io.Reader
	source *slowSource
}

func (s slowStream) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	s.source.sent.Add(int64(n))
	return n, err
}

func (s slowStream) Close() error {
	s.source.open.Add(-1)
	return nil
}

var sample = sync.OnceValue(func() []byte { return testkit.Noise(40<<20 + 321) })

// withSource runs test on a fake clock, and checks that the cache kept its bounds and closed its streams.
func withSource(t *testing.T, test func(*testing.T, *slowSource, *remoteReader)) {
	synctest.Test(t, func(t *testing.T) {
		source, c := &slowSource{data: sample()}, newCache(2)
		test(t, source, &remoteReader{ctx: t.Context(), cache: c, name: "f", file: remoteFile{source: source, size: int64(len(source.data))}})
		synctest.Wait()
		if len(c.pages) > c.maxAhead+c.maxUsed {
			t.Errorf("%d pages are held", len(c.pages))
		}
		c.close()
		if synctest.Wait(); source.open.Load() != 0 {
			t.Errorf("%d streams are left open", source.open.Load())
		}
	})
}

func checkRead(r *remoteReader, p []byte, off int) error {
	n, err := r.ReadAt(p, int64(off))
	want := sample()[min(off, int(r.file.size)):min(off+len(p), int(r.file.size))]
	if !bytes.Equal(p[:n], want) || errors.Is(err, io.EOF) != (n < len(p)) {
		return fmt.Errorf("%d bytes at %d: got %d bytes, want %d others: %w", len(p), off, n, len(want), err)
	}
	return nil
}

func TestRangesInOrderAreFetchedOnceAndAhead(t *testing.T) {
	withSource(t, func(t *testing.T, source *slowSource, r *remoteReader) {
		start := time.Now()
		var group errgroup.Group
		for from := 0; from < len(source.data); from += 1 << 20 {
			if from%(3<<20) == 0 {
				must(t, group.Wait())
			}
			group.Go(func() (err error) {
				p := make([]byte, 64<<10+100)
				for off := from; off <= from+1<<20 && err == nil; off += 64 << 10 {
					err = checkRead(r, p, off)
				}
				return err
			})
		}
		must(t, group.Wait())
		if sent, waits := source.sent.Load(), time.Since(start)/time.Second; sent != r.file.size || source.opened.Load() > 30 || waits > 12 {
			t.Errorf("fetched %d bytes in %d requests and %d waits", sent, source.opened.Load(), waits)
		}
	})
}

func TestRandomReadsOverStreamsThatBreak(t *testing.T) {
	withSource(t, func(t *testing.T, source *slowSource, r *remoteReader) {
		source.breakAfter = 100000
		var group errgroup.Group
		for seed := range uint64(8) {
			group.Go(func() (err error) {
				random, p := rand.New(rand.NewPCG(seed, 0)), make([]byte, 600000)
				for i := 0; i < 40 && err == nil; i++ {
					err = checkRead(r, p[:1+random.IntN(len(p))], random.IntN(len(source.data)+100000))
				}
				return err
			})
		}
		must(t, group.Wait())
	})
}

func TestAPeekFetchesOnePage(t *testing.T) {
	withSource(t, func(t *testing.T, source *slowSource, r *remoteReader) {
		must(t, errors.Join(checkRead(r, make([]byte, 100), 0), checkRead(r, make([]byte, 100), 20<<20)))
		if time.Sleep(time.Minute); source.sent.Load() != 2*pageSize {
			t.Errorf("fetched %d bytes", source.sent.Load())
		}
	})
}

func TestSmallFilesAreFetchedAhead(t *testing.T) {
	withSource(t, func(t *testing.T, source *slowSource, r *remoteReader) {
		start := time.Now()
		for i := range 160 {
			r.cache.expect(remoteFile{source: source, path: fmt.Sprint(i), size: 1000})
		}
		for _, r.file = range r.cache.listed {
			r.cache.opened(r.file)
			must(t, checkRead(r, make([]byte, 4096), 0))
		}
		if waits := time.Since(start) / time.Second; waits > 20 || source.opened.Load() != 160 {
			t.Errorf("%d requests and %d waits", source.opened.Load(), waits)
		}
	})
}

func TestADeadStreamIsNotTheEndOfTheFile(t *testing.T) {
	withSource(t, func(t *testing.T, source *slowSource, r *remoteReader) {
		source.breakAfter = -1
		_, err := r.ReadAt(make([]byte, 10), 5)
		if wantError(t, err, "f: byte 5: the server did not deliver"); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%v passes for the end", err)
		}
		source.breakAfter = 0
		must(t, checkRead(r, make([]byte, 10), 5))
	})
}

func TestAReadEndsWithItsContext(t *testing.T) {
	withSource(t, func(t *testing.T, _ *slowSource, r *remoteReader) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		r.ctx = ctx
		if _, err := r.ReadAt(make([]byte, 10), 0); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
