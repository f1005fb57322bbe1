package codec

import (
	"io"
	"slices"

	"github.com/hfmt/hfmt/codec/internal/bzblock"
	"github.com/hfmt/hfmt/internal/ordered"
)

// maxBzip2Block is more than the stored size of a block of 900,000 longest codes.
const maxBzip2Block = 3 << 20

// lookahead decodes what lies between one bzip2 mark and the next, on several cores.
type lookahead struct {
	concurrency, width int // as asked for, and the queue's
	queue              *ordered.Queue[*guess]
	scanned            int64 // bit position at which the next guess starts
	ready              []*guess
	free               []*guess
}

// guess is a stretch of the stream that may be one block.
type guess struct {
	start  int64 // bit position
	stored []byte
	block  bzblock.Block
	err    error
}

func (l *lookahead) reset(concurrency int) {
	if l.queue != nil {
		_ = l.queue.Flush() // a guess keeps its error to itself
	}
	l.concurrency, l.scanned = concurrency, 0
	l.free, l.ready = append(l.free, l.ready...), l.ready[:0]
}

// take returns the guess that starts at a block's true position. It is valid until the next call.
func (l *lookahead) take(w *bitWindow, position int64) *guess {
	if l.queue == nil || l.width != l.concurrency {
		l.queue, l.width = ordered.New(l.concurrency, decodeGuess, l.finish), l.concurrency
	}
	// Every mark starts a guess, so there is one for position, or will be.
	l.scanned = max(l.scanned, position)
	for {
		for len(l.ready) > 0 {
			g := l.ready[0]
			l.ready, l.free = slices.Delete(l.ready, 0, 1), append(l.free, g)
			if g.start == position {
				return g
			}
		}
		if len(w.from(l.scanned, 1)) > 0 {
			l.submit(w)
		} else {
			_ = l.queue.Flush()
		}
	}
}

func (l *lookahead) submit(w *bitWindow) {
	var g *guess
	if last := len(l.free) - 1; last >= 0 {
		g, l.free = l.free[last], l.free[:last]
	} else {
		g = new(guess)
	}
	if mark, _ := w.peek(l.scanned, bzblock.MarkBits); mark == bzblock.EndMark {
		l.scanned = w.nextMark(l.scanned) // a trailer would leave a core idle
	}
	g.start, l.scanned = l.scanned, w.nextMark(l.scanned)
	g.stored = append(g.stored[:0], w.from(g.start, 0)[:(l.scanned+7)/8-g.start/8]...)
	*l.queue.Job() = g
	_ = l.queue.Submit()
}

func decodeGuess(job **guess) error {
	g := *job
	g.err = g.block.Decode(g.stored, int(g.start%8))
	return nil
}

func (l *lookahead) finish(job **guess) error {
	l.ready = append(l.ready, *job)
	return nil
}

// bitWindow holds the stored bytes from the current block on, and addresses them by bit.
type bitWindow struct {
	in   *input
	base int64 // the stored offset of data
	data []byte
}

// from returns the bytes at hand from the one that holds position: at least n, unless the input ends first.
func (w *bitWindow) from(position int64, n int) []byte {
	start := int(position/8 - w.base)
	for len(w.data) < start+n && !w.in.atEnd() {
		more := w.in.peek(1)
		more = more[:min(len(more), inputBufferSize)]
		w.data = append(w.data, more...)
		w.in.skip(len(more))
	}
	return w.data[start:]
}

func (w *bitWindow) peek(position int64, n int) (uint64, error) {
	skip := int(position % 8)
	data := w.from(position, (skip+n+7)/8)
	if 8*len(data) < skip+n {
		return 0, io.ErrUnexpectedEOF
	}
	return bzblock.Peek(data, skip, n), nil
}

func (w *bitWindow) discardBefore(position int64) {
	if n := int(position/8 - w.base); n > len(w.data)/2 {
		w.base, w.data = w.base+int64(n), append(w.data[:0], w.data[n:]...)
	}
}

// nextMark returns the position of the first mark after the given one. Failing
// that, it returns the input's end or a place that no block could reach.
func (w *bitWindow) nextMark(after int64) int64 {
	origin, from := after&^7, int(after%8)+1
	for have := 0; ; {
		data := w.from(after, have+1)
		if found := bzblock.FindMark(data, from); found >= 0 {
			return origin + int64(found)
		}
		if len(data) == have {
			return origin + 8*int64(have)
		}
		have, from = len(data), max(from, 8*len(data)-bzblock.MarkBits+1)
		if have > maxBzip2Block {
			return origin + int64(from)
		}
	}
}
