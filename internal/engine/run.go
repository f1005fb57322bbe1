package engine

import (
	"cmp"
	"context"
	"io"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/record"
)

const (
	// slotsPerJob bounds the batches in flight: enough for a core to finish a
	// piece while the piece before it is still being delivered.
	slotsPerJob = 5
	// bytesPerJob bounds them too, where records are large.
	bytesPerJob = 8 << 20
	// piecesPerJob bounds how far empty pieces, which hold no slot, may run ahead of their turn.
	piecesPerJob = 256
)

// tools is the state that working on one batch needs.
type tools struct {
	steps    steps
	consumer Consumer
}

// slot is the memory of one batch in flight.
type slot struct {
	tools
	batch       record.Batch
	at          Position
	size        int  // of the batch as it was read
	isEnd       bool // it stands for the end of a stream, and is not counted or reused
	ready       bool // read and processed
	undelivered bool
	err         error
}

// stream is a piece that is being read or delivered.
type stream struct {
	Piece
	at      Position // of its next batch
	last    bool     // of its partition
	lane    *lane
	reader  record.Reader
	busy    bool    // a worker is reading from it
	slots   []*slot // read and not yet delivered, in order
	records int64   // delivered, as they were read
	done    bool    // delivered to its end
}

// lane is a run of streams that are delivered in order.
type lane struct {
	streams  []*stream
	draining bool
}

// run is the state that a task's workers share.
type run struct {
	Task
	ctx    context.Context
	cancel context.CancelFunc
	next   func() (*stream, bool)

	mu      sync.Mutex
	changed sync.Cond
	open    []*stream // with batches left to read, in order
	issued  []*stream // not yet added to before, in order
	before  int64     // records of the same file ahead of issued[0]
	latest  *stream
	free    []*slot
	held    int // slots in flight
	bytes   int // in their batches
	waiting int // streams in lanes
	working int // workers inside advance
	failed  *stream
	err     error
}

// Jobs returns the number of cores that a setting of jobs stands for.
func Jobs(jobs int) int { return cmp.Or(jobs, runtime.GOMAXPROCS(0)) }

// Run gives every batch of src to the task. Of several faults, it returns the
// one that comes first in the source, with the record's number in its file.
func Run(ctx context.Context, src *Source, task Task) error {
	task.Jobs = Jobs(task.Jobs)
	next, stop := iter.Pull(streamsOf(src))
	defer stop()
	r := &run{Task: task, next: next}
	r.ctx, r.cancel = context.WithCancel(ctx)
	defer r.cancel()
	r.changed.L = &r.mu

	var workers sync.WaitGroup
	for range task.Jobs - 1 {
		workers.Go(r.work)
	}
	r.work()
	workers.Wait()
	for _, s := range r.open {
		_ = s.close() // abandoned; the reason is the run's result
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return r.result()
}

func streamsOf(src *Source) iter.Seq[*stream] {
	return func(yield func(*stream) bool) {
		pieces := 0
		for p, partition := range src.Partitions {
			// Each piece is held back until it is known whether another follows.
			var held *stream
			for piece := range partition {
				if held != nil && !yield(held) {
					return
				}
				held = &stream{Piece: piece, at: Position{Partition: p, Piece: pieces}}
				pieces++
			}
			if held == nil {
				held = &stream{Piece: Piece{Continues: true}, at: Position{Partition: p, Piece: pieces}}
				pieces++
			}
			held.last = true
			if !yield(held) {
				return
			}
		}
	}
}

func (r *run) work() {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.changed.Broadcast()
	var own tools
	for r.ctx.Err() == nil {
		s := r.choose()
		switch {
		case s != nil:
			r.advance(s, &own)
		case r.working == 0:
			return
		default:
			r.changed.Wait()
		}
	}
}

// choose returns the earliest stream that can be read from now, or nil.
func (r *run) choose() *stream {
	for _, s := range r.open {
		if !s.busy && r.wanted(s) && r.hasRoomFor(s) {
			return s
		}
	}
	if r.failed != nil || !r.hasRoom(slotsPerJob-1) || r.waiting >= r.Jobs*piecesPerJob {
		return nil
	}
	s, ok := r.next()
	if !ok {
		return nil
	}
	s.lane = &lane{}
	if r.latest != nil && (r.Order == Total || r.Order == ByPartition && !r.latest.last) {
		s.lane = r.latest.lane
	}
	s.lane.streams = append(s.lane.streams, s)
	r.waiting++
	r.latest, r.open, r.issued = s, append(r.open, s), append(r.issued, s)
	return s
}

// wanted reports whether s comes before any fault.
func (r *run) wanted(s *stream) bool { return r.failed == nil || s.at.Piece < r.failed.at.Piece }

// hasRoomFor keeps some room for streams at the head of their lane, which free the rest.
func (r *run) hasRoomFor(s *stream) bool {
	if s.lane.streams[0] != s {
		return r.hasRoom(slotsPerJob - 1)
	}
	return r.hasRoom(slotsPerJob) || len(s.slots) < min(2, r.Jobs) && r.held < r.Jobs*slotsPerJob
}

func (r *run) hasRoom(slotsEach int) bool {
	return r.held < r.Jobs*slotsEach && (r.bytes < r.Jobs*bytesPerJob || r.held < r.Jobs)
}

// advance reads one batch of s, processes it, and delivers what is then due.
func (r *run) advance(s *stream, own *tools) {
	r.working++
	sl := r.takeSlot()
	sl.at, s.busy, s.slots = s.at, true, append(s.slots, sl)
	s.at.Batch++

	r.mu.Unlock()
	err := s.read(r.ctx, &sl.batch)
	r.mu.Lock()

	s.busy = false
	if err == nil {
		sl.size = len(sl.batch.Data)
		r.bytes += sl.size
		r.changed.Signal()
		r.process(s, sl, own)
	} else {
		r.open = slices.DeleteFunc(r.open, func(other *stream) bool { return other == s })
		r.release(sl)
		sl = &slot{isEnd: true}
		if s.slots[len(s.slots)-1] = sl; err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			sl.err = err
		}
	}
	sl.ready = true
	r.drain(s.lane)
	r.working--
	r.changed.Broadcast()
}

func (r *run) takeSlot() *slot {
	r.held++
	last := len(r.free) - 1
	if last < 0 {
		return &slot{}
	}
	sl := r.free[last]
	r.free = r.free[:last]
	sl.ready, sl.undelivered, sl.err = false, false, nil
	return sl
}

func (r *run) release(sl *slot) {
	if !sl.isEnd {
		r.held, r.bytes, sl.size, r.free = r.held-1, r.bytes-sl.size, 0, append(r.free, sl)
		r.changed.Signal()
	}
}

// process runs the steps and the consumer without the lock. A result that must
// wait its turn lives in the slot's tools, any other in the worker's own.
func (r *run) process(s *stream, sl *slot, own *tools) {
	t := &sl.tools
	if r.Order == Unordered {
		t = own
	}
	if t.consumer == nil {
		t.steps, t.consumer = steps{}, r.NewConsumer()
	}
	r.mu.Unlock()
	defer r.mu.Lock()

	b, err := t.steps.apply(s.stage, &sl.batch)
	if sl.err = err; b == nil {
		return
	}
	sl.err = cmp.Or(t.consumer.Process(b, sl.at), sl.err)
	if r.Order == Unordered {
		sl.err = cmp.Or(t.consumer.Deliver(sl.at), sl.err)
	} else {
		sl.undelivered = true
	}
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
