package engine

import (
	"cmp"
	"errors"

	"github.com/hfmt/hfmt/record"
)

// ErrStop ends a run early and without an error, when Deliver returns it.
var ErrStop = errors.New("enough records")

// Order says which batches a task must be given in order.
type Order uint8

// The orders, from the cheapest.
const (
	Unordered   Order = iota // Deliver calls overlap
	ByPartition              // in order within a partition; partitions overlap
	Total                    // one at a time, in the source's order
)

// Position places a batch in its source. Its values, and where batches end, vary with the
// split size. Unless partitions are taken several at once, Piece and Batch alone give the order.
type Position struct{ Partition, Piece, Batch int }

// Compare orders positions as the source does.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Partition, other.Partition), cmp.Compare(p.Piece, other.Piece), cmp.Compare(p.Batch, other.Batch))
}

// Consumer takes one batch at a time, in two moves. The batch stays valid until Deliver returns.
type Consumer interface {
	// Process does the work that needs no order. After an error, Deliver is
	// still called, to pass on what came before the fault.
	Process(b *record.Batch, at Position) error
	// Deliver passes the result on, in the task's order.
	Deliver(at Position) error
}

// Task says what to do with a source's batches.
type Task struct {
	Order Order
	// Jobs is the number of cores to use; 0 means all.
	Jobs int
	// PartitionsAtOnce lets the cores of a task that is ByPartition spread over that
	// many partitions. At 0, they start on the next only as one runs out of pieces.
	PartitionsAtOnce int
	// NewConsumer is called, never concurrently, for each batch that can be in
	// flight: up to Jobs times when Unordered, and a few times that otherwise.
	NewConsumer func() Consumer
	// EndPartition, if set, follows a partition's last Deliver, in the same
	// order, even if it had no batch. It is not called when Unordered.
	EndPartition func(partition int) error
}

// ProcessFunc is a Consumer with nothing to deliver.
type ProcessFunc func(b *record.Batch, at Position) error

// Process calls f.
func (f ProcessFunc) Process(b *record.Batch, at Position) error { return f(b, at) }

// Deliver does nothing.
func (ProcessFunc) Deliver(Position) error { return nil }
