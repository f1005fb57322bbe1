package dataset

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/record"
)

// Union returns the partitions of each Dataset in turn. Equal elements are all kept.
func Union[T any](all ...Dataset[T]) Dataset[T] {
	all = slices.Clone(all)
	var parents []*lazy.Node
	for _, d := range all {
		parents = append(parents, d.node())
	}
	return derive[T](func(a *lazy.Action) (lazy.Flow, error) {
		var sources []*engine.Source
		union := lazy.Flow{Source: &engine.Source{OnRetain: func() {
			for _, src := range sources {
				src.Retain()
			}
		}}}
		for _, d := range all {
			f, err := d.open(a)
			if err != nil {
				return f, err
			}
			sources = append(sources, f.Source)
			union.Partitions, union.Expands = append(union.Partitions, f.Partitions...), union.Expands || f.Expands
		}
		return union, nil
	}, parents...)
}

// Coalesce joins neighbouring partitions until there are at most n. It keeps the order, and needs no shuffle.
func Coalesce[T any](d Dataset[T], n int) Dataset[T] {
	if err := checkPartitions(n, 1); err != nil {
		return failed[T](err)
	}
	return repartitioned[T, T](d, false, func(_ *lazy.Action, f lazy.Flow) (joined []engine.Partition) {
		n := min(n, len(f.Partitions))
		for i := range n {
			joined = append(joined, concat(share(f.Partitions, i, n)))
		}
		return joined
	})
}

func concat(partitions []engine.Partition) engine.Partition {
	return func(yield func(engine.Piece) bool) {
		for _, partition := range partitions {
			for piece := range partition {
				if !yield(piece) {
					return
				}
			}
		}
	}
}

// repartitioned returns the Dataset whose partitions are made from those of d, with no shuffle.
func repartitioned[T, U any](d Dataset[T], expands bool, remake func(*lazy.Action, lazy.Flow) []engine.Partition) Dataset[U] {
	return derive[U](func(a *lazy.Action) (lazy.Flow, error) {
		f, err := d.open(a)
		if err != nil {
			return f, err
		}
		return lazy.Flow{Source: &engine.Source{Partitions: remake(a, f), OnRetain: f.OnRetain}, Expands: f.Expands || expands}, nil
	}, d.node())
}

// MapPartitions calls f for each partition, even an empty one, and returns what it
// emits. Neither side is held in memory. f may range over in once, and must return
// when emit fails. It may not use either from two goroutines at once, or after it returns.
//
// If the input has a fault, in ends early, and the action fails whatever f does.
func MapPartitions[T, U any](d Dataset[T], f func(partition int, in iter.Seq[T], emit func(U) error) error) Dataset[U] {
	return repartitioned[T, U](d, true, func(a *lazy.Action, whole lazy.Flow) (mapped []engine.Partition) {
		for i, partition := range whole.Partitions {
			one := lazy.Flow{Source: &engine.Source{Partitions: []engine.Partition{partition}}, Expands: whole.Expands}
			continued := continues(partition)
			push := func(ctx context.Context, emit func(U) error) error {
				m := partitionMapper[T, U]{ctx: ctx, flow: one, jobs: max(a.Jobs/len(whole.Partitions), 1), continued: continued, next: emit}
				err := f(i, m.input, m.emit)
				return cmp.Or(m.err, err)
			}
			mapped = append(mapped, slices.Values([]engine.Piece{pieceOf(continued, push)}))
		}
		return mapped
	})
}

// partitionMapper is both sides of one call of a MapPartitions function. It remembers their first fault.
type partitionMapper[T, U any] struct {
	ctx       context.Context
	flow      lazy.Flow
	jobs      int
	continued bool
	next      func(U) error
	read      bool
	err       error
}

func (m *partitionMapper[T, U]) input(yield func(T) bool) {
	if m.read {
		m.err = cmp.Or(m.err, record.Errorf(record.ErrUsage, "a partition can be ranged over only once"))
		return
	}
	m.read = true
	err := inOrder(m.ctx, m.flow, m.jobs, nil, func(element T) bool { return m.err == nil && yield(element) })
	if located, ok := errors.AsType[*record.Error](err); ok && m.continued {
		located.Record = 0 // it was counted from the middle of the file
	}
	m.err = cmp.Or(m.err, err)
}

func (m *partitionMapper[T, U]) emit(made U) error {
	if m.err == nil && m.ctx.Err() != nil {
		m.err = context.Cause(m.ctx)
	} else if m.err == nil {
		m.err = m.next(made)
	}
	return m.err
}
