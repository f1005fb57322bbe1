// Package relay lets a caller pull what a running function pushes, without copying it.
package relay

import "context"

// Relay runs a function that lends things, one at a time, to another goroutine.
type Relay[T any] struct {
	lent   chan T // closed when the function has returned err
	back   chan struct{}
	turn   chan struct{} // held by the goroutine whose thing is lent
	cancel context.CancelFunc
	err    error
}

// Start calls run on a new goroutine. Its lend, which many goroutines may call, returns once the thing is given back.
func Start[T any](ctx context.Context, run func(ctx context.Context, lend func(T) error) error) *Relay[T] {
	r := &Relay[T]{lent: make(chan T), back: make(chan struct{}, 1), turn: make(chan struct{}, 1)}
	ctx, r.cancel = context.WithCancel(ctx)
	lend := func(thing T) error {
		r.turn <- struct{}{}
		defer func() { <-r.turn }()
		select {
		case r.lent <- thing:
			<-r.back
		case <-ctx.Done():
		}
		return context.Cause(ctx)
	}
	go func() {
		defer close(r.lent)
		r.err = run(ctx, lend)
	}()
	return r
}

// Next waits for a thing. Once the function has returned, it reports false, and [Relay.Err] says why.
func (r *Relay[T]) Next() (T, bool) {
	thing, ok := <-r.lent
	return thing, ok
}

// Err returns the function's error, once it has returned.
func (r *Relay[T]) Err() error { return r.err }

// GiveBack ends the loan of what [Relay.Next] last returned.
func (r *Relay[T]) GiveBack() { r.back <- struct{}{} }

// Stop cancels the function, and waits for it to return. Nothing may be on loan.
func (r *Relay[T]) Stop() {
	r.cancel()
	for range r.lent {
		r.GiveBack()
	}
}

// Cancel tells the function to end, without waiting for it.
func (r *Relay[T]) Cancel() { r.cancel() }
