package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

var errValues = tabular.Corrupt("a page's values are corrupt")

// valueForm is how a page holds its values.
type valueForm uint8

const (
	asPlain valueForm = iota
	asBooleans
	asIndexes
	asDeltas
	asDeltaArrays
)

// valueReader hands out a page's values in the form that they have in memory; see [leaf].
// It does so in two steps, so that they can be measured before anything is allocated for them.
type valueReader struct {
	leaf   *leaf
	limits record.Limits

	form   valueForm
	plain  []byte // what is left of the page
	runs   runs   // of booleans or indexes
	deltas deltas
	arrays deltaArrays

	dictionary plainValues
	longest    int // of its entries

	taken, decoded []byte
	indexes        []uint32
	longs          []int64
}

// detach gives a copy of a reader buffers of its own.
func (v *valueReader) detach() {
	v.decoded, v.indexes, v.longs, v.arrays.takenPrefixes, v.arrays.takenSuffixes = nil, nil, nil, nil, nil
	v.dictionary = plainValues{slices.Clip(v.dictionary.data), slices.Clip(v.dictionary.ends)}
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

func (v *valueReader) setPage(data []byte, encoding format.Encoding) error {
	physical, valid := v.leaf.physical, true
	isBool, isInt := physical == format.Boolean, physical == format.Int32 || physical == format.Int64
	switch v.form, v.plain = asPlain, nil; {
	case len(data) == 0: // all are null
	case encoding == format.RLEDictionary || encoding == format.PlainDictionary: //nolint:staticcheck // deprecated for writers only
		v.form, v.runs, valid = asIndexes, runs{rest: data[1:], width: int(data[0])}, data[0] <= 32
	case isBool && encoding == format.Plain:
		v.form, v.runs = asBooleans, runs{packed: data, width: 1, left: 8 * len(data)}
	case isBool && encoding == format.RLE && len(data) >= lengthSize:
		v.form, v.runs = asBooleans, runs{rest: data[lengthSize:], width: 1}
	case isBool:
		valid = false
	case encoding == format.Plain:
		v.plain = data
	case encoding == format.ByteStreamSplit && v.leaf.width > 0:
		v.decoded = joinStreams(v.decoded, data, v.leaf.width)
		v.plain, valid = v.decoded, len(data)%v.leaf.width == 0
	case encoding == format.DeltaBinaryPacked && isInt:
		v.form = asDeltas
		v.deltas, _, valid = cutDeltas(data)
	case encoding == format.DeltaLengthByteArray && physical == format.ByteArray, encoding == format.DeltaByteArray && physical >= format.ByteArray:
		v.form, valid = asDeltaArrays, v.arrays.start(data, encoding == format.DeltaByteArray)
	default:
		return record.Errorf(record.ErrUnsupported, "hfmt does not read %s values in the encoding %s", physical, encoding)
	}
	if !valid {
		return errValues
	}
	return nil
}

// joinStreams returns the values whose bytes BYTE_STREAM_SPLIT has dealt out, in the memory of dst.
func joinStreams(dst, data []byte, width int) []byte {
	count := len(data) / width
	dst = slices.Grow(dst[:0], len(data))[:count*width]
	for stream := range min(width, len(data)) {
		for i, b := range data[stream*count:][:count] {
			dst[i*width+stream] = b
		}
	}
	return dst
}

// weight returns about how many bytes each of the page's remaining levels stands for.
func (v *valueReader) weight(levels int64) int {
	const worstSkew = 16 // a batch of only the longest entry is this many times too large
	switch v.form {
	case asIndexes:
		return max(len(v.dictionary.data)/max(1, v.dictionary.len()), v.longest/worstSkew)
	case asDeltaArrays:
		return v.arrays.weight(window, v.limits)
	case asPlain:
		return int(int64(len(v.plain)) / levels)
	default:
		return v.leaf.width
	}
}

// take passes the next n values, at most a window, and returns their size.
func (v *valueReader) take(n int) (int, error) {
	switch v.form {
	case asPlain:
		return v.takePlain(n)
	case asIndexes:
		return v.takeIndexes(n)
	case asDeltaArrays:
		return v.arrays.take(n, v.leaf.width, v.limits)
	case asBooleans:
		if v.decoded = slices.Grow(v.decoded[:0], n)[:n]; !readRuns(&v.runs, v.decoded) {
			return 0, errMissingValues
		}
	case asDeltas:
		if v.longs, v.decoded = v.deltas.read(v.longs, n), v.decoded[:0]; len(v.longs) < n {
			return 0, errMissingValues
		}
		for _, long := range v.longs {
			v.decoded = binary.LittleEndian.AppendUint64(v.decoded, uint64(long))[:len(v.decoded)+v.leaf.width]
		}
	}
	v.taken = v.decoded
	return len(v.taken), nil
}

func (v *valueReader) takePlain(n int) (int, error) {
	end, limit := n*v.leaf.width, v.limits.MaxRecordSize()
	for ; v.leaf.width == 0 && n > 0; n-- {
		size := sizeWithLength(v.plain[end:])
		if size < 0 {
			return 0, errMissingValues
		}
		if end += size; size-lengthSize > limit {
			return 0, v.limits.RecordTooLarge()
		}
	}
	if end > len(v.plain) {
		return 0, errMissingValues
	}
	v.taken, v.plain = v.plain[:end], v.plain[end:]
	return end, nil
}

func (v *valueReader) takeIndexes(n int) (size int, err error) {
	d := &v.dictionary
	if v.indexes = slices.Grow(v.indexes[:0], n)[:n]; !readRuns(&v.runs, v.indexes) {
		return 0, errMissingValues
	}
	for _, i := range v.indexes {
		if i >= uint32(d.len()) {
			return 0, tabular.Corrupt("a value is not in the dictionary")
		}
		size += int(d.ends[i+1] - d.ends[i])
	}
	if v.longest-lengthSize > v.limits.MaxRecordSize() {
		return 0, v.limits.RecordTooLarge()
	}
	return size, nil
}

// appendTaken appends the values that take has just passed.
func (v *valueReader) appendTaken(dst []byte) []byte {
	switch d := &v.dictionary; {
	case v.form == asDeltaArrays:
		return v.arrays.appendTaken(dst, v.leaf.width)
	case v.form != asIndexes:
		return append(dst, v.taken...)
	case v.leaf.width == 4:
		for _, i := range v.indexes {
			dst = binary.LittleEndian.AppendUint32(dst, binary.LittleEndian.Uint32(d.data[4*i:]))
		}
	case v.leaf.width == 8:
		for _, i := range v.indexes {
			dst = binary.LittleEndian.AppendUint64(dst, binary.LittleEndian.Uint64(d.data[8*i:]))
		}
	default:
		for _, i := range v.indexes {
			dst = append(dst, d.at(i)...)
		}
	}
	return dst
}
