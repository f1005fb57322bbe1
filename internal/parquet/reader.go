package parquet

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go/format"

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
	b.Data = binary.LittleEndian.AppendUint32(b.Data, uint32(rows))
	for _, c := range r.columns {
		if b.Data, err = c.appendRows(b.Data, rows); err != nil {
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
