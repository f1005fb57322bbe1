package parquet

import (
	"encoding/binary"
	"io"
	"math"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/grow"
	"github.com/hfmt/hfmt/record"
)

// Reader reads a run of row groups. It only cuts the pages into batches,
// and leaves it to [File.Decode] to make rows of them, on any core.
//
// A batch's Data is the number of rows, and then for each leaf that is read:
//
//	uint32 valueBytes, uint32 levelCount, values, definition levels, [repetition levels]
type Reader struct {
	file    *File
	groups  []format.RowGroup // the first is being read
	columns []*columnReader
	left    int64 // rows of the group
	err     error

	// The batch that is being filled.
	rows, cost               int
	measured                 bool
	definitions, repetitions []byte // of one leaf
}

var columnReaders = sync.Pool{New: func() any { return new(columnReader) }}

// cellWeight stands for the memory that a decoded value takes beside its bytes.
const cellWeight = 8

// ReadBatch implements [record.Reader].
func (r *Reader) ReadBatch(b *record.Batch) error {
	b.Reset()
	if r.err == nil {
		r.err = r.fill(b)
	}
	return r.err
}

func (r *Reader) fill(b *record.Batch) error {
	if r.left == 0 {
		if err := r.nextGroup(); err != nil {
			return err
		}
	}
	rows, err := r.batchRows()
	if err != nil {
		return err
	}
	b.Data, r.rows, r.cost, r.measured = binary.LittleEndian.AppendUint32(b.Data, uint32(rows)), rows, 0, false
	for _, c := range r.columns {
		if err := c.begin(rows); err != nil {
			return c.locate(err)
		}
	}
	for _, c := range r.columns {
		if b.Data, err = r.appendShare(b.Data, c); err != nil {
			return c.locate(err)
		}
	}
	if len(r.columns) > 0 {
		b.Offset = r.columns[0].pageStart
	}
	r.left -= int64(rows)
	b.Values = append(b.Values, record.Span{End: uint32(len(b.Data))})
	b.Encoding, b.Packed = r.file, true
	return nil
}

func (r *Reader) appendShare(dst []byte, c *columnReader) ([]byte, error) {
	const leastMeasured, mostOnTrust = 4 * record.BatchSize, 8 << 20
	head := len(dst)
	dst = append(dst, make([]byte, 2*lengthSize)...)
	r.definitions, r.repetitions = r.definitions[:0], r.repetitions[:0]
	for c.more {
		p, err := c.take()
		if err != nil {
			return dst, err
		}
		if r.cost += p.cost(); !r.measured && r.cost > min(max(r.file.limits.MaxRecordSize(), leastMeasured), mostOnTrust) {
			if err := r.measure(); err != nil {
				return dst, err
			}
			c.dropStored()
			dst = grow.Untouched(dst, r.cost)
		}
		dst = c.values.appendTaken(grow.Untouched(dst, p.size))
		r.definitions, r.repetitions = append(r.definitions, p.definitions...), append(r.repetitions, p.repetitions...)
	}
	binary.LittleEndian.PutUint32(dst[head:], uint32(len(dst)-head-2*lengthSize))
	binary.LittleEndian.PutUint32(dst[head+lengthSize:], uint32(len(r.definitions)))
	return append(append(dst, r.definitions...), r.repetitions...), nil
}

// measure adds the cost of the rest of a large batch, so that a row past the limit is refused before it is stored.
func (r *Reader) measure() error {
	limits := r.file.limits
	most := limits.MaxRecordSize()
	if r.rows > 1 { // they can be as large as their page
		most = max(most, limits.MaxBlockSize())
	}
	most = min(most+(lengthSize+2)*len(r.columns), math.MaxInt32)
	for _, c := range r.columns {
		rest, err := c.measureRest(most - r.cost)
		if err != nil {
			return err
		}
		r.cost += rest
	}
	if r.measured = true; r.cost > most {
		return limits.RecordTooLarge()
	}
	return nil
}

// batchRows returns how many rows fill a batch, without going past the levels at hand in any column.
func (r *Reader) batchRows() (int, error) {
	rows, weight := int(min(r.left, window)), 1
	if len(r.columns) > 0 {
		weight = cellWeight * (len(r.file.wanted) + 1)
	}
	for _, c := range r.columns {
		if err := c.need(); err != nil {
			return 0, c.locate(err)
		}
		rows, weight = min(rows, max(1, c.rowsAtHand)), weight+c.rowWeight
	}
	return max(1, min(rows, record.BatchSize/weight)), nil
}

func (r *Reader) nextGroup() error {
	for _, c := range r.columns {
		if !c.finished() {
			return c.locate(errExtraValues)
		}
	}
	if len(r.groups) == 0 {
		return io.EOF
	}
	group := &r.groups[0]
	r.groups, r.left = r.groups[1:], group.NumRows
	for i, l := range r.file.read {
		if i == len(r.columns) {
			r.columns = append(r.columns, columnReaders.Get().(*columnReader))
		}
		if err := r.columns[i].start(r.file, r.file.leaves[l], &group.Columns[l].MetaData); err != nil {
			return r.columns[i].locate(err)
		}
	}
	return nil
}

// Close frees the reader's buffers for reuse.
func (r *Reader) Close() error {
	for _, c := range r.columns {
		c.file = nil
		columnReaders.Put(c)
	}
	r.columns, r.groups, r.left = nil, nil, 0
	return nil
}
