package dataset

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/record"
)

// Dataset is a recipe for elements of type T, in partitions. It never changes, holds
// nothing open, and may be used by many goroutines. The zero Dataset is empty.
type Dataset[T any] lazy.Plan[T]

// Pair is a key and a value. As an element it is a key-value record, and inside one it is a tuple.
type Pair[K, V any] struct {
	Key   K
	Value V
}

// Options say what an action may use. None of them changes a result.
type Options struct {
	Jobs    int    // cores; 0: all
	Memory  int64  // bytes that shuffles and caches may hold before they spill; 0: 1 GiB
	TempDir string // where they spill; empty: the system's place
}

// With returns d with options for every action on it, or on a Dataset made from it.
// They hold for the whole action, earlier steps included. A zero field keeps its setting.
func (d Dataset[T]) With(opts Options) Dataset[T] {
	with := derive[T](d.open, d.node())
	with.node().Options = lazy.Options(opts).Or(d.node().Options)
	return with
}

// PanicError is what an action returns if one of the caller's functions panicked.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // of the goroutine that panicked
}

// Error gives the value of the panic, and its stack.
func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v\n\n%s", e.Value, e.Stack) }

// Unwrap returns Value if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// catch is deferred around the caller's code, which runs on goroutines where the caller cannot recover.
func catch(err *error) {
	if value := recover(); value != nil {
		*err = &PanicError{Value: value, Stack: debug.Stack()}
	}
}

func (d Dataset[T]) node() *lazy.Node { return lazy.Plan[T](d).Node() }

// derive returns the Dataset whose batches, which carry elements[T], come from open.
func derive[T any](open func(*lazy.Action) (lazy.Flow, error), parents ...*lazy.Node) Dataset[T] {
	n := lazy.After(parents...)
	d := Dataset[T](lazy.Of[T](n))
	n.Elements, n.Records = open, d.records
	return d
}

// failed returns a Dataset whose actions return err.
func failed[T any](err error) Dataset[T] {
	return derive[T](func(*lazy.Action) (lazy.Flow, error) { return lazy.Flow{}, err })
}

// open runs any shuffles before d, and returns batches that carry elements[T].
func (d Dataset[T]) open(a *lazy.Action) (lazy.Flow, error) {
	n := d.node()
	if n.Elements != nil {
		return n.Elements(a)
	}
	c, err := newCodec[T]()
	if err != nil {
		return lazy.Flow{}, err
	}
	src, err := n.Records(a)
	if err != nil {
		return lazy.Flow{}, err
	}
	return c.bind(a, src, c.isStoredExactly), nil
}

// act runs an action on d's elements. keeps says that they outlive it.
func (d Dataset[T]) act(ctx context.Context, keeps bool, do func(*lazy.Action, lazy.Flow) error) error {
	return lazy.Run(ctx, d.node(), func(a *lazy.Action) error {
		a.KeepsGroups = keeps && holdsGroup(reflect.TypeFor[T](), map[reflect.Type]bool{})
		f, err := d.open(a)
		if err != nil {
			return err
		}
		return do(a, f)
	})
}

// process gives every batch of f, in any order, to one of the functions that newWorker makes for each core.
func process[T any](ctx context.Context, f lazy.Flow, jobs int, newWorker func() func(*elements[T], engine.Position) error) error {
	return engine.Run(ctx, f.Source, engine.Task{Jobs: jobs, NewConsumer: func() engine.Consumer {
		work := newWorker()
		return engine.ProcessFunc(func(b *record.Batch, at engine.Position) error { return work(elementsOf[T](b), at) })
	}})
}

// orZero returns a copy of the options, so that the caller may change them afterwards.
func orZero[O any](opts *O) (own O) {
	if opts != nil {
		own = *opts
	}
	return own
}
