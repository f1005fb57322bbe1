package diff

import (
	"bytes"
	"cmp"
	"context"
	"sync"

	"github.com/hfmt/hfmt/internal/engine"
)

// cursor walks one side's records. The side's run waits while its chunk is in use.
type cursor struct {
	chunks chan *chunk // closed after err is set
	used   chan struct{}
	err    error

	chunk *chunk // nil at the end
	at    int
}

func (c *comparison) inOrder(ctx context.Context) (Result, error) {
	var runs sync.WaitGroup
	defer runs.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var cursors [2]*cursor
	for side := range cursors {
		cur := &cursor{chunks: make(chan *chunk), used: make(chan struct{})}
		cursors[side] = cur
		runs.Go(func() {
			defer close(cur.chunks)
			cur.err = c.run(ctx, side, engine.Total, func() func(*chunk) error { return cur.lend })
		})
		defer cur.finish(cancel)
	}
	return c.walk(cursors[0], cursors[1])
}

func (c *cursor) lend(ch *chunk) error {
	if len(ch.ends) > 0 {
		c.chunks <- ch
		<-c.used
	}
	return nil
}

// next moves to the next record, if there is one.
func (c *cursor) next() error {
	if c.chunk != nil {
		if c.at++; c.at < len(c.chunk.ends) {
			return nil
		}
		c.used <- struct{}{}
	}
	if c.chunk, c.at = <-c.chunks, 0; c.chunk == nil {
		return c.err
	}
	return nil
}

// finish lets the side's run come to an end.
func (c *cursor) finish(cancel func()) {
	cancel()
	close(c.used)
	for range c.chunks { //nolint:revive // draining
	}
}

func (c *cursor) found(number int64) *Found {
	if c.chunk == nil {
		return nil
	}
	return c.chunk.found(c.at, number)
}

func (c *comparison) walk(a, b *cursor) (r Result, err error) {
	for {
		if err := cmp.Or(a.next(), b.next()); err != nil || a.chunk == nil && b.chunk == nil {
			return r, err
		}
		r.Records++
		if a.chunk != nil && b.chunk != nil && bytes.Equal(a.chunk.key(a.at), b.chunk.key(b.at)) {
			continue
		}
		if r.More = len(r.Differences) == c.Most; r.More {
			return r, nil
		}
		r.Differences = append(r.Differences, Difference{Sides: [2]*Found{a.found(r.Records), b.found(r.Records)}})
	}
}
