package dataset

import (
	"cmp"
	"context"
	"iter"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/internal/relay"
	"github.com/hfmt/hfmt/record"
)

// All ranges over the elements in order, while other cores work a little ahead. A
// failure is the last pair. Leaving the loop stops the work, and frees all that it used.
func (d Dataset[T]) All(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		more := true
		err := d.act(ctx, false, func(a *lazy.Action, f lazy.Flow) error {
			return inOrder(a.Ctx, f, a.Jobs, func() { a.Cancel(engine.ErrStop) }, func(element T) bool {
				more = yield(element, nil)
				return more
			})
		})
		if err != nil && more {
			yield(*new(T), err)
		}
	}
}

// inOrder gives yield the elements of f on the caller's goroutine, where it is free
// to panic. If yield ends the loop, abandon, unless nil, is called before the work is waited for.
func inOrder[T any](ctx context.Context, f lazy.Flow, jobs int, abandon func(), yield func(T) bool) error {
	r := relay.Start(ctx, func(ctx context.Context, lend func([]T) error) error {
		if !f.Expands {
			return foldBatches(ctx, f, jobs, func(all []T, element T) ([]T, error) { return append(all, element), nil }, lend)
		}
		return engine.Run(ctx, f.Source, engine.Task{Order: engine.Total, Jobs: jobs, NewConsumer: func() engine.Consumer {
			return &trickler[T]{lend: lend}
		}})
	})
	borrowing := false
	defer func() {
		if borrowing {
			if r.Cancel(); abandon != nil {
				abandon()
			}
			r.GiveBack()
		}
		r.Stop()
	}()
	for run, ok := r.Next(); ok; run, ok = r.Next() {
		borrowing = true
		for _, element := range run {
			if ctx.Err() != nil || !yield(element) {
				return context.Cause(ctx)
			}
		}
		borrowing = false
		r.GiveBack()
	}
	return r.Err()
}

// trickler computes a batch only when its turn comes, and a few elements at a time, as there may be no end to them.
type trickler[T any] struct {
	lend     func([]T) error
	elements *elements[T]
	few      []T
}

func (t *trickler[T]) Process(b *record.Batch, _ engine.Position) error {
	t.elements = elementsOf[T](b)
	return nil
}

func (t *trickler[T]) Deliver(engine.Position) error {
	const few = 64
	err := t.elements.each(func(element T) error {
		if t.few = append(t.few, element); len(t.few) < few {
			return nil
		}
		return t.flush()
	})
	return cmp.Or(t.flush(), err)
}

func (t *trickler[T]) flush() error {
	err := t.lend(t.few)
	clear(t.few)
	t.few = t.few[:0]
	return err
}
