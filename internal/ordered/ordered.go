// Package ordered runs jobs on several cores and takes their results in order.
package ordered

import "runtime"

// Queue passes jobs through work, concurrently, and then through finish, in
// order. Jobs are reused. finish runs inside Submit and Flush, on the caller's
// goroutine, so a Queue that is dropped leaves nothing running for long.
type Queue[J any] struct {
	work, finish func(*J) error
	width        int
	pending      []*slot[J]
	free         []*slot[J]
	filling      *slot[J]
	err          error
}

type slot[J any] struct {
	job  J
	done chan error
}

// New returns a queue with up to width jobs at work. Below 2, it starts no goroutine.
func New[J any](width int, work, finish func(*J) error) *Queue[J] {
	return &Queue[J]{work: work, finish: finish, width: width}
}

// Job returns the job that the next Submit will start. It is zero or as finish left it.
func (q *Queue[J]) Job() *J {
	if q.filling == nil {
		if last := len(q.free) - 1; last >= 0 {
			q.filling, q.free = q.free[last], q.free[:last]
		} else {
			q.filling = &slot[J]{done: make(chan error, 1)}
		}
	}
	return &q.filling.job
}

// Submit starts the job, and finishes earlier ones to make room. The first error sticks.
func (q *Queue[J]) Submit() error {
	if q.err != nil {
		return q.err
	}
	job, s := q.Job(), q.filling
	q.filling, q.pending = nil, append(q.pending, s)
	if q.width < 2 {
		s.done <- q.work(job)
		return q.Flush()
	}
	go func() { s.done <- q.work(job) }()
	runtime.Gosched() // the job runs here, where its bytes are in the cache, and the caller goes on wherever a core is free
	for len(q.pending) > q.width || len(q.pending) > 0 && len(q.pending[0].done) > 0 {
		q.finishOldest()
	}
	return q.err
}

// Wait returns once the work of every submitted job is done. A later call finishes them.
func (q *Queue[J]) Wait() {
	for _, s := range q.pending {
		s.done <- <-s.done
	}
}

// Flush finishes every submitted job.
func (q *Queue[J]) Flush() error {
	for len(q.pending) > 0 {
		q.finishOldest()
	}
	return q.err
}

func (q *Queue[J]) finishOldest() {
	s := q.pending[0]
	q.pending = append(q.pending[:0], q.pending[1:]...)
	if err := <-s.done; q.err == nil {
		if q.err = err; err == nil {
			q.err = q.finish(&s.job)
		}
	}
	q.free = append(q.free, s)
}
