package dataset

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/record"
)

// ErrEmpty is what Reduce returns when there are no elements.
var ErrEmpty = errors.New("the dataset is empty")

// Count returns the number of elements.
func (d Dataset[T]) Count(ctx context.Context) (int64, error) {
	var total atomic.Int64
	count := func(e *elements[T], _ engine.Position) (err error) {
		n := 0
		if e.records != nil {
			n, err = e.records.Count()
		} else {
			err = e.each(func(T) error { n++; return nil })
		}
		total.Add(int64(n))
		return err
	}
	if err := d.eachBatch(ctx, false, count); err != nil {
		return 0, err
	}
	return total.Load(), nil
}

// ForEach calls f for each element, on every core at once and in no order. [Dataset.All] gives them in order.
func (d Dataset[T]) ForEach(ctx context.Context, f func(T) error) error {
	return d.eachBatch(ctx, false, func(e *elements[T], _ engine.Position) error { return e.each(f) })
}

// eachBatch calls work from every core. keeps says that elements outlive the action.
func (d Dataset[T]) eachBatch(ctx context.Context, keeps bool, work func(*elements[T], engine.Position) error) error {
	return d.act(ctx, keeps, func(a *lazy.Action, f lazy.Flow) error {
		return process(a.Ctx, f, a.Jobs, func() func(*elements[T], engine.Position) error { return work })
	})
}

// Collect returns all the elements, in order.
func (d Dataset[T]) Collect(ctx context.Context) ([]T, error) {
	type run struct {
		at     engine.Position
		values []T
	}
	var mu sync.Mutex
	var runs []run
	total := 0
	err := d.eachBatch(ctx, true, func(e *elements[T], at engine.Position) error {
		var values []T
		err := e.each(func(element T) error { values = append(values, element); return nil })
		mu.Lock()
		defer mu.Unlock()
		runs, total = append(runs, run{at, values}), total+len(values)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(runs, func(a, b run) int { return a.at.Compare(b.at) })
	all := make([]T, 0, total)
	for _, r := range runs {
		all = append(all, r.values...)
	}
	return all, nil
}

// Take returns the first n elements, or all if there are fewer. It stops reading once it has them.
func (d Dataset[T]) Take(ctx context.Context, n int) ([]T, error) {
	taken := []T{}
	if n <= 0 {
		return taken, context.Cause(ctx)
	}
	err := d.act(ctx, true, func(a *lazy.Action, f lazy.Flow) error {
		gather := func(first []T, element T) ([]T, error) {
			if first = append(first, element); len(first) == n {
				return first, engine.ErrStop
			}
			return first, nil
		}
		return foldBatches(a.Ctx, f, a.Jobs, gather, func(first []T) error {
			if taken = append(taken, first[:min(len(first), n-len(taken))]...); len(taken) == n {
				a.Cancel(engine.ErrStop)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return taken, nil
}

// Reduce combines all the elements with f, which must be associative and commutative.
func (d Dataset[T]) Reduce(ctx context.Context, f func(a, b T) (T, error)) (T, error) {
	fold := func(sum []T, element T) (_ []T, err error) {
		if len(sum) == 0 {
			return append(sum, element), nil
		}
		if sum[0], err = f(sum[0], element); err != nil {
			return nil, err
		}
		return sum, nil
	}
	var total []T
	err := d.act(ctx, true, func(a *lazy.Action, flow lazy.Flow) error {
		return foldBatches(a.Ctx, flow, a.Jobs, fold, func(sum []T) (err error) {
			defer catch(&err)
			if len(sum) > 0 {
				total, err = fold(total, sum[0])
			}
			return err
		})
	})
	if err == nil && len(total) == 0 {
		err = ErrEmpty
	}
	if err != nil {
		return *new(T), err
	}
	return total[0], nil
}

// foldBatches folds each batch into a slice on any core, and lends those to deliver in order.
func foldBatches[T any](ctx context.Context, f lazy.Flow, jobs int, fold func([]T, T) ([]T, error), deliver func([]T) error) error {
	return engine.Run(ctx, f.Source, engine.Task{Order: engine.Total, Jobs: jobs, NewConsumer: func() engine.Consumer {
		return &folder[T]{fold: fold, deliver: deliver}
	}})
}

type folder[T any] struct {
	fold    func([]T, T) ([]T, error)
	deliver func([]T) error
	folded  []T
}

func (f *folder[T]) Process(b *record.Batch, _ engine.Position) error {
	folded, fold := f.folded[:0], f.fold
	defer func() { f.folded = folded }()
	return elementsOf[T](b).each(func(element T) (err error) {
		folded, err = fold(folded, element)
		return err
	})
}

func (f *folder[T]) Deliver(engine.Position) error {
	defer clear(f.folded)
	return f.deliver(f.folded)
}
