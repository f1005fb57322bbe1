package sequencefile

import (
	"bytes"
	"iter"
	"math"

	"github.com/hfmt/hfmt/codec"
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
	const word = 16 // a copy of a fixed size needs no call
	for _, s := range spans {
		size, at := int(s.End-s.Start), len(column)
		if size > math.MaxInt8 {
			sizes = writable.AppendVInt(sizes, int64(size))
		} else {
			sizes = append(sizes, byte(size))
		}
		if from := data[s.Start:]; size <= word && len(from) >= word && cap(column)-at >= word {
			*(*[word]byte)(column[at : at+word]) = [word]byte(from)
			column = column[:at+size]
		} else {
			column = append(column, from[:size]...)
		}
	}
	return sizes, column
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
		stored := bytes.NewBuffer(j.stored)
		stream := w.codec.NewWriter(stored, codec.WriterOptions{Concurrency: w.cores})
		_, _ = stream.Write(plain) // a Buffer takes everything
		_ = stream.Close()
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
