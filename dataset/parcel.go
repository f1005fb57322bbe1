package dataset

import (
	"cmp"
	"context"
	"io"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// parcel is records on their way from code that pushes them to the engine, which pulls.
type parcel struct {
	records record.Batch
	// consumed is how many records of the input are finished with these. The
	// engine numbers records by the batches that it reads, so that is the length of this one.
	consumed int
}

// Decode makes a parcel a [record.Encoding]; see unwrapped.
func (*parcel) Decode(*record.Batch) error { return nil }

// sendFunc takes a parcel's records, and leaves it memory to reuse. Many goroutines may call it.
type sendFunc = func(*parcel) error

// produced returns a piece of the parcels that produce sends, from a goroutine of its own.
func produced(continues bool, produce func(context.Context, sendFunc) error) engine.Piece {
	return engine.Piece{Continues: continues, Open: func(ctx context.Context) (record.Reader, error) {
		return &parcelReader{startRelay(ctx, produce)}, nil
	}}
}

type parcelReader struct{ relay *relay[*parcel] }

func (r *parcelReader) ReadBatch(b *record.Batch) error {
	own, ok := b.Encoding.(*parcel)
	if b.Reset(); !ok {
		own = new(parcel)
	}
	sent, ok := <-r.relay.lent
	if !ok {
		b.Encoding = own
		return cmp.Or(r.relay.err, io.EOF)
	}
	*own, *sent = *sent, *own
	r.relay.giveBack()
	carry(b, own, own.consumed)
	return nil
}

func (r *parcelReader) Close() error {
	r.relay.stop()
	return nil
}

// unwrapped returns the records in the parcels of src.
func unwrapped(src *engine.Source, schema *record.Schema) *engine.Source {
	src = src.Then(schema, func() engine.Step {
		return func(b *record.Batch) (*record.Batch, error) {
			records := &b.Encoding.(*parcel).records
			records.Schema = schema
			return records, nil
		}
	})
	src.Uniform = true
	return src
}

// relay runs a function that lends things, one at a time, to another goroutine.
type relay[T any] struct {
	lent   chan T // closed when the function has returned err
	back   chan struct{}
	turn   chan struct{} // held by the goroutine whose thing is lent
	cancel context.CancelFunc
	err    error
}

func startRelay[T any](ctx context.Context, run func(ctx context.Context, lend func(T) error) error) *relay[T] {
	r := &relay[T]{lent: make(chan T), back: make(chan struct{}, 1), turn: make(chan struct{}, 1)}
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

// giveBack ends the loan of what was last received from lent.
func (r *relay[T]) giveBack() { r.back <- struct{}{} }

// stop cancels the function, and waits for it to return. Nothing may be on loan.
func (r *relay[T]) stop() {
	r.cancel()
	for range r.lent {
		r.giveBack()
	}
}
