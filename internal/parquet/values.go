package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// valueReader hands out a page's values in the form that they have in memory; see [leaf].
type valueReader struct {
	leaf   *leaf
	limits record.Limits

	plain   []byte // what is left of a page that is not in runs
	inRuns  bool   // of booleans, or of indexes into the dictionary
	indexed bool
	runs    runs
	indexes []uint32
	decoded []byte
	deltas  deltaDecoder

	dictionary plainValues
	longest    int // of its entries
}

// plainValues is a list of values in the form that they have in memory.
type plainValues struct {
	data []byte
	ends []uint32
}

func (p *plainValues) reset() { p.data, p.ends = p.data[:0], append(p.ends[:0], 0) }

func (p *plainValues) len() int { return len(p.ends) - 1 }

func (p *plainValues) at(i uint32) []byte { return p.data[p.ends[i]:p.ends[i+1]] }

// sizeWithLength returns the size of the value at the start of data, length included, or -1 if it is cut short.
func sizeWithLength(data []byte) int {
	if len(data) >= lengthSize {
		if size := int64(binary.LittleEndian.Uint32(data)) + lengthSize; size <= int64(len(data)) {
			return int(size)
		}
	}
	return -1
}

// sizeOfNext is sizeWithLength for a value of any width.
func (l *leaf) sizeOfNext(data []byte) int {
	switch {
	case l.width == 0:
		return sizeWithLength(data)
	case l.width > len(data):
		return -1
	default:
		return l.width
	}
}

func (v *valueReader) start(l *leaf, limits record.Limits) {
	v.leaf, v.limits, v.longest = l, limits, 0
	v.dictionary.reset()
}

func (v *valueReader) setDictionary(plain []byte, count int) error {
	d := &v.dictionary
	if d.len() > 0 || v.leaf.physical == format.Boolean {
		return tabular.Corrupt("a dictionary is out of place")
	}
	for end := 0; d.len() < count; {
		size := v.leaf.sizeOfNext(plain[end:])
		if size < 0 {
			return tabular.Corrupt("a dictionary is cut short")
		}
		end += size
		d.ends, v.longest = append(d.ends, uint32(end)), max(v.longest, size)
	}
	d.data = append(d.data, plain...)
	return nil
}

// setPage starts on the values of a page that has count levels.
func (v *valueReader) setPage(data []byte, encoding format.Encoding, count int) (err error) {
	isBool := v.leaf.physical == format.Boolean
	v.indexed = encoding == format.RLEDictionary || encoding == format.PlainDictionary //nolint:staticcheck // deprecated for writers only
	v.plain, v.runs, v.inRuns = nil, runs{}, v.indexed || isBool
	switch {
	case len(data) == 0: // all are null
	case v.indexed && data[0] <= 32:
		v.runs = runs{rest: data[1:], width: int(data[0])}
	case isBool && encoding == format.Plain:
		v.runs = runs{packed: data, width: 1, left: 8 * len(data)}
	case isBool && encoding == format.RLE && len(data) >= lengthSize:
		v.runs = runs{rest: data[lengthSize:], width: 1}
	case v.inRuns:
		return errValues
	case encoding == format.Plain:
		v.plain = data
	default:
		v.decoded, err = v.decode(v.decoded[:0], data, encoding, count)
		v.plain = v.decoded
	}
	return err
}

// weight returns about how many bytes each of the page's remaining levels stands for.
func (v *valueReader) weight(levels int64) int {
	const worstSkew = 16 // a batch of only the longest entry is this many times too large
	if v.indexed {
		return max(len(v.dictionary.data)/max(1, v.dictionary.len()), v.longest/worstSkew)
	}
	return int(int64(len(v.plain)) / levels)
}

// appendNext appends the next n values.
func (v *valueReader) appendNext(dst []byte, n int) ([]byte, error) {
	if v.indexed {
		return v.appendEntries(dst, n)
	}
	if v.inRuns {
		if dst = slices.Grow(dst, n); !readRuns(&v.runs, dst[len(dst):][:n]) {
			return dst, errMissingValues
		}
		return dst[:len(dst)+n], nil
	}
	end := n * v.leaf.width
	for ; v.leaf.width == 0 && n > 0; n-- {
		size := sizeWithLength(v.plain[end:])
		if size < 0 {
			return dst, errMissingValues
		}
		if end += size; size-lengthSize > v.limits.MaxRecordSize() {
			return dst, v.limits.RecordTooLarge()
		}
	}
	if end > len(v.plain) {
		return dst, errMissingValues
	}
	dst, v.plain = append(dst, v.plain[:end]...), v.plain[end:]
	return dst, nil
}

func (v *valueReader) appendEntries(dst []byte, n int) ([]byte, error) {
	d := &v.dictionary
	if v.indexes = slices.Grow(v.indexes[:0], n)[:n]; !readRuns(&v.runs, v.indexes) {
		return dst, errMissingValues
	}
	size := 0
	for _, i := range v.indexes {
		if i >= uint32(d.len()) {
			return dst, tabular.Corrupt("a value is not in the dictionary")
		}
		size += int(d.ends[i+1] - d.ends[i])
	}
	// Only one row can be so far beyond the size of a batch.
	const largestBatch = 64 * record.BatchSize
	if limit := v.limits.MaxRecordSize(); v.longest-lengthSize > limit || len(dst)+size > max(limit, largestBatch) {
		return dst, v.limits.RecordTooLarge()
	}
	dst = slices.Grow(dst, size)
	switch v.leaf.width {
	case 4:
		for _, i := range v.indexes {
			dst = binary.LittleEndian.AppendUint32(dst, binary.LittleEndian.Uint32(d.data[4*i:]))
		}
	case 8:
		for _, i := range v.indexes {
			dst = binary.LittleEndian.AppendUint64(dst, binary.LittleEndian.Uint64(d.data[8*i:]))
		}
	default:
		for _, i := range v.indexes {
			dst = append(dst, d.at(i)...)
		}
	}
	return dst, nil
}
