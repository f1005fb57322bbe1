package dataset

import (
	"context"
	"io"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/record"
)

// elements is a batch's worth of Go values that have yet to be computed. It passes
// through the engine as the Encoding of an empty batch. A narrow step only wraps
// push, so each element goes through all of them before the next one is read.
type elements[T any] struct {
	push func(emit func(T) error) error
	// ctx ends when the elements are no longer wanted.
	ctx context.Context
	// from, if set, follows the record that the current element comes from.
	from *cursor
	// records, if set, holds just what the elements would be written as.
	records *record.Batch
	// bound, if set, is the batch whose records the elements are, with no step between.
	bound *record.Batch

	carrier record.Batch
}

// cursor is a place in a batch.
type cursor struct {
	batch *record.Batch
	index int
}

func elementsOf[T any](b *record.Batch) *elements[T] { return b.Encoding.(*elements[T]) }

// Decode makes elements a [record.Encoding]. The batch that carries them has no records.
func (*elements[T]) Decode(*record.Batch) error { return nil }

func (e *elements[T]) carried() *record.Batch {
	e.carrier.Encoding = e
	return &e.carrier
}

// each computes the elements, in order, until emit fails.
func (e *elements[T]) each(emit func(T) error) (err error) {
	defer catch(&err)
	return e.push(emit)
}

// narrow returns the Dataset of what link makes of d's elements. link is given
// the rest of the chain, and returns the chain with its own step in front.
func narrow[T, U any](d Dataset[T], expands bool, link func(ctx context.Context, emit func(U) error) func(T) error) Dataset[U] {
	return derive[U](func(a *lazy.Action) (lazy.Flow, error) {
		f, err := d.open(a)
		if err != nil {
			return f, err
		}
		src := f.Then(nil, func() engine.Step {
			var in *elements[T]
			out := &elements[U]{push: func(emit func(U) error) error { return in.push(link(in.ctx, emit)) }}
			return func(b *record.Batch) (*record.Batch, error) {
				in = elementsOf[T](b)
				out.ctx, out.from = in.ctx, in.from
				return out.carried(), nil
			}
		})
		return lazy.Flow{Source: src, Expands: f.Expands || expands}, nil
	}, d.node())
}

// bind returns the records of src as elements. isExact reports whether a batch
// would come out the same if it were turned into Go values and back.
func (c *codec[T]) bind(a *lazy.Action, src *engine.Source, isExact func(*record.Batch) bool) lazy.Flow {
	return lazy.Flow{Source: src.Then(nil, func() engine.Step {
		r := &recordReader[T]{codec: c, action: a}
		out := &elements[T]{push: r.push, ctx: a.Ctx, from: &r.cursor}
		return func(b *record.Batch) (*record.Batch, error) {
			if r.batch, out.bound, out.records = b, b, nil; isExact(b) {
				out.records = b
			}
			return out.carried(), nil
		}
	})}
}

func always(*record.Batch) bool { return true }

// recordReader turns one batch at a time into elements.
type recordReader[T any] struct {
	cursor
	decoder
	codec   *codec[T]
	action  *lazy.Action
	element T
}

func (r *recordReader[T]) push(emit func(T) error) error {
	b, get, ctx := r.batch, r.codec.get, r.action.Ctx
	decodeErr := b.Decode()
	r.text.Reset(b.Data)
	r.action.Making(len(b.Data) + b.Rows.Size())
	for i := range b.Rows.Len() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		r.index = i
		err := get(&r.decoder, b.Rows.At(i), &r.element)
		if err == nil {
			err = emit(r.element)
		}
		if err != nil {
			return r.locate(err)
		}
	}
	return decodeErr
}

// locate names the record in an error, if it comes from a file.
func (c *cursor) locate(err error) error {
	if located, ok := c.batch.Fail(c.index, err).(*record.Error); ok && located.Path != "" { //nolint:errorlint // not one inside err
		return located
	}
	return err
}

// pieceOf returns a piece of one batch, whose elements push computes.
func pieceOf[T any](continues bool, push func(ctx context.Context, emit func(T) error) error) engine.Piece {
	return engine.Piece{Continues: continues, Open: func(ctx context.Context) (record.Reader, error) {
		e := &elements[T]{ctx: ctx, push: func(emit func(T) error) error { return push(ctx, emit) }}
		return &oneBatch{encoding: e}, nil
	}}
}

// oneBatch reads a batch whose content is all in its encoding.
type oneBatch struct {
	encoding record.Encoding
	count    int
	done     bool
}

func (r *oneBatch) ReadBatch(b *record.Batch) error {
	if b.Reset(); r.done {
		return io.EOF
	}
	r.done = true
	carry(b, r.encoding, r.count)
	return nil
}

// carry makes an empty batch stand for count records that only its encoding knows.
func carry(b *record.Batch, encoding record.Encoding, count int) {
	b.Encoding, b.Values = encoding, append(b.Values, make([]record.Span, count)...)
}

// continues reports whether a partition goes on in the file of the one before.
func continues(partition engine.Partition) bool {
	for first := range partition {
		return first.Continues
	}
	return false
}
