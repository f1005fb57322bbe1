package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

var errValues = tabular.Corrupt("a page's values are corrupt")

// decode appends the plain form of a page of at most count values.
func (v *valueReader) decode(dst, data []byte, encoding format.Encoding, count int) ([]byte, error) {
	physical, d := v.leaf.physical, &v.deltas
	d.most, d.limits = count, v.limits
	switch {
	case encoding == format.ByteStreamSplit && v.leaf.width > 0:
		return joinStreams(dst, data, v.leaf.width)
	case encoding == format.DeltaBinaryPacked && (physical == format.Int32 || physical == format.Int64):
		return d.appendInts(dst, data, v.leaf.width)
	case encoding == format.DeltaLengthByteArray && physical == format.ByteArray:
		return d.appendArrays(dst, data, false, 0)
	case encoding == format.DeltaByteArray && (physical == format.ByteArray || physical == format.FixedLenByteArray):
		return d.appendArrays(dst, data, true, v.leaf.width)
	default:
		return dst, record.Errorf(record.ErrUnsupported, "hfmt does not read %s values in the encoding %s", physical, encoding)
	}
}

func joinStreams(dst, data []byte, width int) ([]byte, error) {
	count := len(data) / width
	if count*width != len(data) {
		return dst, errValues
	}
	dst = slices.Grow(dst, len(data))[:len(data)]
	for stream := range width {
		for i, b := range data[stream*count:][:count] {
			dst[i*width+stream] = b
		}
	}
	return dst, nil
}

// deltaDecoder reads the delta encodings. It checks each count before the library allocates for it.
type deltaDecoder struct {
	most   int
	limits record.Limits

	longs            []int64
	prefixes, suffix []int32
}

// cut splits data after its first list of integers, which it checks to be whole.
func (d *deltaDecoder) cut(data []byte) (list, rest []byte, err error) {
	rest, valid := data, true
	next := func() uint64 {
		n, size := binary.Uvarint(rest)
		valid, rest = valid && size > 0, rest[max(size, 0):]
		return n
	}
	const largestBlock = 1 << 16
	blockSize, miniblocks, count, _ := next(), next(), next(), next()
	if miniblocks == 0 || miniblocks > blockSize || blockSize > largestBlock || count > uint64(d.most) {
		return nil, nil, errValues
	}
	if count > uint64(d.limits.MaxBlockSize()/8) {
		return nil, nil, d.limits.BlockTooLarge()
	}
	perMiniblock := int(blockSize / miniblocks)
	for left := int(count) - 1; left > 0 && valid; {
		next()
		size := int(miniblocks)
		for _, width := range rest[:min(size, len(rest))] {
			if left > 0 {
				valid = valid && width <= 64
				size, left = size+perMiniblock*int(width)/8, left-perMiniblock
			}
		}
		valid, rest = valid && size <= len(rest), rest[min(size, len(rest)):]
	}
	if !valid {
		return nil, nil, errValues
	}
	return data[:len(data)-len(rest)], rest, nil
}

// list decodes the integers at the start of data as longs, whose low halves are right for ints too.
func (d *deltaDecoder) list(data []byte) (rest []byte, err error) {
	list, rest, err := d.cut(data)
	if err != nil {
		return nil, err
	}
	if d.longs, err = new(delta.BinaryPackedEncoding).DecodeInt64(d.longs[:0], list); err != nil {
		return nil, errValues
	}
	return rest, nil
}

func (d *deltaDecoder) appendInts(dst, data []byte, width int) ([]byte, error) {
	if _, err := d.list(data); err != nil {
		return dst, err
	}
	for _, n := range d.longs {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(n))
		dst = dst[:len(dst)-8+width]
	}
	return dst, nil
}

func (d *deltaDecoder) lengths(dst []int32, data []byte) (_ []int32, rest []byte, err error) {
	rest, err = d.list(data)
	for _, n := range d.longs {
		dst = append(dst, int32(n))
	}
	return dst, rest, err
}

// appendArrays reads byte arrays, each of which may share a prefix with the one before.
func (d *deltaDecoder) appendArrays(dst, data []byte, prefixed bool, width int) (_ []byte, err error) {
	if d.prefixes = d.prefixes[:0]; prefixed {
		d.prefixes, data, err = d.lengths(d.prefixes, data)
	}
	if err == nil {
		d.suffix, data, err = d.lengths(d.suffix[:0], data)
	}
	if !prefixed {
		d.prefixes = append(d.prefixes, make([]int32, len(d.suffix))...)
	}
	if err == nil {
		err = d.checkArrays(len(data), width)
	}
	if err != nil {
		return dst, err
	}
	last := 0
	for i, suffix := range d.suffix {
		if width == 0 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(d.prefixes[i]+suffix))
		}
		start := len(dst)
		dst = append(append(dst, dst[last:][:d.prefixes[i]]...), data[:suffix]...)
		last, data = start, data[suffix:]
	}
	return dst, nil
}

func (d *deltaDecoder) checkArrays(stored, width int) error {
	if len(d.prefixes) != len(d.suffix) {
		return errValues
	}
	size, total := 0, 0
	for i, suffix := range d.suffix {
		prefix := int(d.prefixes[i])
		if stored -= int(suffix); prefix < 0 || prefix > size || suffix < 0 || stored < 0 {
			return errValues
		}
		if size = prefix + int(suffix); width > 0 && size != width {
			return errValues
		}
		total += size + lengthSize
	}
	if total > d.limits.MaxBlockSize() {
		return d.limits.BlockTooLarge()
	}
	return nil
}
