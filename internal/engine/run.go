package engine

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/hfmt/hfmt/record"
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
	size        int  // of the batch as it was read, or is likely to be
	isEnd       bool // it stands for the end of a stream, and is not counted or reused
	ready       bool // read and processed
	undelivered bool
	err         error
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
	feeds  []*feed

	mu       sync.Mutex
	changed  sync.Cond
	open     []*stream // with batches left to read, in order
	issued   []*stream // not yet added to before, in order
	counted  int       // partitions that have been added to before
	before   int64     // records of the same file ahead of issued[0]
	free     []*slot
	held     int // slots in flight
	bytes    int // in their batches
	lastSize int // of the batch that was read last
	waiting  int // streams in lanes
	working  int // workers inside advance
	failed   *stream
	err      error
}

// Jobs returns the number of cores that a setting of jobs stands for.
func Jobs(jobs int) int { return cmp.Or(jobs, runtime.GOMAXPROCS(0)) }

// Run gives every batch of src to the task. Of several faults, it returns the
// one that comes first in the source, with the record's number in its file.
func Run(ctx context.Context, src *Source, task Task) error {
	task.Jobs = Jobs(task.Jobs)
	if task.Order != ByPartition || task.PartitionsAtOnce == 0 {
		task.PartitionsAtOnce = 1
	}
	r := &run{Task: task, feeds: feedsOf(src, task.PartitionsAtOnce)}
	for _, f := range r.feeds {
		defer f.stop()
	}
	r.ctx, r.cancel = context.WithCancel(ctx)
	defer r.cancel()
	r.changed.L = &r.mu

	var workers sync.WaitGroup
	for i := 1; i < task.Jobs; i++ {
		workers.Go(func() { r.work(r.feeds[i%len(r.feeds)]) })
	}
	r.work(r.feeds[0])
	workers.Wait()
	for _, s := range r.open {
		_ = s.close() // abandoned; the reason is the run's result
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return r.result()
}

func (r *run) work(home *feed) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.changed.Broadcast()
	var own tools
	for r.ctx.Err() == nil {
		s := r.choose(home)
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

// advance reads one batch of s, processes it, and delivers what is then due.
func (r *run) advance(s *stream, own *tools) {
	r.working++
	sl := r.takeSlot()
	sl.at, s.busy, s.slots = s.at, true, append(s.slots, sl)
	s.at.Batch++
	r.resize(sl, r.lastSize)

	r.mu.Unlock()
	err := s.read(r.ctx, &sl.batch)
	r.mu.Lock()

	s.busy = false
	if err == nil {
		r.lastSize = len(sl.batch.Data)
		r.resize(sl, r.lastSize)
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

func (r *run) resize(sl *slot, size int) { r.bytes, sl.size = r.bytes-sl.size+size, size }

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
