package record

import "cmp"

// The limits that a zero [Limits] stands for.
const (
	DefaultMaxRecordSize = 1 << 30
	DefaultMaxBlockSize  = 1 << 30
	DefaultMaxDepth      = 1000
	DefaultMaxExpansion  = 1000
)

// Limits bounds what a reader accepts. A zero field means its default.
type Limits struct {
	RecordSize int // bytes in one record or line, decompressed
	BlockSize  int // bytes in one compressed block or page, decompressed
	Depth      int // levels of nesting in one value
	Expansion  int // how many times its stored size a value may grow through shared references
}

// MaxRecordSize returns the limit on a record's bytes.
func (l Limits) MaxRecordSize() int { return cmp.Or(l.RecordSize, DefaultMaxRecordSize) }

// MaxBlockSize returns the limit on a block's decompressed bytes.
func (l Limits) MaxBlockSize() int { return cmp.Or(l.BlockSize, DefaultMaxBlockSize) }

// MaxDepth returns the limit on nesting.
func (l Limits) MaxDepth() int { return cmp.Or(l.Depth, DefaultMaxDepth) }

// MaxExpansion returns the limit on growth through shared references.
func (l Limits) MaxExpansion() int { return cmp.Or(l.Expansion, DefaultMaxExpansion) }

// RecordTooLarge returns the error for a record past the limit.
func (l Limits) RecordTooLarge() error {
	return Errorf(ErrLimit, "a record is larger than %d bytes; if the file is sound, raise --max-record-size", l.MaxRecordSize())
}

// BlockTooLarge returns the error for a block past the limit.
func (l Limits) BlockTooLarge() error {
	return Errorf(ErrLimit, "a block holds more than %d bytes; if the file is sound, raise --max-block-size", l.MaxBlockSize())
}

// TooDeep returns the error for a value nested past the limit.
func (l Limits) TooDeep() error {
	return Errorf(ErrLimit, "a value is nested more than %d levels deep; if it is sound, raise --max-depth", l.MaxDepth())
}

// TooExpanded returns the error for a value that grows past the limit.
func (l Limits) TooExpanded() error {
	return Errorf(ErrLimit, "shared references grow a value to over %d times its stored size; if it is sound, raise --max-expansion", l.MaxExpansion())
}
