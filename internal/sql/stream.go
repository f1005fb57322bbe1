package sql

import (
	"cmp"
	"context"
	"io"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/relay"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// rowReader gives rows of cells, each valid until the next, and then io.EOF.
type rowReader interface {
	// next returns a row and its number in the table.
	next() (row record.Value, number int64, err error)
	close()
}

// stream is a scan that other cores keep ahead of.
type stream struct {
	chunks  *relay.Relay[*chunk]
	sorted  *shuffle.Result // that it reads, or nil
	current *chunk
	at      int
	before  int64 // records of the table ahead of the current chunk
}

// chunk is the consumer that lends one batch to a stream's reader.
type chunk struct {
	lend     func(*chunk) error
	selector *selector // nil: the batches are rows of cells already
	rows     *record.Rows
	read     int
}

// startStream reads src in order, through the selectors that newSelector makes.
func (c *connection) startStream(src *engine.Source, newSelector func() *selector) *stream {
	return &stream{chunks: relay.Start(c.ctx, func(ctx context.Context, lend func(*chunk) error) error {
		newChunk := func() engine.Consumer { return &chunk{lend: lend, selector: newSelector()} }
		return cmp.Or(engine.Run(ctx, src, engine.Task{Order: engine.Total, Jobs: c.Jobs, NewConsumer: newChunk}), io.EOF)
	})}
}

// scan starts on the rows of a plan, whatever its keys.
func (c *connection) scan(p *plan) (*stream, error) {
	selector := func() *selector { return newSelector(p, c.query.trace) }
	if len(p.order) == 0 {
		return c.startStream(p.table.source, selector), nil
	}
	return c.sorted(p.table.source.Then(nil, func() engine.Step { return selector().toCells }), p.sortKey)
}

func (c *connection) sorted(rows *engine.Source, order func() shuffle.KeyFunc) (*stream, error) {
	sorted, err := shuffle.Run(c.ctx, rows, shuffle.Op{Order: order, Partitions: 1}, c.share())
	if err != nil {
		return nil, err
	}
	s := c.startStream(sorted.Source, func() *selector { return nil })
	s.sorted = sorted
	return s, nil
}

// share returns what one scan may use, since all of a query's scans may be open at once.
func (c *connection) share() shuffle.Options {
	opts := c.Options.Options
	opts.Memory = max(cmp.Or(opts.Memory, shuffle.DefaultMemory)/int64(max(len(c.query.trace.tables), 1)), 1)
	return opts
}

func (c *chunk) Process(b *record.Batch, _ engine.Position) (err error) {
	out := b
	if c.selector != nil {
		out, err = c.selector.toCells(b)
	} else {
		err = b.Decode()
	}
	c.rows, c.read = &out.Rows, b.Len()
	return err
}

func (c *chunk) Deliver(engine.Position) error { return c.lend(c) }

func (s *stream) next() (record.Value, int64, error) {
	for s.current == nil || s.at == s.current.rows.Len() {
		if !s.nextChunk() {
			return record.Value{}, 0, s.chunks.Err()
		}
	}
	at, number := s.at, s.at
	if s.at++; s.current.selector != nil {
		number = int(s.current.selector.kept[at])
	}
	return s.current.rows.At(at).Value, s.before + int64(number), nil
}

func (s *stream) nextChunk() bool {
	if s.current != nil {
		s.before += int64(s.current.read)
		s.chunks.GiveBack()
	}
	s.at = 0
	s.current, _ = s.chunks.Next()
	return s.current != nil
}

func (s *stream) close() {
	s.chunks.Cancel()
	for s.nextChunk() { // it waits for the other cores to end
	}
	if s.sorted != nil {
		_ = s.sorted.Close() // only temporary data is lost
	}
}
