package sequencefile

import (
	"bytes"
	"iter"
	"slices"

	"github.com/hfmt/hfmt/internal/grow"
	"github.com/hfmt/hfmt/internal/short"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// job is a block, or a run of records whose values are compressed one by one.
type job struct {
	count    int
	sections [sectionCount][]byte

	stored []byte // codec streams, one for each section or each value
	ends   []int  // of the streams
}

func (j *job) add(key, value []byte) {
	j.addSizes(key, value)
	j.sections[values] = append(j.sections[values], value...)
}

// addRun adds records until the job is full, and returns how many.
func (j *job) addRun(data []byte, keySpans, valueSpans []record.Span, size int) (n int) {
	room := size - len(j.sections[keys]) - len(j.sections[values])
	for most := min(len(valueSpans), size-j.count); n < most && room > 0; n++ {
		room -= int(keySpans[n].End-keySpans[n].Start) + int(valueSpans[n].End-valueSpans[n].Start)
	}
	j.count += n
	j.sections[keySizes], j.sections[keys] = appendColumn(j.sections[keySizes], j.sections[keys], data, keySpans[:n])
	j.sections[valueSizes], j.sections[values] = appendColumn(j.sections[valueSizes], j.sections[values], data, valueSpans[:n])
	return n
}

func appendColumn(sizes, column, data []byte, spans []record.Span) (_, _ []byte) {
	for len(spans) > 0 {
		sizes = slices.Grow(sizes, len(spans))
		n, end := gatherShort(sizes[len(sizes):][:len(spans)], column, data, spans)
		sizes, column, spans = sizes[:len(sizes)+n], column[:end], spans[n:]
		if len(spans) > 0 {
			entry := data[spans[0].Start:spans[0].End]
			sizes, column, spans = writable.AppendVInt(sizes, int64(len(entry))), append(column, entry...), spans[1:]
		}
	}
	return sizes, column
}

// gatherShort copies entries into the spare capacity of column, and returns how many and where they end.
// It stops at one that is long, or near the end of either buffer, since it copies more than it keeps.
func gatherShort(sizes, column, data []byte, spans []record.Span) (n, end int) {
	end, column, sizes = len(column), column[:cap(column)], sizes[:len(spans)]
	for ; n < len(spans); n++ {
		start := int(spans[n].Start)
		size := int(spans[n].End) - start
		if size >= oneByteSizes || start+oneByteSizes > len(data) || end+oneByteSizes > len(column) {
			break
		}
		to, from := column[end:end+oneByteSizes], data[start:start+oneByteSizes]
		if short.Copy(to, from); size > 16 {
			short.Copy(to[16:], from[16:])
			short.Copy(to[32:], from[32:])
			if short.Copy(to[48:], from[48:]); size > 64 {
				short.Copy(to[64:], from[64:])
				short.Copy(to[80:], from[80:])
				short.Copy(to[96:], from[96:])
				short.Copy(to[112:], from[112:])
			}
		}
		sizes[n], end = byte(size), end+size
	}
	return n, end
}

// addSizes adds a record, but for the bytes of its value.
func (j *job) addSizes(key, value []byte) {
	j.count++
	j.sections[keySizes] = writable.AppendVInt(j.sections[keySizes], int64(len(key)))
	j.sections[keys] = append(j.sections[keys], key...)
	j.sections[valueSizes] = writable.AppendVInt(j.sections[valueSizes], int64(len(value)))
}

// full is Hadoop's rule for the end of a block. The count only stops empty records from gathering without end.
func (j *job) full(size int) bool {
	return len(j.sections[keys])+len(j.sections[values]) >= size || j.count >= size
}

func (j *job) reset() {
	for i := range j.sections {
		j.sections[i] = j.sections[i][:0]
	}
	j.count, j.stored, j.ends = 0, j.stored[:0], j.ends[:0]
}

// entries ranges over the job's keys or its values.
func (j *job) entries(sizesSection, dataSection int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		sizes, data := j.sections[sizesSection], j.sections[dataSection]
		for i, at := 0, 0; at < len(sizes); i++ {
			size, width := writable.ReadVInt(sizes[at:])
			if !yield(i, data[:size]) {
				return
			}
			at, data = at+width, data[size:]
		}
	}
}

func (j *job) stream(i int) []byte {
	if i == 0 {
		return j.stored[:j.ends[0]]
	}
	return j.stored[j.ends[i-1]:j.ends[i]]
}

func (w *Writer) addStream(j *job, plain []byte) {
	if len(plain) < hugeValue || j.count > 1 {
		j.stored = w.codec.Compress(j.stored, plain)
	} else {
		stored := bytes.NewBuffer(grow.Untouched(j.stored, len(plain)+len(plain)/64)) // doubling would leave copies behind
		w.huge.Reset(stored)
		_, _ = w.huge.Write(plain) // a Buffer takes everything
		_ = w.huge.Close()
		j.stored = stored.Bytes()
	}
	j.ends = append(j.ends, len(j.stored))
}

func (w *Writer) compressRecords(j *job) error {
	for _, value := range j.entries(valueSizes, values) {
		w.addStream(j, value)
	}
	return nil
}

func (w *Writer) putRecords(j *job) error {
	for i, key := range j.entries(keySizes, keys) {
		w.out.putRecord(key, j.stream(i))
	}
	j.reset()
	return w.out.err
}

func (w *Writer) compressBlock(j *job) error {
	for _, section := range j.sections {
		w.addStream(j, section)
	}
	if len(j.stored) > maxSize {
		return errTooLarge(len(j.stored))
	}
	return nil
}

func (w *Writer) putBlock(j *job) error {
	out := &w.out
	if out.placed != nil {
		for _, key := range j.entries(keySizes, keys) {
			out.fail(out.placed(key, out.offset()))
		}
	}
	out.buf = writable.AppendVInt(append(out.buf, out.mark[:]...), int64(j.count))
	for i := range j.ends {
		out.buf = writable.AppendVInt(out.buf, int64(len(j.stream(i))))
		out.put(j.stream(i))
	}
	j.reset()
	return out.err
}
