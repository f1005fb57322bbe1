package shuffle

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/hfmt/hfmt/internal/scratch"
)

const (
	// Entries take one part in headroom of the budget. The rest is for the batches in
	// flight, and for the garbage collector, which lets the heap grow to twice its live data.
	headroom = 3
	// A worker's share of the budget lies between these, and its offsets fit 32 bits.
	leastShare, mostBuffered = 8 << 10, 1 << 30
	// cachedRun is the size of a worker's first runs, which it can sort within its core's cache.
	cachedRun = 2 << 20
	maxFanIn  = 64
	// pieceSize is the most that a core merges while it waits for the piece before to be written.
	pieceSize = 768 << 10
)

// store holds the runs of one shuffle.
type store struct {
	Options
	share int64 // of the budget, for each worker

	mu      sync.Mutex
	runs    []*run
	closed  bool
	mergers sync.Pool
}

func newStore(opts Options) *store {
	opts.Jobs, opts.Memory = opts.Cores(), cmp.Or(opts.Memory, DefaultMemory)
	s := &store{Options: opts, share: max(opts.Memory/headroom/int64(opts.Jobs), leastShare)}
	s.mergers.New = func() any { return new(merger) }
	return s
}

func (s *store) pieceSize() int64 { return min(s.share, pieceSize) }

// write makes a run of what fill adds: in memory if its size is given, and otherwise in a file.
func (s *store) write(ctx context.Context, size int, fill func(*runWriter) error) (*run, error) {
	const marksInPiece, leastIndex, mostIndex = 384, 1 << 10, 16 << 20
	w := &runWriter{run: &run{spacing: s.pieceSize() / marksInPiece}, ctx: ctx}
	if size > 0 {
		w.data, w.indexLimit = make([]byte, 0, size), max(size/16, leastIndex)
	} else {
		file, err := scratch.Create(s.TempDir)
		if err != nil {
			return nil, spillError(err)
		}
		w.file, w.indexLimit = file, int(min(max(s.Memory/16/maxFanIn, leastIndex), mostIndex))
	}
	err := fill(w)
	if err == nil {
		err = w.finish()
	}
	if err != nil {
		return nil, errors.Join(err, closeRuns(w.run))
	}
	return w.run, nil
}

// merge replaces runs by one in a file.
func (s *store) merge(ctx context.Context, runs []*run) (*run, error) {
	defer closeRuns(runs...) //nolint:errcheck // they have been read
	return s.write(ctx, 0, func(w *runWriter) error {
		var m merger
		m.open(runs, nil, endOfKeys())
		for e := m.next(); e != nil; e = m.next() {
			if err := w.add(e.key, e.stored); err != nil {
				return err
			}
		}
		return m.err
	})
}

// add takes over a run. Once a level has more files than can be read at once, it merges them into the next.
func (s *store) add(ctx context.Context, r *run) (err error) {
	for {
		s.mu.Lock()
		s.runs = append(s.runs, r)
		level := r.level
		crowd := s.takeCrowd(func(other *run) bool { return other.level == level })
		s.mu.Unlock()
		if crowd == nil {
			return nil
		}
		if r, err = s.merge(ctx, crowd); err != nil {
			return err
		}
		r.level = level + 1
	}
}

// narrow merges the smallest files until all that are left can be read at once.
func (s *store) narrow(ctx context.Context) error {
	for {
		slices.SortFunc(s.runs, func(a, b *run) int { return cmp.Compare(a.size, b.size) })
		crowd := s.takeCrowd(func(*run) bool { return true })
		if crowd == nil {
			return nil
		}
		merged, err := s.merge(ctx, crowd)
		if err != nil {
			return err
		}
		s.runs = append(s.runs, merged)
	}
}

// takeCrowd removes and returns as many of the chosen files as one merge can read, if that is not all of them.
func (s *store) takeCrowd(chosen func(*run) bool) []*run {
	const leastRoom = 1 << 20
	var crowd []*run
	room := max(s.share/2, leastRoom)
	for _, r := range s.runs {
		if r.file == nil || !chosen(r) {
			continue
		}
		if room -= int64(readSize + r.largest); len(crowd) == maxFanIn || len(crowd) >= 2 && room < 0 {
			s.runs = slices.DeleteFunc(s.runs, func(r *run) bool { return slices.Contains(crowd, r) })
			return crowd
		}
		crowd = append(crowd, r)
	}
	return nil
}

// read returns a merger of the keys from lo up to hi. Give it to done afterwards.
func (s *store) read(lo, hi []byte) *merger {
	s.mu.Lock()
	runs, closed := s.runs, s.closed
	s.mu.Unlock()
	m := s.mergers.Get().(*merger)
	if m.open(runs, lo, hi); closed {
		m.err = errors.New("the shuffle has been closed")
	}
	return m
}

func (s *store) done(m *merger) {
	m.release()
	s.mergers.Put(m)
}

func (s *store) held() (total int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runs {
		total += r.held()
	}
	return total
}

func (s *store) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	runs := s.runs
	s.runs, s.closed = nil, true
	return closeRuns(runs...)
}

func closeRuns(runs ...*run) (err error) {
	for _, r := range runs {
		if r.file != nil {
			err = errors.Join(err, r.file.Close())
		}
	}
	return err
}

// sorter turns one worker's entries into runs. It keeps small runs in memory
// until they outgrow its share. From then on, it sorts its whole share straight into files.
type sorter struct {
	buffer
	ctx      context.Context
	store    *store
	share    int64
	limit    int // of the buffer
	kept     []*run
	held     int64
	spilling bool
}

func (s *store) newSorter(ctx context.Context, share int64) *sorter {
	return &sorter{ctx: ctx, store: s, share: share, limit: int(min(share/4, cachedRun))}
}

// endEntry is buffer.end, and makes a run if the buffer is then full.
func (s *sorter) endEntry(dst []byte, start int) error {
	if s.end(dst, start); s.size() < s.limit {
		return nil
	}
	err := s.seal()
	s.reset(s.limit)
	return err
}

// addEntry adds an entry whose key is the given parts.
func (s *sorter) addEntry(payload []byte, key ...[]byte) error {
	dst := s.beginKey()
	for _, part := range key {
		dst = append(dst, part...)
	}
	dst, start := s.beginPayload(dst)
	return s.endEntry(append(dst, payload...), start)
}

func (s *sorter) seal() error {
	if len(s.items) == 0 {
		return nil
	}
	if s.spilling || s.held+int64(s.size()+len(s.data)) > s.share {
		return s.spill()
	}
	r, err := s.store.write(s.ctx, len(s.data), s.writeSorted)
	if err == nil {
		s.kept, s.held = append(s.kept, r), s.held+r.held()
		// Later runs are larger, so that a large budget does not mean a vast number of them.
		s.limit = max(s.limit, int(min(s.held/64, mostBuffered)))
	}
	return err
}

func (s *sorter) spill() error {
	if kept := s.kept; kept != nil {
		s.kept, s.held = nil, 0
		if err := s.keep(s.store.merge(s.ctx, kept)); err != nil {
			return err
		}
	}
	s.spilling, s.limit = true, int(min(s.share, mostBuffered))
	return s.keep(s.store.write(s.ctx, 0, s.writeSorted))
}

func (s *sorter) keep(r *run, err error) error {
	if err != nil {
		return err
	}
	return s.store.add(s.ctx, r)
}

// finish hands everything over to the store.
func (s *sorter) finish() error {
	err := s.seal()
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	s.store.runs = append(s.store.runs, s.kept...)
	s.buffer, s.kept = buffer{}, nil
	return err
}
