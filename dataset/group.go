package dataset

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"reflect"
	"slices"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// Group is the values of one key, in their order. It is saved as a list.
//
// A large Group is read from a temporary file, and so can be used only until
// its action ends. Those that Collect, Take and Reduce return are in memory.
type Group[V any] struct {
	count   int64
	spilled *spilledValues[V] // the first of the values, or nil
	kept    []V
}

// Len returns the number of values.
func (g Group[V]) Len() int64 { return g.count }

// All ranges over the values, any number of times. If they cannot be read, it ends early and the action fails.
func (g Group[V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		if g.spilled == nil || g.spilled.each(yield) {
			slices.Values(g.kept)(yield)
		}
	}
}

// GroupByKey gives each key with all its values, in key order within each partition.
// No Group has to fit in memory. Where the values are only to be combined, [ReduceByKey] is faster.
func GroupByKey[K, V any](d Dataset[Pair[K, V]], by *Partitioning) Dataset[Pair[K, Group[V]]] {
	op, opErr := by.op()
	keys, keyErr := newBinding[K]()
	values, valueErr := newBinding[V]()
	if err := cmp.Or(opErr, keyErr, valueErr); err != nil {
		return failed[Pair[K, Group[V]]](err)
	}
	op.Order = shuffle.ByKey
	return derive[Pair[K, Group[V]]](func(a *lazy.Action) (lazy.Flow, error) {
		sorted, err := hold(a, func() (*shuffle.Result, error) { return d.shuffle(a, op) })
		if err != nil {
			return lazy.Flow{}, err
		}
		store := &groupStore[V]{spool: spool{dir: a.TempDir}, action: a, values: values, loads: a.KeepsGroups}
		limit := min(max(a.Memory/int64(128*a.Jobs), leastGroupRun), record.BatchSize)
		a.Defer(store.close)
		c := codec[Pair[K, Group[V]]]{get: func(d *decoder, rec record.Record, p *Pair[K, Group[V]]) error {
			return cmp.Or(getValue(d, keys, rec.Key, &p.Key), store.get(d, rec.Value, &p.Value))
		}}
		src := sorted.Groups(nil, func() shuffle.GroupFunc { return (&groupWriter{spool: &store.spool, limit: int(limit)}).add })
		return c.bind(a, src, func(*record.Batch) bool { return false }), nil
	}, d.node())
}

// leastGroupRun is the fewest bytes of a group that are worth writing to a file.
const leastGroupRun = 1 << 10

// groupWriter makes a record for each group. Its value lists the count, the
// packed values that were not spilled, and the offset and size of each run of those that were.
type groupWriter struct {
	spool   *spool
	limit   int
	packed  []byte
	spilled []extent
}

func (w *groupWriter) add(out *record.Rows, key record.Value, values iter.Seq[record.Value]) error {
	count := int64(0)
	w.packed, w.spilled = w.packed[:0], w.spilled[:0]
	for v := range values {
		if len(w.packed) >= w.limit {
			at, err := w.spool.write(w.packed)
			if err != nil {
				return err
			}
			w.packed, w.spilled = w.packed[:0], append(w.spilled, at)
		}
		w.packed, count = record.AppendPacked(w.packed, v), count+1
	}
	keyRef, list := out.Add(key), out.Begin(record.List, record.Plain)
	out.AddInt(record.Plain, count)
	out.AddBytes(record.Bytes, record.Plain, w.packed)
	for _, at := range w.spilled {
		out.AddInt(record.Plain, at.offset)
		out.AddInt(record.Plain, at.size)
	}
	out.AddRecord(keyRef, out.End(list, 2+2*len(w.spilled)))
	return nil
}

// groupStore holds the large groups of one step, for one action.
type groupStore[V any] struct {
	spool
	action *lazy.Action
	values *bind.Binding[V]
	loads  bool // groups outlive the action
}

// get reads what a groupWriter wrote.
func (s *groupStore[V]) get(d *decoder, list record.Value, g *Group[V]) error {
	count := list.First()
	packed := count.Next()
	*g = Group[V]{count: count.Int()}
	var extents []extent
	for left, next := list.Len()-2, packed.Next(); left > 0; left, next = left-2, next.Next().Next() {
		extents = append(extents, extent{next.Int(), next.Next().Int()})
	}
	var err error
	if extents == nil {
		g.kept, err = s.unpack(make([]V, 0, g.count), &d.scratch, packed.Bytes())
		return err
	}
	g.spilled = &spilledValues[V]{s, extents}
	if g.kept, err = s.unpack(nil, &d.scratch, packed.Bytes()); s.loads {
		g.spilled, g.kept = nil, slices.Collect(g.All())
	}
	return err
}

func (s *groupStore[V]) unpack(dst []V, scratch *record.Tree, packed []byte) (_ []V, err error) {
	for ref := record.Ref(0); len(packed) > 0; {
		scratch.Reset(packed)
		if ref, packed, err = scratch.AddPacked(packed); err != nil {
			return nil, err
		}
		dst = append(dst, *new(V))
		if err := s.values.Get(scratch.Value(ref), &dst[len(dst)-1]); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

type spilledValues[V any] struct {
	store   *groupStore[V]
	extents []extent
}

// each reports whether it has yielded every value.
func (s *spilledValues[V]) each(yield func(V) bool) bool {
	var scratch record.Tree
	var packed []byte
	var run []V
	for _, at := range s.extents {
		var err error
		if packed, err = s.store.read(packed, at); errors.Is(err, os.ErrClosed) {
			panic("dataset: a large Group is used after its action has ended")
		} else if err == nil {
			run, err = s.store.unpack(run[:0], &scratch, packed)
		}
		if err = cmp.Or(err, context.Cause(s.store.action.Ctx)); err != nil {
			s.store.action.Cancel(err)
			return false
		}
		for _, v := range run {
			if !yield(v) {
				return false
			}
		}
	}
	return true
}

// anyGroup is every Group.
type anyGroup interface{ binding() *bind.Own }

func (Group[V]) binding() *bind.Own {
	lists, err := newBinding[[]V]()
	if err != nil {
		return nil // as a struct, it is refused
	}
	return &bind.Own{
		Type: lists.Type(),
		Add: func(t *record.Tree, pointer any) error {
			g := pointer.(*Group[V])
			all := g.kept
			if g.spilled != nil {
				all = slices.Collect(g.All())
			}
			_, err := lists.Add(t, &all)
			return err
		},
		Get: func(v record.Value, pointer any) error {
			g := pointer.(*Group[V])
			err := lists.Get(v, &g.kept)
			g.count = int64(len(g.kept))
			return err
		},
	}
}

// holdsGroup reports whether a value of the type can have a Group in it.
func holdsGroup(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if isOwn[anyGroup](t) || holdsGroup(field.Type, seen) {
				return true
			}
		}
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return holdsGroup(t.Elem(), seen)
	}
	return false
}
