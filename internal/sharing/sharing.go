// Package sharing bounds what shared references make of a pickle or a Java
// stream. Sizes are worked out on the stored graph, before anything is copied,
// so that a refusal costs no more than reading does.
package sharing

import "github.com/hfmt/hfmt/record"

const (
	nodeStored = 2  // about the least that a value takes in a stream
	nodeMemory = 16 // what it takes in a record.Tree
	huge       = 1 << 61
)

// Size is what a value comes to once every reference in it is a copy.
type Size struct {
	Stored int64 // bytes, had it been stored without sharing
	Memory int64 // bytes in a record.Tree
}

// Node returns the size of one value that refers to some stored bytes and needs its own copy of others.
func Node(lent, copied int) Size {
	return Size{Stored: int64(nodeStored + lent + copied), Memory: int64(nodeMemory + copied)}
}

// Plus adds two sizes. The sum stops growing before it could overflow.
func (s Size) Plus(other Size) Size {
	return Size{min(s.Stored+other.Stored, huge), min(s.Memory+other.Memory, huge)}
}

// Budget admits the records of one stream. Each may be as large as the limit on
// expansion allows, so that all of them can refer to one large value.
type Budget struct {
	limits record.Limits
	grown  int64 // the stream's size times the limit on expansion
	memory int64 // left
	stored int64 // spent
}

// NewBudget returns the budget for a stream of the given size whose records go into t.
func NewBudget(limits record.Limits, size int, t *record.Tree) Budget {
	return Budget{
		limits: limits,
		grown:  int64(min(float64(size)*float64(limits.MaxExpansion()), huge-1)),
		memory: int64(max(limits.MaxBlockSize()-t.Size(), 0)) + int64(size)*nodeMemory,
	}
}

// Spend admits one more record, or returns the limit that it passes.
func (b *Budget) Spend(s Size) error {
	b.stored += s.Stored
	b.memory -= s.Memory
	switch {
	case s.Stored > b.grown, b.stored > b.grown && b.stored/2 > int64(b.limits.MaxBlockSize()):
		return b.limits.TooExpanded()
	case s.Stored > int64(b.limits.MaxRecordSize()):
		return b.limits.RecordTooLarge()
	case b.memory < 0:
		return b.limits.BlockTooLarge()
	}
	return nil
}

// Cycle returns the error for a value that contains itself.
func Cycle() error {
	return record.Errorf(record.ErrUnsupported, "a value contains itself (a cycle), which no record can hold; the file can only be copied as it is")
}
