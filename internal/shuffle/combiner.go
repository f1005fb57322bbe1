package shuffle

import (
	"bytes"
	"reflect"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/record"
)

// Combiner folds the values of many groups, which are numbered from 0 as they first
// appear. Values come in any order and in any number of rounds, so the folding must
// be associative and commutative. One goroutine uses a Combiner at a time.
type Combiner interface {
	// Add folds in a value, and keeps none of its memory.
	Add(group int, v record.Value) error
	// Partial adds to t a group's state, for Merge to take.
	Partial(t *record.Tree, group int) (record.Ref, error)
	// Merge is Add for a value from Partial.
	Merge(group int, partial record.Value) error
	// Result adds to t a group's final value.
	Result(t *record.Tree, group int) (record.Ref, error)
	// Type returns the type of the results, given that of the values.
	Type(values *record.Type) *record.Type
	// Size estimates the bytes that the groups take.
	Size() int
	// Reset forgets every group.
	Reset()
}

// stateOf returns the state of a group, which starts out zero.
func stateOf[S any](states *[]S, group int) *S {
	if group == len(*states) {
		var zero S
		*states = append(*states, zero)
	}
	return &(*states)[group]
}

// Count returns a Combiner that counts values.
func Count() Combiner { return new(counter) }

type counter struct{ counts []int64 }

func (c *counter) Add(group int, _ record.Value) error {
	*stateOf(&c.counts, group)++
	return nil
}

func (c *counter) Merge(group int, partial record.Value) error {
	*stateOf(&c.counts, group) += partial.Int()
	return nil
}

func (c *counter) Result(t *record.Tree, group int) (record.Ref, error) {
	return t.AddInt(record.Plain, c.counts[group]), nil
}

// Type leaves the width to the largest count.
func (c *counter) Type(*record.Type) *record.Type { return &record.Type{Kind: record.Int, Open: true} }

func (c *counter) Partial(t *record.Tree, group int) (record.Ref, error) { return c.Result(t, group) }
func (c *counter) Size() int                                             { return 8 * len(c.counts) }
func (c *counter) Reset()                                                { c.counts = c.counts[:0] }

// Min returns a Combiner that keeps the least value, in the order of [record.AppendKey].
func Min() Combiner { return &extreme{better: -1} }

// Max returns a Combiner that keeps the greatest value.
func Max() Combiner { return &extreme{better: 1} }

// extreme holds for each group a value's key and then the value packed, which settles ties such as 1 and 1.0.
type extreme struct {
	better    int
	best      []candidate
	size      int
	candidate []byte
}

type candidate struct {
	bytes   []byte
	keySize int
}

func errNull() error {
	return record.Errorf(record.ErrLossy, "the value is null; leave such records out with --where 'value != nil'")
}

func (e *extreme) Add(group int, v record.Value) error {
	if v.Kind() == record.Null {
		return errNull()
	}
	if group == len(e.best) && group < cap(e.best) { // with the memory that it had before Reset
		e.best = e.best[:group+1]
		e.best[group].keySize = 0
	}
	best := stateOf(&e.best, group)
	e.candidate = record.AppendKey(e.candidate[:0], v)
	keySize := len(e.candidate)
	if best.keySize > 0 && bytes.Compare(e.candidate, best.bytes[:best.keySize]) == -e.better {
		return nil
	}
	e.candidate = record.AppendPacked(e.candidate, v)
	if best.keySize == 0 || bytes.Compare(e.candidate, best.bytes) == e.better {
		e.size -= cap(best.bytes)
		*best = candidate{append(best.bytes[:0], e.candidate...), keySize}
		e.size += cap(best.bytes)
	}
	return nil
}

func (e *extreme) Result(t *record.Tree, group int) (record.Ref, error) {
	ref, _, err := t.AddPacked(e.best[group].bytes[e.best[group].keySize:])
	return ref, err
}

func (e *extreme) Reset() {
	if len(e.best) > 1 {
		clear(e.best)
		e.size = 0
	}
	e.best = e.best[:0]
}

func (e *extreme) Merge(group int, partial record.Value) error           { return e.Add(group, partial) }
func (e *extreme) Partial(t *record.Tree, group int) (record.Ref, error) { return e.Result(t, group) }
func (e *extreme) Type(values *record.Type) *record.Type                 { return values }
func (e *extreme) Size() int                                             { return e.size + 32*len(e.best) }

// Reduce returns a Combiner that folds values, as Go values, with f.
func Reduce[V any](binding *bind.Binding[V], f func(a, b V) (V, error)) Combiner {
	t := binding.Type()
	fixed := !t.Open && t.Kind < record.Decimal
	return &reducer[V]{binding: binding, f: f, fixed: fixed, stateSize: int(reflect.TypeFor[V]().Size())}
}

type reducer[V any] struct {
	binding   *bind.Binding[V]
	f         func(a, b V) (V, error)
	states    []V
	next      V
	stateSize int
	// Unless a V's size is fixed, a state is taken to be as large as all that went into it.
	fixed  bool
	taken  int
	packed []byte
}

func (r *reducer[V]) Add(group int, v record.Value) (err error) {
	if !r.fixed {
		const growth = 4 // from packed values to Go's
		r.packed = record.AppendPacked(r.packed[:0], v)
		r.taken += growth * len(r.packed)
	}
	if group == len(r.states) {
		return r.binding.Get(v, stateOf(&r.states, group))
	}
	if err = r.binding.Get(v, &r.next); err == nil {
		r.states[group], err = r.f(r.states[group], r.next)
	}
	return err
}

func (r *reducer[V]) Result(t *record.Tree, group int) (record.Ref, error) {
	return r.binding.Add(t, &r.states[group])
}

func (r *reducer[V]) Reset() {
	clear(r.states)
	r.states, r.taken = r.states[:0], 0
}

func (r *reducer[V]) Merge(group int, partial record.Value) error { return r.Add(group, partial) }
func (r *reducer[V]) Type(*record.Type) *record.Type              { return r.binding.Type() }
func (r *reducer[V]) Size() int                                   { return r.taken + r.stateSize*len(r.states) }

func (r *reducer[V]) Partial(t *record.Tree, group int) (record.Ref, error) {
	return r.Result(t, group)
}
