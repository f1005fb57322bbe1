package dataset

import (
	"cmp"
	"context"
	"reflect"
	"sync"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/record"
)

// records returns d's elements as records, with the schema that T declares.
func (d Dataset[T]) records(a *lazy.Action) (*engine.Source, error) {
	c, err := newCodec[T]()
	if err != nil {
		return nil, err
	}
	f, err := d.open(a)
	if err != nil {
		return nil, err
	}
	if f.Expands {
		return c.streamed(f.Source), nil
	}
	plain := isPlain(reflect.TypeFor[T](), c.schema)
	src := f.Then(c.schema, func() engine.Step { return (&recordWriter[T]{codec: c, plain: plain}).convert })
	src.Uniform = true
	return src, nil
}

// recordWriter turns elements into records.
type recordWriter[T any] struct {
	codec   *codec[T]
	plain   bool // see isPlain
	out     *record.Batch
	from    *cursor
	element T
}

// convert is the step that turns a whole batch.
func (w *recordWriter[T]) convert(b *record.Batch) (*record.Batch, error) {
	in := elementsOf[T](b)
	if in.records != nil {
		in.records.Schema = w.codec.schema
		return in.records, nil
	}
	var decodeErr error
	if rows := in.bound; w.plain && rows != nil && declaresNames(rows, w.codec.schema) { // they would come back from Go values as they are
		if decodeErr = rows.Decode(); decodeErr == nil && holdsOnly(&rows.Rows, w.codec.schema) {
			rows.Encoding, rows.Schema = nil, w.codec.schema
			return rows, nil
		}
	}
	if w.out == nil {
		w.out = new(record.Batch)
	}
	if w.out.Reset(); in.from != nil {
		w.out.Derive(in.from.batch)
	}
	w.from, w.out.Schema = in.from, w.codec.schema
	return w.out, cmp.Or(in.each(w.add), decodeErr)
}

func (w *recordWriter[T]) add(element T) error {
	w.element = element
	err := w.codec.add(&w.out.Rows, &w.element)
	if err == nil && w.from != nil {
		w.out.Trace(w.from.index)
	}
	return err
}

// streamed turns elements into records as each piece is read, so that a batch can become any number of them.
func (c *codec[T]) streamed(src *engine.Source) *engine.Source {
	parcels := &engine.Source{OnRetain: src.OnRetain}
	spare := &sync.Pool{New: func() any { return new(streamBuffers) }}
	for _, partition := range src.Partitions {
		parcels.Partitions = append(parcels.Partitions, func(yield func(engine.Piece) bool) {
			for piece := range partition {
				produce := func(ctx context.Context, send sendFunc) error {
					buffers := spare.Get().(*streamBuffers)
					defer spare.Put(buffers)
					s := &streamWriter[T]{recordWriter[T]{codec: c, out: &buffers.out.records}, buffers, send}
					return piece.Each(ctx, &buffers.in, s.write)
				}
				if !yield(produced(piece.Continues, produce)) {
					return
				}
			}
		})
	}
	return unwrapped(parcels, c.schema)
}

type streamBuffers struct {
	in  record.Batch
	out parcel
}

// streamWriter sends records on whenever it has enough.
type streamWriter[T any] struct {
	recordWriter[T]
	buffers *streamBuffers
	send    sendFunc
}

func (s *streamWriter[T]) write(b *record.Batch) error {
	in, out := elementsOf[T](b), &s.buffers.out
	s.from = in.from
	s.begin()
	err := in.each(func(element T) error {
		if err := s.add(element); err != nil || s.out.Rows.Size() < record.BatchSize {
			return err
		}
		defer s.begin()
		return s.send(out)
	})
	if err == nil {
		out.consumed = s.buffers.in.Len()
	}
	return cmp.Or(s.send(out), err)
}

// begin empties the parcel. The batch that was read will be gone when an error
// is found in the parcel, so its records are traced to a stand-in.
func (s *streamWriter[T]) begin() {
	s.buffers.out.consumed = 0
	s.out.Derive(&record.Batch{Path: s.buffers.in.Path, Offset: record.NoOffset})
}
