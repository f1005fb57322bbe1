package engine_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// numbers reads the integers from next up to end, a few to a batch.
type numbers struct {
	next, end int64
	open      *atomic.Int64
}

func (n *numbers) ReadBatch(b *record.Batch) error {
	if b.Reset(); n.next == n.end {
		return io.EOF
	}
	for ; n.next < n.end && b.Len() < 3; n.next++ {
		b.Rows.AddRecord(record.NoKey, b.Rows.AddInt(record.Plain, n.next))
	}
	runtime.Gosched()
	return nil
}

func (n *numbers) Close() error {
	n.open.Add(-1)
	return nil
}

// workload is one file of the integers from 0, cut at random into partitions and pieces.
type workload struct {
	source *engine.Source
	ends   []int64 // of each partition
	total  int64
	open   atomic.Int64
}

func newWorkload(random *rand.Rand) *workload {
	w := &workload{source: &engine.Source{}}
	for range 1 + random.IntN(6) {
		var pieces []engine.Piece
		for range random.IntN(8) {
			start, end := w.total, w.total+random.Int64N(1<<random.IntN(8))
			pieces = append(pieces, engine.Piece{Continues: true, Open: func(context.Context) (record.Reader, error) {
				w.open.Add(1)
				return &numbers{start, end, &w.open}, nil
			}})
			w.total = end
		}
		w.source.Partitions, w.ends = append(w.source.Partitions, slices.Values(pieces)), append(w.ends, w.total)
	}
	return w
}

// collector delivers numbers, and fails at each one in faults.
type collector struct {
	faults  []int64
	deliver func(partition int, taken []int64) error
	taken   []int64
}

var errFault = errors.New("fault")

func (c *collector) Process(b *record.Batch, _ engine.Position) error {
	c.taken = c.taken[:0]
	for i := range b.Len() {
		n := b.Rows.At(i).Value.Int()
		if slices.Contains(c.faults, n) {
			return b.Fail(i, errFault)
		}
		c.taken = append(c.taken, n)
	}
	runtime.Gosched()
	return nil
}

func (c *collector) Deliver(at engine.Position) error { return c.deliver(at.Partition, c.taken) }

func upTo(end int64) (all []int64) {
	for n := range end {
		all = append(all, n)
	}
	return all
}

func TestEveryOrderGivesEveryRecordInBoundedMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 600 {
		w, order, jobs := newWorkload(random), engine.Order(round%3), 1+random.IntN(6)
		var mu sync.Mutex
		var inTurn []int64
		parts, ended, consumers := make([][]int64, len(w.ends)), make([]int, len(w.ends)), 0
		deliver := func(partition int, taken []int64) error {
			mu.Lock()
			defer mu.Unlock()
			if ended[partition] > 0 {
				t.Errorf("round %d: partition %d got records after its end", round, partition)
			}
			inTurn, parts[partition] = append(inTurn, taken...), append(parts[partition], taken...)
			return nil
		}
		err := engine.Run(t.Context(), w.source, engine.Task{
			Order: order, Jobs: jobs, PartitionsAtOnce: random.IntN(4),
			NewConsumer:  func() engine.Consumer { consumers++; return &collector{deliver: deliver} },
			EndPartition: func(partition int) error { ended[partition]++; return nil },
		})
		got, mostConsumers, wantEnds := inTurn, 5*jobs, 1
		switch order {
		case engine.Unordered:
			slices.Sort(got)
			mostConsumers, wantEnds = jobs, 0
		case engine.ByPartition:
			got = slices.Concat(parts...)
		}
		if err != nil || !slices.Equal(got, upTo(w.total)) {
			t.Fatalf("round %d: got %v, %v; want 0 up to %d", round, got, err, w.total)
		}
		if consumers > mostConsumers || slices.Min(ended) != wantEnds || slices.Max(ended) != wantEnds || w.open.Load() != 0 {
			t.Fatalf("round %d: %d consumers for %d jobs, ends %v, %d readers open", round, consumers, jobs, ended, w.open.Load())
		}
	}
}

func TestTheEarliestFaultIsReportedWithItsNumberInTheFile(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for round := range 600 {
		w, order := newWorkload(random), engine.Order(round%3)
		if w.total == 0 {
			continue
		}
		faults := []int64{random.Int64N(w.total), random.Int64N(w.total), random.Int64N(w.total)}
		var got []int64
		deliver := func(_ int, taken []int64) error { //nolint:unparam // a collector takes this form
			if order == engine.Total {
				got = append(got, taken...)
			}
			return nil
		}
		err := engine.Run(t.Context(), w.source, engine.Task{
			Order: order, Jobs: 1 + random.IntN(6), PartitionsAtOnce: random.IntN(4),
			NewConsumer: func() engine.Consumer { return &collector{faults: faults, deliver: deliver} },
		})
		first := slices.Min(faults)
		if located, ok := errors.AsType[*record.Error](err); !ok || located.Record != first+1 || w.open.Load() != 0 {
			t.Fatalf("round %d: got %v with %d readers open; want record %d", round, err, w.open.Load(), first+1)
		}
		if order == engine.Total && !slices.Equal(got, upTo(first)) {
			t.Fatalf("round %d: got %v; want the %d records before the fault", round, got, first)
		}
	}
}

func TestPartitionsAreDeliveredSideBySide(t *testing.T) {
	const pieces = 100 // more than can wait for their turn
	piece := engine.Piece{Open: func(context.Context) (record.Reader, error) { return &numbers{end: 1, open: new(atomic.Int64)}, nil }}
	partition := slices.Values(slices.Repeat([]engine.Piece{piece}, pieces))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	second, begun := context.WithCancel(ctx)
	defer begun()
	deliver := func(partition int, _ []int64) error {
		if partition == 1 {
			begun()
		}
		<-second.Done()
		return ctx.Err()
	}
	err := engine.Run(ctx, &engine.Source{Partitions: []engine.Partition{partition, partition}}, engine.Task{
		Order: engine.ByPartition, Jobs: 2, PartitionsAtOnce: 2,
		NewConsumer: func() engine.Consumer { return &collector{deliver: deliver} },
	})
	if err != nil {
		t.Errorf("the second partition waited for the first: %v", err)
	}
}

// stalled gives one batch, and then waits as an idle pipe does.
type stalled struct {
	numbers
	ctx context.Context
}

func (s *stalled) ReadBatch(b *record.Batch) error {
	if s.next > 0 {
		<-s.ctx.Done()
		return s.ctx.Err()
	}
	return s.numbers.ReadBatch(b)
}

func TestAnIdleReaderHoldsUpNeitherStopNorCancel(t *testing.T) {
	piece := engine.Piece{Open: func(ctx context.Context) (record.Reader, error) {
		return &stalled{numbers{end: 100, open: new(atomic.Int64)}, ctx}, nil
	}}
	src := &engine.Source{Partitions: []engine.Partition{slices.Values([]engine.Piece{piece})}}
	run := func(ctx context.Context, deliver func(int, []int64) error) error {
		newConsumer := func() engine.Consumer { return &collector{deliver: deliver} }
		return engine.Run(ctx, src, engine.Task{Order: engine.Total, Jobs: 4, NewConsumer: newConsumer})
	}
	if err := run(t.Context(), func(int, []int64) error { return engine.ErrStop }); err != nil {
		t.Errorf("stopping: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := run(ctx, func(int, []int64) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling: got %v", err)
	}
}

func TestAFaultAfterStepsNamesTheRecordThatWasRead(t *testing.T) {
	w := newWorkload(rand.New(rand.NewPCG(3, 4)))
	odd := w.source.Then(nil, func() engine.Step {
		var out record.Batch
		var keep []uint32
		return func(in *record.Batch) (*record.Batch, error) {
			keep = keep[:0]
			for i := range in.Len() {
				if in.Rows.At(i).Value.Int()%2 == 1 {
					keep = append(keep, uint32(i))
				}
			}
			out.Select(in, keep)
			return &out, nil
		}
	})
	fault := w.total/2 | 1
	ignore := func(int, []int64) error { return nil }
	err := engine.Run(t.Context(), odd, engine.Task{NewConsumer: func() engine.Consumer {
		return &collector{faults: []int64{fault - 1, fault}, deliver: ignore}
	}})
	if located, ok := errors.AsType[*record.Error](err); !ok || located.Record != fault+1 {
		t.Errorf("got %v; want record %d", err, fault+1)
	}
}
