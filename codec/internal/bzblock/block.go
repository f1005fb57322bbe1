// Package bzblock encodes, finds and decodes single bzip2 blocks, so that a
// stream's blocks can be worked on side by side. A block starts at any bit:
//
//	48 bits  BlockMark
//	32       CRC of the plain bytes
//	 1       randomized
//	24       row of the original among the sorted rotations
//	         bitmap of the bytes in use; Huffman tables, and which one each 50 symbols use
//	         symbols: move-to-front places, runs of the front byte, and an end
package bzblock

import (
	"errors"
	"slices"
	"sync"
)

// The marks that start a block and a stream's trailer.
const (
	BlockMark = 0x314159265359
	EndMark   = 0x177245385090
	MarkBits  = 48
)

const maxSize = 900_000

// The ways in which a block fails.
var (
	ErrShort    = errors.New("the block goes on past its data")
	ErrInvalid  = errors.New("a compressed block is invalid")
	ErrChecksum = errors.New("the checksum does not match")
)

// Block is a decoded block, whose buffer the next Decode reuses.
type Block struct {
	Bits     int // stored length
	Checksum uint32

	runs []byte // the plain bytes, but with a count after any four that are equal
	text expander
}

// scratch is the large state that is needed only during Decode.
type scratch struct {
	symbols           symbolReader
	counts            [256]uint32
	forward, backward []uint32
	plain             [checksumStep]byte
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// Decode decodes and checks the block that starts skip bits into src.
func (b *Block) Decode(src []byte, skip int) error {
	s := scratchPool.Get().(*scratch)
	defer scratchPool.Put(s)
	r := bitReader{src: src, position: skip}
	err := b.decode(s, &r)
	if b.Bits = r.position - skip; r.position > 8*len(src) {
		return ErrShort
	}
	return err
}

// Read hands out the plain bytes, and returns 0 after the last.
func (b *Block) Read(p []byte) int { return b.text.expand(p) }

// readColumn reads a block as far as the last column of its sorted rotations, which it puts in b.runs.
func (b *Block) readColumn(s *scratch, r *bitReader) (randomized bool, origin int, err error) {
	if r.read(MarkBits) != BlockMark {
		return false, 0, ErrInvalid
	}
	b.Checksum = uint32(r.read(32))
	randomized, origin = r.read(1) == 1, int(r.read(24))
	if err = s.symbols.readTables(r); err == nil {
		b.runs, err = s.symbols.appendColumn(b.runs[:0], r, &s.counts)
	}
	if err == nil && origin >= len(b.runs) {
		err = ErrInvalid
	}
	return randomized, origin, err
}

func (b *Block) decode(s *scratch, r *bitReader) error {
	randomized, origin, err := b.readColumn(s, r)
	if err != nil {
		return err
	}
	s.unsort(b.runs, origin)
	if randomized {
		derandomize(b.runs)
	}
	if b.text = (expander{runs: b.runs}); checksum(b.text, s.plain[:]) != b.Checksum {
		return ErrChecksum
	}
	return nil
}

// SurelyExceeds reports whether the blocks in src plainly hold more than limit
// bytes. It leaves out the unsorting, which is nearly all the work for repetitive data.
func SurelyExceeds(src []byte, limit int) bool {
	marks := 0
	for at := FindMark(src, 0); at >= 0 && marks <= limit/maxSize; at = FindMark(src, at+1) {
		marks++
	}
	if marks <= limit/maxSize {
		return false
	}
	s := scratchPool.Get().(*scratch)
	defer scratchPool.Put(s)
	var b Block
	for r := (bitReader{src, FindMark(src, 0)}); r.position >= 0 && limit >= 0; r.position = FindMark(src, r.position) {
		if _, _, err := b.readColumn(s, &r); err == nil && r.position <= 8*len(src) {
			// Only a count of no more repeats, which may be a randomized 1, stands for less than a byte.
			limit -= len(b.runs) - min(len(b.runs)/5, int(s.counts[0]+s.counts[1]))
		}
	}
	return limit < 0
}

// unsort inverts the Burrows-Wheeler transform in place. Each step waits for
// memory, so it walks from both ends at once.
func (s *scratch) unsort(column []byte, origin int) {
	n := len(column)
	s.forward, s.backward = slices.Grow(s.forward[:0], n), slices.Grow(s.backward[:0], n)
	forward, backward := s.forward[:n], s.backward[:n]
	var rows [256]uint32
	for c := range 255 {
		rows[c+1] = rows[c] + s.counts[c]
	}
	for i, c := range column {
		row := rows[c]
		rows[c]++
		forward[row], backward[i] = uint32(i)<<8|uint32(c), row<<8|uint32(c)
	}
	ahead, behind := uint32(origin)<<8, uint32(origin)<<8
	for i, j := 0, n-1; i <= j; i, j = i+1, j-1 {
		ahead, behind = forward[ahead>>8], backward[behind>>8]
		column[i], column[j] = byte(ahead), byte(behind)
	}
}
