// Package engine runs batches from a source through steps to a consumer, on
// every core, in order and in bounded memory. It knows nothing of formats or storage.
package engine

import (
	"context"
	"iter"

	"github.com/hfmt/hfmt/record"
)

// Source is a lazy, partitioned sequence of records. It can be run any number
// of times, though one that reads a pipe needs [Source.Retain] for that.
type Source struct {
	Partitions []Partition
	// Schema holds the types that the first input declares, or nil. A later
	// batch may differ. Steps keep the parts of it that they leave true.
	Schema *record.Schema
	// Uniform says that no batch differs from Schema.
	Uniform bool
	// OnRetain makes inputs that can be read only once keep a copy. It may be nil.
	OnRetain func()
}

// Partition is the pieces that make up one part file, in order.
type Partition = iter.Seq[Piece]

// Piece is a run of records that one reader reads, small if the format allows.
// Its batches are read one at a time, and then processed side by side.
type Piece struct {
	// Open starts reading. A reader that is an io.Closer is closed afterwards.
	Open func(context.Context) (record.Reader, error)
	// Continues says that record numbers go on from the piece before.
	Continues bool

	stage *stage
}

// Step turns a batch into another, which it owns and may reuse on its next
// call. At a fault it returns the records before it, or nil, with the error.
type Step func(in *record.Batch) (*record.Batch, error)

// stage is the last link in a chain of steps.
type stage struct {
	newStep func() Step
	before  *stage
}

// Retain prepares the source to be run more than once. Call it before the first run.
func (s *Source) Retain() {
	if s.OnRetain != nil {
		s.OnRetain()
	}
}

// Then returns s with a further step, whose records have the given schema.
// Each Step that newStep makes is used by one goroutine at a time.
func (s *Source) Then(schema *record.Schema, newStep func() Step) *Source {
	next := &Source{Schema: schema, Uniform: s.Uniform, OnRetain: s.OnRetain}
	var stages stageSet
	for _, partition := range s.Partitions {
		next.Partitions = append(next.Partitions, func(yield func(Piece) bool) {
			for piece := range partition {
				piece.stage = stages.after(piece.stage, newStep)
				if !yield(piece) {
					return
				}
			}
		})
	}
	return next
}
