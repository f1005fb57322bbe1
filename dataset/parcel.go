package dataset

import (
	"cmp"
	"context"
	"io"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/relay"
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
		return &parcelReader{relay.Start(ctx, produce)}, nil
	}}
}

type parcelReader struct{ relay *relay.Relay[*parcel] }

func (r *parcelReader) ReadBatch(b *record.Batch) error {
	own, ok := b.Encoding.(*parcel)
	if b.Reset(); !ok {
		own = new(parcel)
	}
	sent, ok := r.relay.Next()
	if !ok {
		b.Encoding = own
		return cmp.Or(r.relay.Err(), io.EOF)
	}
	*own, *sent = *sent, *own
	r.relay.GiveBack()
	carry(b, own, own.consumed)
	return nil
}

func (r *parcelReader) Close() error {
	r.relay.Stop()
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
