// Package diff compares the records of two sources by value, in bounded memory.
package diff

import (
	"context"
	"hash/maphash"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/record"
)

// Side is one of the two inputs.
type Side struct {
	Source *engine.Source
	Format *format.Format
	// Typed says that rows were given types as they were read, so the format's own do not limit them.
	Typed bool
}

// Options tunes a comparison.
type Options struct {
	Unordered bool // compare multisets
	Most      int  // differences to find
	Jobs      int
	// Write says how a side in a format of lines would have been written.
	Write format.WriteOptions
}

// Difference is two records at the same place that differ, or one that the other side lacks.
type Difference struct {
	Sides [2]*Found
	// Counts is how often each side has the record, in an unordered comparison.
	Counts [2]int64
	// LooksSame says that JSON does not show the difference.
	LooksSame bool
}

// Result is the outcome of a comparison.
type Result struct {
	Records     int64 // on each side, if there is no difference
	Differences []Difference
	More        bool // there are others
}

// Compare finds the first differences between two sides.
func Compare(ctx context.Context, sides [2]Side, opts Options) (Result, error) {
	c := comparison{sides: sides, Options: opts, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
	if opts.Unordered {
		return c.multisets(ctx)
	}
	return c.inOrder(ctx)
}

type comparison struct {
	Options
	sides [2]Side
	seeds [2]maphash.Seed // of digests
}

// chunk is a batch with its records in comparable form.
type chunk struct {
	form    *form
	batch   *record.Batch
	keys    []byte
	ends    []int
	deliver func(*chunk) error
}

// run gives each chunk of a side to deliver.
func (c *comparison) run(ctx context.Context, side int, order engine.Order, newDeliver func() func(*chunk) error) error {
	return engine.Run(ctx, c.sides[side].Source, engine.Task{Order: order, Jobs: c.Jobs, NewConsumer: func() engine.Consumer {
		return &chunk{form: c.newForm(side), deliver: newDeliver()}
	}})
}

func (c *chunk) Process(b *record.Batch, _ engine.Position) (err error) {
	fault := b.Decode()
	c.batch, c.keys, c.ends = b, c.keys[:0], c.ends[:0]
	for i := range b.Rows.Len() {
		if c.keys, err = c.form.append(c.keys, b, i); err != nil {
			return b.Fail(i, err)
		}
		c.ends = append(c.ends, len(c.keys))
	}
	return fault
}

func (c *chunk) Deliver(engine.Position) error { return c.deliver(c) }

func (c *chunk) key(i int) []byte {
	if i == 0 {
		return c.keys[:c.ends[0]]
	}
	return c.keys[c.ends[i-1]:c.ends[i]]
}

// record returns record i as a batch.
func (c *chunk) record(i int) *record.Batch { return c.batch.Slice(i, i+1) }
