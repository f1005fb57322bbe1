package dataset

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// ReduceByKey combines the values of each key with f, which must be associative and
// commutative. f may change its first argument and return it. Keys are in order within each partition.
func ReduceByKey[K, V any](d Dataset[Pair[K, V]], f func(a, b V) (V, error), by *Partitioning) Dataset[Pair[K, V]] {
	op, opErr := by.op()
	keys, keyErr := newBinding[K]()
	values, valueErr := newBinding[V]()
	if err := cmp.Or(opErr, keyErr, valueErr); err != nil {
		return failed[Pair[K, V]](err)
	}
	guarded := func(a, b V) (_ V, err error) {
		defer catch(&err)
		return f(a, b)
	}
	op.Group, op.Combiner = shuffle.EachKey, func() shuffle.Combiner { return shuffle.Reduce(values, guarded) }
	if !hasOneSpelling(keys.Type()) {
		return rearranged(d, op, nil) // which keeps the first spelling of each key
	}
	r := reduction[K, V]{keys, values, f}
	return shuffled[Pair[K, V]](func(a *lazy.Action) (*shuffle.Result, error) {
		in, err := d.open(a)
		if err != nil {
			return nil, err
		}
		op, budget := op, a.Budget()
		op.Partitions, budget.Memory = cmp.Or(op.Partitions, shuffle.CountFiles(in.Source)), budget.Memory/2+1
		return shuffle.Run(a.Ctx, r.combined(in, budget), op, budget)
	}, d.node())
}

// CountByValue pairs each different element with the number of times that it occurs.
func CountByValue[T any](d Dataset[T], by *Partitioning) Dataset[Pair[T, int64]] {
	ones := narrow(d, false, func(_ context.Context, emit func(Pair[T, int64]) error) func(T) error {
		return func(element T) error { return emit(Pair[T, int64]{element, 1}) }
	})
	return ReduceByKey(ones, func(a, b int64) (int64, error) { return a + b, nil }, by)
}

// hasOneSpelling reports whether equal values of a type are the same in every way, as two times in different zones are not.
func hasOneSpelling(t *record.Type) bool {
	if t == nil {
		return true
	}
	return !t.Open && t.Kind != record.Timestamp && hasOneSpelling(t.Key) && hasOneSpelling(t.Elem) &&
		!slices.ContainsFunc(t.Fields, func(f record.Field) bool { return !hasOneSpelling(f.Type) })
}

// reduction is what the combiners of one step share.
type reduction[K, V any] struct {
	keys   *bind.Binding[K]
	values *bind.Binding[V]
	f      func(a, b V) (V, error)
}

// combined returns the pairs of in as records, with as many of each key's values combined as the budget allows.
func (r reduction[K, V]) combined(in lazy.Flow, budget shuffle.Options) *engine.Source {
	piece := produced(false, func(ctx context.Context, send sendFunc) error {
		var combiners []*combiner[K, V]
		err := process(ctx, in, budget.Jobs, func() func(*elements[Pair[K, V]], engine.Position) error {
			c := newCombiner(r, int(budget.Memory/int64(liveFactor*budget.Jobs)), send)
			combiners = append(combiners, c)
			return c.addAll
		})
		if err != nil {
			return err
		}
		var last errgroup.Group
		for _, c := range combiners {
			last.Go(c.flush)
		}
		return last.Wait()
	})
	src := &engine.Source{Partitions: []engine.Partition{slices.Values([]engine.Piece{piece})}}
	return unwrapped(src, &record.Schema{Key: r.keys.Type(), Value: r.values.Type()})
}
