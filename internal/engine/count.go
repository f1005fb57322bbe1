package engine

import (
	"context"
	"sync/atomic"

	"github.com/hfmt/hfmt/record"
)

// Count returns the number of records in src, decoding no more than it must.
func Count(ctx context.Context, src *Source, jobs int) (int64, error) {
	var total atomic.Int64
	count := ProcessFunc(func(b *record.Batch, _ Position) error {
		n, err := b.Count()
		total.Add(int64(n))
		return err
	})
	err := Run(ctx, src, Task{Jobs: jobs, NewConsumer: func() Consumer { return count }})
	return total.Load(), err
}
