package engine

import (
	"context"
	"io"
	"iter"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/record"
)

// stream is a piece that is being read or delivered.
type stream struct {
	Piece
	at      Position // of its next batch
	last    bool     // of its partition
	feed    *feed
	lane    *lane
	reader  record.Reader
	busy    bool    // a worker is reading from it
	slots   []*slot // read and not yet delivered, in order
	records int64   // delivered, as they were read
	done    bool    // delivered to its end
}

// read fills b. After an error, io.EOF included, the reader is closed.
func (s *stream) read(ctx context.Context, b *record.Batch) (err error) {
	if s.Open == nil {
		return io.EOF
	}
	if s.reader == nil {
		if s.reader, err = s.Open(ctx); err != nil {
			return err
		}
	}
	err = s.reader.ReadBatch(b)
	if err == nil {
		return nil
	}
	if closeErr := s.close(); closeErr != nil && err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return closeErr
	}
	return err
}

func (s *stream) close() error { return batches.Close(s.reader) }

// feed gives out the pieces of one partition after another. The feeds of a run share the partitions.
type feed struct {
	next   func() (*stream, bool)
	stop   func()
	latest *stream
}

// feedsOf returns n feeds, which must be pulled one at a time.
func feedsOf(src *Source, n int) (feeds []*feed) {
	taken, pieces := 0, 0
	for range n {
		f := new(feed)
		f.next, f.stop = iter.Pull(func(yield func(*stream) bool) {
			start := func(piece Piece, partition int) *stream {
				pieces++
				return &stream{Piece: piece, feed: f, at: Position{Partition: partition, Piece: pieces - 1}}
			}
			for taken < len(src.Partitions) {
				p := taken
				taken++
				// Each piece is held back until it is known whether another follows.
				var held *stream
				for piece := range src.Partitions[p] {
					if held != nil && !yield(held) {
						return
					}
					held = start(piece, p)
				}
				if held == nil {
					held = start(Piece{Continues: true}, p)
				}
				if held.last = true; !yield(held) {
					return
				}
			}
		})
		feeds = append(feeds, f)
	}
	return feeds
}

// inPartition reports whether the feed's next piece belongs with its latest.
func (f *feed) inPartition() bool { return f.latest != nil && !f.latest.last }
