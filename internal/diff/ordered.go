package diff

import (
	"bytes"
	"cmp"
	"context"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/relay"
	"github.com/hfmt/hfmt/record"
)

// cursor walks one side's records. The side's run waits while its chunk is in use.
type cursor struct {
	run   *relay.Relay[*chunk]
	chunk *chunk // nil at the end
	at    int
}

func (c *comparison) inOrder(ctx context.Context) (Result, error) {
	var cursors [2]cursor
	for side := range cursors {
		cursors[side].run = relay.Start(ctx, func(ctx context.Context, lend func(*chunk) error) error {
			lendRecords := func(ch *chunk) error {
				if len(ch.ends) == 0 {
					return nil
				}
				return lend(ch)
			}
			return c.run(ctx, side, engine.Total, func() func(*chunk) error { return lendRecords })
		})
		defer cursors[side].finish()
	}
	return c.walk(&cursors[0], &cursors[1])
}

// next moves to the next record, if there is one.
func (c *cursor) next() error {
	if c.chunk != nil {
		if c.at++; c.at < len(c.chunk.ends) {
			return nil
		}
		c.run.GiveBack()
	}
	c.at = 0
	if c.chunk, _ = c.run.Next(); c.chunk == nil {
		return c.run.Err()
	}
	return nil
}

// finish lets the side's run come to an end.
func (c *cursor) finish() {
	c.run.Cancel()
	if c.chunk != nil {
		c.run.GiveBack()
	}
	c.run.Stop()
}

func (c *cursor) record() *record.Batch {
	if c.chunk == nil {
		return nil
	}
	return c.chunk.record(c.at)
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
		var d Difference
		d.describe(r.Records, [2]*record.Batch{a.record(), b.record()})
		r.Differences = append(r.Differences, d)
	}
}
