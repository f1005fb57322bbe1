package output

import (
	"cmp"
	"context"
	"math"
	"sort"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// sink works on a batch on any core, and passes the result on in order.
type sink interface {
	// take replaces the sink's content with the result for b.
	take(b *record.Batch) error
	pass(part int) error
}

// flow runs a source into sinks. It cuts batches where a part or the limit ends,
// and passes on the records before a fault, so that what comes out never depends on batches.
type flow struct {
	jobs    int
	newSink func() sink
	// byPartition makes each partition a part. Otherwise parts end at runEnds.
	byPartition bool
	partsAtOnce int // under byPartition
	runEnds     []int64
	skip        int64 // records still to drop from the start; only with a limit
	limit       *int64
	endPart     func(part int) error

	passed int64
	part   int
}

func (f *flow) run(ctx context.Context, src *engine.Source) error {
	if f.limit != nil && *f.limit == 0 {
		return nil
	}
	task := engine.Task{Order: engine.Total, Jobs: f.jobs}
	task.NewConsumer = func() engine.Consumer { return &consumer{flow: f, sink: f.newSink()} }
	if f.byPartition {
		task.Order, task.EndPartition, task.PartitionsAtOnce = engine.ByPartition, f.endPart, f.partsAtOnce
	}
	return engine.Run(ctx, src, task)
}

func (f *flow) cuts() bool { return f.limit != nil || len(f.runEnds) > 0 }

// room returns how many more records the current part takes, first ending parts that are full.
func (f *flow) room() (int64, error) {
	for ; f.part < len(f.runEnds) && f.runEnds[f.part] == f.passed; f.part++ {
		if err := f.endPart(f.part); err != nil {
			return 0, err
		}
	}
	switch {
	case f.part < len(f.runEnds):
		return f.runEnds[f.part] - f.passed, nil
	case f.limit != nil:
		return *f.limit - f.passed, nil
	default:
		return math.MaxInt64, nil
	}
}

type consumer struct {
	*flow
	sink
	taken *record.Batch // what the sink holds; nil: nothing
}

func (c *consumer) Process(b *record.Batch, _ engine.Position) error {
	var decodeErr error
	if c.cuts() {
		_, decodeErr = b.Count()
	}
	err := c.take(b)
	if c.taken = b; err != nil {
		c.taken, err = c.takeUpToFault(b, err)
	}
	return cmp.Or(err, decodeErr)
}

// takeUpToFault gives the sink the longest start of b that it accepts, and returns the earliest fault.
func (c *consumer) takeUpToFault(b *record.Batch, fault error) (*record.Batch, error) {
	sound := sort.Search(b.Len(), func(i int) bool {
		err := c.take(b.Slice(0, i+1))
		fault = cmp.Or(err, fault)
		return err != nil
	})
	if start := b.Slice(0, sound); sound > 0 && c.take(start) == nil {
		return start, fault
	}
	return nil, fault
}

func (c *consumer) Deliver(at engine.Position) error {
	switch {
	case c.taken == nil:
		return nil
	case c.byPartition:
		return c.pass(at.Partition)
	case !c.cuts():
		return c.pass(0)
	}
	count := c.taken.Len()
	start := int(min(c.skip, int64(count)))
	for c.skip -= int64(start); start < count; {
		room, err := c.room()
		if err != nil {
			return err
		}
		n := int(min(room, int64(count-start)))
		if n < count {
			if err := c.take(c.taken.Slice(start, start+n)); err != nil {
				return err
			}
		}
		if err := c.pass(c.part); err != nil {
			return err
		}
		start, c.passed = start+n, c.passed+int64(n)
		if c.limit != nil && c.passed == *c.limit {
			return engine.ErrStop
		}
	}
	return nil
}
