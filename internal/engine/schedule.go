package engine

import "slices"

const (
	// slotsPerJob bounds the batches in flight: enough for a core to finish a
	// piece while the piece before it is still being delivered.
	slotsPerJob = 5
	// bytesPerJob bounds them too, where records are large.
	bytesPerJob = 8 << 20
	// piecesPerJob bounds how far empty pieces, which hold no slot, may run ahead of their turn.
	piecesPerJob = 256
)

// choose returns a stream that can be read from now, or nil. A worker keeps to
// its own feed while it can, so that a partition's bytes stay in one core's cache.
func (r *run) choose(home *feed) *stream {
	if s := r.chooseFrom(home); s != nil {
		return s
	}
	for _, f := range r.feeds {
		if f == home {
			continue
		}
		if s := r.chooseFrom(f); s != nil {
			return s
		}
	}
	return nil
}

// chooseFrom returns the earliest stream of f that can be read from now, or nil.
func (r *run) chooseFrom(f *feed) *stream {
	for _, s := range r.open {
		if s.feed == f && !s.busy && r.wanted(s) && r.hasRoomFor(s) {
			return s
		}
	}
	mayHideEarlierFault := f.inPartition() && r.wanted(f.latest)
	if r.failed != nil && !mayHideEarlierFault || !r.hasRoom(slotsPerJob-1) || r.waiting >= r.Jobs*piecesPerJob {
		return nil
	}
	s, ok := f.next()
	if !ok {
		return nil
	}
	if f.latest != nil && r.Order == Total || f.inPartition() && r.Order == ByPartition {
		s.lane = f.latest.lane
	} else {
		s.lane = new(lane)
	}
	s.lane.streams = append(s.lane.streams, s)
	r.waiting++
	at, _ := slices.BinarySearchFunc(r.issued, s, func(a, b *stream) int { return a.at.Compare(b.at) })
	f.latest, r.open, r.issued = s, append(r.open, s), slices.Insert(r.issued, at, s)
	return s
}

// wanted reports whether s comes before any fault.
func (r *run) wanted(s *stream) bool { return r.failed == nil || s.at.Compare(r.failed.at) < 0 }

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
