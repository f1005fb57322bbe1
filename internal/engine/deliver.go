package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// drain delivers the lane's batches for as long as the next one is ready. One
// worker drains a lane at a time, and it takes over what others finish meanwhile.
func (r *run) drain(l *lane) {
	if l.draining {
		return
	}
	l.draining = true
	for len(l.streams) > 0 {
		s := l.streams[0]
		if len(s.slots) == 0 || !s.slots[0].ready {
			break
		}
		sl := s.slots[0]
		s.slots = slices.Delete(s.slots, 0, 1)
		if r.wanted(s) && r.ctx.Err() == nil {
			r.deliver(s, sl)
		}
		if r.release(sl); s.done {
			l.streams, r.waiting = slices.Delete(l.streams, 0, 1), r.waiting-1
		}
	}
	l.draining = false
	r.retire()
}

func (r *run) deliver(s *stream, sl *slot) {
	err := sl.err

	r.mu.Unlock()
	if sl.undelivered {
		err = cmp.Or(sl.consumer.Deliver(sl.at), err)
	}
	if err == nil && sl.isEnd && s.last && r.EndPartition != nil && r.Order != Unordered {
		err = r.EndPartition(s.at.Partition)
	}
	r.mu.Lock()

	if err == nil {
		s.records += int64(sl.batch.Len())
		s.done = sl.isEnd
	} else if r.wanted(s) {
		r.failed, r.err = s, err
	}
}

// retire counts the records of finished streams, in order. Once all that comes
// before a fault is finished, no earlier fault can turn up, and the run ends.
func (r *run) retire() {
	for len(r.issued) > 0 && r.issued[0].at.Partition == r.counted {
		s := r.issued[0]
		if !s.Continues {
			r.before = 0
		}
		if !s.done {
			if s == r.failed {
				r.cancel()
			}
			return
		}
		if r.before += s.records; s.last {
			r.counted++
		}
		r.issued[0] = nil
		r.issued = r.issued[1:]
	}
}

func (r *run) result() error {
	if errors.Is(r.err, ErrStop) {
		return nil
	}
	if located, ok := errors.AsType[*record.Error](r.err); ok && located.Record > 0 {
		located.Record += r.before + r.failed.records
	}
	return r.err
}
