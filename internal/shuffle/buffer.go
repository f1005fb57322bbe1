package shuffle

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// buffer gathers entries and sorts them.
type buffer struct {
	data         []byte
	items, spare []item
	keyStart     int // of the entry being added
}

// item stands for an entry while it is sorted.
type item struct {
	word          uint64 // eight bytes of the key, at the depth that the sort has reached
	start, length uint32 // of the key
}

const (
	wordSize = 8
	itemCost = 32 // an item and its spare
)

// size returns the memory that sorting the entries takes.
func (b *buffer) size() int { return len(b.data) + len(b.items)*itemCost }

// beginKey starts an entry. Append its key to the result, and pass that to beginPayload.
func (b *buffer) beginKey() (dst []byte) {
	dst, b.keyStart = beginCounted(b.data)
	return dst
}

// beginPayload ends the key. Append the payload to the result, and pass that to end.
func (b *buffer) beginPayload(dst []byte) (_ []byte, start int) {
	length := len(dst) - b.keyStart
	dst = endCounted(dst, b.keyStart)
	b.items = append(b.items, item{start: uint32(len(dst) - length), length: uint32(length)})
	return beginCounted(dst)
}

func (b *buffer) end(dst []byte, start int) { b.data = endCounted(dst, start) }

// reset empties the buffer, and fits its memory to limit bytes of entries like the last ones.
func (b *buffer) reset(limit int) {
	if held := cap(b.data) + cap(b.items)*itemCost; held < limit*3/4 || held > limit*3/2 {
		scale := 1.05 * float64(limit) / float64(max(b.size(), 1))
		*b = buffer{
			data:  make([]byte, 0, int(scale*float64(len(b.data)))),
			items: make([]item, 0, int(scale*float64(len(b.items)))),
		}
	}
	b.data, b.items = b.data[:0], b.items[:0]
}

// writeSorted gives w the entries in the order of their keys.
func (b *buffer) writeSorted(w *runWriter) error {
	b.data = slices.Grow(b.data, wordSize) // a word may reach past the last key
	if len(b.spare) < len(b.items) {
		b.spare = make([]item, cap(b.items))
	}
	b.load(b.items, 0)
	b.sort(b.items, 0)
	var ends [64]int
	for items := range slices.Chunk(b.items, len(ends)) {
		for i, it := range items { // apart, so that the cache misses overlap
			_, ends[i] = counted(b.data, int(it.start)+int(it.length))
		}
		for i, it := range items {
			if err := w.add(b.data[it.start:][:it.length], b.data[int(it.start)-lengthSize(it.length):ends[i]]); err != nil {
				return err
			}
		}
	}
	return nil
}

// load needs no mask: two keys differ before either one ends, so what follows never decides.
func (b *buffer) load(items []item, depth int) {
	data := b.data[depth:cap(b.data)]
	for i := range items {
		items[i].word = binary.BigEndian.Uint64(data[items[i].start:])
	}
}

// sort is a radix sort, from the highest bits that differ, of keys that share depth bytes.
func (b *buffer) sort(items []item, depth int) {
	const few = 32
	if len(items) <= few {
		b.insertionSort(items, depth)
		return
	}
	differing := differingBits(items)
	for ; differing == 0; differing = differingBits(items) {
		if depth += wordSize; depth >= int(items[0].length) {
			return
		}
		b.load(items, depth)
	}
	start := uint32(0)
	for _, end := range b.distribute(items, uint(max(bits.Len64(differing)-8, 0))) {
		if end-start > 1 {
			b.sort(items[start:end], depth)
		}
		start = end
	}
}

func differingBits(items []item) (differing uint64) {
	first := items[0].word
	for i := range items {
		differing |= items[i].word ^ first
	}
	return differing
}

// distribute orders items by the eight bits at shift, and returns where each value of them ends.
// It keeps the order of equals, which mostly leaves their places in the source sorted already.
func (b *buffer) distribute(items []item, shift uint) (ends [256]uint32) {
	shift &= 63
	for i := range items {
		ends[byte(items[i].word>>shift)]++
	}
	total := uint32(0)
	for i, count := range ends {
		ends[i], total = total, total+count
	}
	spare := b.spare[:len(items)]
	for _, it := range items {
		next := &ends[byte(it.word>>shift)]
		spare[*next] = it
		*next++
	}
	copy(items, spare)
	return ends
}

func (b *buffer) insertionSort(items []item, depth int) {
	for i := 1; i < len(items); i++ {
		it, j := items[i], i
		for ; j > 0 && (it.word < items[j-1].word || it.word == items[j-1].word && b.less(it, items[j-1], depth)); j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}

func (b *buffer) less(x, y item, depth int) bool {
	return bytes.Compare(b.data[x.start:][depth:x.length], b.data[y.start:][depth:y.length]) < 0
}
