package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"
)

// dictionary gathers the distinct values of a chunk, for as long as that saves space.
type dictionary struct {
	plainValues
	leaf   *leaf
	closed bool
	seed   maphash.Seed
	mixer  uint64
	slots  []uint32 // an open hash table of indexes, counted from 1
}

func (d *dictionary) reset(l *leaf) {
	const firstSlots = 64
	d.plainValues.reset()
	d.leaf, d.closed, d.seed = l, l.physical == format.Boolean, maphash.MakeSeed()
	d.mixer = maphash.String(d.seed, "") | 1
	d.slots = append(d.slots[:0], make([]uint32, firstSlots)...)
}

// index fills the empty indexes with that of each value, unless the page should
// hold the values themselves. Once it has declined a page, it declines the rest.
func (d *dictionary) index(indexes []int32, values []byte, largest int) []int32 {
	if d.closed || len(values) == 0 {
		return indexes
	}
	before := d.len()
	if before == 0 {
		largest = min(largest, len(values)/2) // a first page of mostly distinct values settles it
	}
	for len(values) > 0 {
		value := values[:d.leaf.sizeOfNext(values)]
		slot := d.find(value)
		if *slot == 0 {
			if len(d.data)+len(value) > largest {
				d.data, d.ends, d.closed = d.data[:d.ends[before]], d.ends[:before+1], true
				return indexes[:0]
			}
			slot = d.add(slot, value)
		}
		indexes, values = append(indexes, int32(*slot-1)), values[len(value):]
	}
	return indexes
}

// find returns the slot that holds value, or the empty one that should.
func (d *dictionary) find(value []byte) *uint32 {
	mask := uint64(len(d.slots) - 1)
	for at := d.hash(value); ; at++ {
		if slot := &d.slots[at&mask]; *slot == 0 || bytes.Equal(d.at(*slot-1), value) {
			return slot
		}
	}
}

func (d *dictionary) hash(value []byte) uint64 {
	var word uint64
	switch len(value) {
	case 4:
		word = uint64(binary.LittleEndian.Uint32(value))
	case 8:
		word = binary.LittleEndian.Uint64(value)
	default:
		return maphash.Bytes(d.seed, value)
	}
	const goldenRatio = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(word^d.mixer, goldenRatio)
	return high ^ low
}

// add fills an empty slot, and returns the one that then holds value.
func (d *dictionary) add(slot *uint32, value []byte) *uint32 {
	d.data = append(d.data, value...)
	d.ends = append(d.ends, uint32(len(d.data)))
	if *slot = uint32(d.len()); 2*d.len() < len(d.slots) {
		return slot
	}
	d.slots = append(d.slots[:0], make([]uint32, 4*len(d.slots))...)
	for i := range uint32(d.len()) {
		slot = d.find(d.at(i))
		*slot = i + 1
	}
	return slot
}
