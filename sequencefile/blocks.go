package sequencefile

import (
	"slices"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// maxBatchRecords bounds the spans and rows of a batch, since a block of tiny records can hold millions.
const maxBatchRecords = 16 << 10

// The sections of a block, in the order stored.
const (
	keySizes = iota
	keys
	valueSizes
	values
	sectionCount
)

// block is a decompressed block that is being handed out.
type block struct {
	offset       int64
	left         int // records
	keys, values column
	data         []byte // of a block that makes several batches
}

// column is the keys or the values of a block.
type column struct {
	sizes []byte
	next  int    // in sizes
	at    uint32 // in the block's data
}

func (r *Reader) readBlock(b *record.Batch) error {
	blk := &r.block
	for blk.left == 0 {
		if err := r.loadBlock(b); err != nil {
			return err
		}
		if b.Offset = blk.offset; 0 < blk.left && blk.left <= maxBatchRecords {
			b.Keys, b.Values = blk.keys.take(b.Keys, blk.left), blk.values.take(b.Values, blk.left)
			blk.left = 0
			return nil
		}
		blk.data, b.Data = b.Data, blk.data[:0]
	}
	n := min(blk.left, maxBatchRecords)
	blk.left -= n
	b.Offset = blk.offset
	b.Data, b.Keys = blk.keys.copyOut(b.Data, b.Keys, blk.data, n)
	b.Data, b.Values = blk.values.copyOut(b.Data, b.Values, blk.data, n)
	return nil
}

// loadBlock reads the next block, with its keys and values going to b.Data. None of it is used unless all is sound.
func (r *Reader) loadBlock(b *record.Batch) error {
	count, stored, size, err := r.awaitBlock()
	if err != nil {
		return err
	}
	blk, limits := &r.block, r.file.opts.Limits
	room := limits.MaxBlockSize()
	blk.keys.sizes, blk.values.sizes = blk.keys.sizes[:0], blk.values.sizes[:0]
	var sizes [sectionCount]int
	for i, dst := range [sectionCount]*[]byte{&blk.keys.sizes, &b.Data, &blk.values.sizes, &b.Data} {
		data, err := r.file.decompress(*dst, r.in.unread()[stored[i].start:stored[i].end], room, limits.BlockTooLarge)
		if err != nil {
			return err
		}
		sizes[i] = len(data) - len(*dst)
		*dst, room = data, room-sizes[i]
	}
	blk.keys.next, blk.keys.at = 0, 0
	blk.values.next, blk.values.at = 0, uint32(sizes[keys])
	if !blk.keys.describes(count, sizes[keys]) || !blk.values.describes(count, sizes[values]) {
		return record.Errorf(record.ErrCorrupt, "the block is damaged: its sizes do not add up to its %d records", count)
	}
	if limit := limits.MaxRecordSize(); len(b.Data) > limit && blk.hasRecordOver(limit, count) {
		return limits.RecordTooLarge()
	}
	blk.offset, blk.left = r.in.offset, count
	r.in.skip(size)
	return nil
}

type section struct{ start, end int }

// awaitBlock reads until the unread bytes start with a whole block, which takes size of them.
func (r *Reader) awaitBlock() (count int, stored [sectionCount]section, size int, err error) {
	if err := r.awaitBlockMark(); err != nil {
		return 0, stored, 0, err
	}
	limits := r.file.opts.Limits
	c := cursor{in: &r.in, at: markSize}
	count = c.size("a block")
	for i := range stored {
		n := c.size("a part of a block")
		// No codec doubles its input.
		if !r.in.lacks(c.at+n) && (c.at+n)/2 > max(limits.MaxBlockSize(), record.BatchSize) {
			c.fail(limits.BlockTooLarge())
		}
		stored[i] = section{c.at, c.at + n}
		c.bytes(n)
	}
	if c.err != nil {
		return 0, stored, 0, orCutShort(c.err, "a block")
	}
	if mark, found := r.overrunMark(c.at); found {
		return 0, stored, 0, errOverrun(mark)
	}
	return count, stored, c.at, nil
}

func (r *Reader) awaitBlockMark() error {
	if more, err := r.in.more(); !more {
		return orEOF(err)
	}
	if err := r.in.fill(4); err != nil {
		return orCutShort(err, "a sync mark")
	}
	if r.atMark() {
		return r.checkMark()
	}
	if err := r.joined(); err != nil {
		return err
	}
	return record.Errorf(record.ErrCorrupt, "the sync mark that should start a block is missing")
}

// oneByteSizes is the bound below which a vint is the byte itself. The loops
// over every record test it themselves, since ReadVInt is too large to be inlined.
const oneByteSizes = 0x80

// describes reports whether the column has count sizes, which add up to total.
func (c *column) describes(count, total int) bool {
	sizes, left := c.sizes, int64(total)
	for at := 0; at < len(sizes); count-- {
		size, width := int64(sizes[at]), 1
		if size >= oneByteSizes {
			if size, width = writable.ReadVInt(sizes[at:]); width == 0 || size < 0 || size > left {
				return false
			}
		}
		left, at = left-size, at+width
	}
	return count == 0 && left == 0
}

// take returns the spans of the column's next n entries, in the memory of spans.
func (c *column) take(spans []record.Span, n int) []record.Span {
	sizes, next, at := c.sizes, c.next, c.at
	spans = slices.Grow(spans[:0], n)[:n]
	for i := range spans {
		size, width := int64(sizes[next]), 1
		if size >= oneByteSizes {
			size, width = writable.ReadVInt(sizes[next:])
		}
		spans[i] = record.Span{Start: at, End: at + uint32(size)}
		next, at = next+width, at+uint32(size)
	}
	c.next, c.at = next, at
	return spans
}

// copyOut appends the column's next n entries to dst, and gives their spans there.
func (c *column) copyOut(dst []byte, spans []record.Span, data []byte, n int) ([]byte, []record.Span) {
	start, base := c.at, uint32(len(dst))
	c.at = base
	spans = c.take(spans, n)
	c.at += start - base
	return append(dst, data[start:c.at]...), spans
}

func (blk *block) hasRecordOver(limit, count int) bool {
	for k, v := 0, 0; count > 0; count-- {
		keySize, keyWidth := writable.ReadVInt(blk.keys.sizes[k:])
		valueSize, valueWidth := writable.ReadVInt(blk.values.sizes[v:])
		if keySize+valueSize > int64(limit) {
			return true
		}
		k, v = k+keyWidth, v+valueWidth
	}
	return false
}
