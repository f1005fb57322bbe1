package record

import (
	"cmp"
	"io"
	"slices"

	"github.com/hfmt/hfmt/internal/scratch"
)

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

// AppendRead appends the next n bytes of r to buf. The buffer grows only as
// bytes arrive, so n may come from a length field; many bytes wait in a temporary
// file until all are there. If r ends first, AppendRead returns io.EOF, with what
// there was unless n is over 32 MiB.
func AppendRead(buf []byte, r io.Reader, n int) ([]byte, error) {
	const mostOnTrust = 32 << 20
	if n > mostOnTrust && n > cap(buf)-len(buf) {
		ahead := scratch.NewLookahead(r)
		defer ahead.Close() //nolint:errcheck // only temporary data is lost
		if _, err := ahead.Fill(int64(n)); err != nil {
			return buf, err
		}
		buf, r = slices.Grow(buf, n), ahead
	}
	for end := len(buf) + n; len(buf) < end; {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, min(end-len(buf), max(len(buf), BatchSize)))
		}
		got, err := r.Read(buf[len(buf):min(end, cap(buf))])
		buf = buf[:len(buf)+got]
		if err != nil && len(buf) < end {
			return buf, err
		}
	}
	return buf, nil
}
