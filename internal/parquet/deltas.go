package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// deltas reads DELTA_BINARY_PACKED integers a few at a time. The library
// decodes them all at once, and a few bytes can spell any number of them.
//
//	list  = blockSize, miniblocks, count, first value, block*
//	block = least delta, a width for each miniblock, their bit-packed deltas above the least
type deltas struct {
	rest                     []byte
	left                     int // values
	miniblocks, perMiniblock int
	last, least              int64
	widths                   []byte // of the block's later miniblocks

	packed             []byte
	bit, width, inMini int
}

// cutDeltas starts on the list at the start of data, which it checks to be whole, and returns what follows.
func cutDeltas(data []byte) (d deltas, rest []byte, ok bool) {
	var header [3]uint64
	for i := range header {
		n, size := binary.Uvarint(data)
		if size <= 0 || n > math.MaxInt32 {
			return d, nil, false
		}
		header[i], data = n, data[size:]
	}
	blockSize, miniblocks, count := int(header[0]), int(header[1]), int(header[2])
	first, size := binary.Varint(data)
	if size <= 0 || miniblocks == 0 || miniblocks > blockSize || blockSize%(8*miniblocks) != 0 {
		return d, nil, false
	}
	// The first value is read as a miniblock of one delta of no bits.
	d = deltas{rest: data[size:], left: count, miniblocks: miniblocks, perMiniblock: blockSize / miniblocks, last: first, inMini: 1}
	end := d
	for left := count - 1; left > 0; left -= d.perMiniblock {
		if !end.nextMiniblock() {
			return d, nil, false
		}
	}
	return d, end.rest, true
}

func (d *deltas) nextMiniblock() bool {
	if len(d.widths) == 0 {
		least, size := binary.Varint(d.rest)
		if size <= 0 || d.miniblocks > len(d.rest)-size {
			return false
		}
		d.least, d.widths, d.rest = least, d.rest[size:][:d.miniblocks], d.rest[size+d.miniblocks:]
	}
	d.width, d.widths, d.bit, d.inMini = int(d.widths[0]), d.widths[1:], 0, d.perMiniblock
	size := d.perMiniblock / 8 * d.width
	if d.width > 64 || size > len(d.rest) {
		return false
	}
	d.packed, d.rest = d.rest, d.rest[size:]
	return true
}

// read returns the next n values in the memory of dst, or as many as are left. The low halves are right for ints too.
func (d *deltas) read(dst []int64, n int) []int64 {
	n = min(n, d.left)
	dst, d.left = slices.Grow(dst[:0], n)[:n], d.left-n
	for todo := dst; len(todo) > 0; {
		if d.inMini == 0 {
			d.nextMiniblock()
		}
		part := todo[:min(len(todo), d.inMini)]
		last, bit, width, mask := d.last, d.bit, d.width, uint64(1)<<d.width-1
		for i := range part {
			word := loadWord(d.packed[bit>>3:]) >> (bit & 7)
			if width+bit&7 > 64 {
				word |= uint64(d.packed[bit>>3+8]) << (64 - bit&7)
			}
			last, bit = last+d.least+int64(word&mask), bit+width
			part[i] = last
		}
		todo, d.last, d.bit, d.inMini = todo[len(part):], last, bit, d.inMini-len(part)
	}
	return dst
}

// deltaArrays reads DELTA_LENGTH_BYTE_ARRAY, and DELTA_BYTE_ARRAY, in which a value may share a prefix with the one before.
type deltaArrays struct {
	prefixed           bool
	prefixes, suffixes deltas // their lengths
	data               []byte // the suffixes
	lastSize           int

	takenPrefixes, takenSuffixes []int64
	takenData, last              []byte
}

func (a *deltaArrays) start(data []byte, prefixed bool) (ok bool) {
	if a.prefixed, a.lastSize, a.last = prefixed, 0, a.last[:0]; prefixed {
		if a.prefixes, data, ok = cutDeltas(data); !ok {
			return false
		}
	}
	a.suffixes, a.data, ok = cutDeltas(data)
	return ok && (!prefixed || a.prefixes.left == a.suffixes.left)
}

// take passes the next n values, and returns their size in memory.
func (a *deltaArrays) take(n, width int, limits record.Limits) (total int, err error) {
	if a.takenSuffixes = a.suffixes.read(a.takenSuffixes, n); len(a.takenSuffixes) < n {
		return 0, errMissingValues
	}
	if a.prefixed {
		a.takenPrefixes = a.prefixes.read(a.takenPrefixes, n)
	} else {
		a.takenPrefixes = append(a.takenPrefixes[:0], make([]int64, n)...)
	}
	a.takenData = a.data
	for i := range n {
		prefix, suffix := int(int32(a.takenPrefixes[i])), int(int32(a.takenSuffixes[i]))
		switch size := prefix + suffix; {
		case prefix < 0 || prefix > a.lastSize || suffix < 0 || suffix > len(a.data) || width > 0 && size != width:
			return 0, errValues
		case size > limits.MaxRecordSize():
			return 0, limits.RecordTooLarge()
		default:
			a.data, a.lastSize, total = a.data[suffix:], size, total+lengthSize+size
		}
	}
	return total, nil
}

func (a *deltaArrays) appendTaken(dst []byte, width int) []byte {
	last, data := a.last, a.takenData
	for i := range a.takenSuffixes {
		prefix, suffix := int32(a.takenPrefixes[i]), int32(a.takenSuffixes[i])
		if width == 0 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(prefix+suffix))
		}
		start := len(dst)
		dst = append(append(dst, last[:prefix]...), data[:suffix]...)
		last, data = dst[start:], data[suffix:]
	}
	if a.prefixed && a.suffixes.left > 0 {
		a.last = append(a.last[:0], last...)
	}
	return dst
}

// weight returns the mean size of the next n values, or of all that are left.
func (a *deltaArrays) weight(n int, limits record.Limits) int {
	probe := *a
	n = min(n, a.suffixes.left)
	total, _ := probe.take(n, 0, limits) // reading will come to any fault
	a.takenPrefixes, a.takenSuffixes = probe.takenPrefixes, probe.takenSuffixes
	return total / max(1, n)
}
