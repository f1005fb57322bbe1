package avro

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

const (
	countSize = 4
	// mostValues bounds a batch of records that take few bytes or none.
	mostValues = record.BatchSize / 4
)

// Reader reads a run of blocks. Each span of a batch is a uint32 count and that many stored records.
type Reader struct {
	file *File
	*buffers
	in    input
	begin func() error // finds the first block; nil once it has
	end   int64        // no block is read whose leading marker starts here or later
	size  int64        // of the file, if it is known
	err   error

	// What is left of a block that is too large for one batch.
	held      []byte
	heldCount int64
	heldStart int64
}

type buffers struct {
	reader  *bufio.Reader
	stored  []byte
	scratch record.Rows
}

var spareBuffers = sync.Pool{New: func() any { return &buffers{reader: bufio.NewReaderSize(nil, 32<<10)} }}

func (f *File) newReader(from io.Reader, offset int64) *Reader {
	r := &Reader{file: f, buffers: spareBuffers.Get().(*buffers), end: math.MaxInt64, size: math.MaxInt64}
	r.reader.Reset(from)
	r.in = input{r.reader, offset}
	return r
}

// ReadAll returns the records of a stream that is at the start of the file.
func (f *File) ReadAll(stream io.Reader) *Reader {
	r := f.newReader(stream, f.headerSize)
	r.begin = func() error {
		_, err := r.in.Discard(int(f.headerSize))
		return cutShort(err)
	}
	return r
}

// Read returns the records of the blocks that follow the sync markers that start from start up to end.
func (f *File) Read(stored io.ReaderAt, size, start, end int64) *Reader {
	start = max(start, f.headerSize-syncSize)
	r := f.newReader(io.NewSectionReader(stored, start, size-start), start)
	r.end, r.size, r.begin = end, size, r.findMarker
	return r
}

func (r *Reader) findMarker() error {
	for r.in.offset < r.end {
		ahead, err := r.in.Peek(r.in.Size())
		if at := bytes.Index(ahead, r.file.sync); at >= 0 {
			r.in.discard(at + syncSize)
			return nil
		}
		if err != nil {
			return err
		}
		r.in.discard(len(ahead) - syncSize + 1)
	}
	return io.EOF
}

// ReadBatch implements [record.Reader].
func (r *Reader) ReadBatch(b *record.Batch) error {
	b.Reset()
	if r.begin != nil {
		r.err, r.begin = r.begin(), nil
	}
	b.Encoding, b.Packed = r.file, true
	for values := 0; r.err == nil && len(b.Data) < record.BatchSize && values < mostValues; {
		if len(b.Values) > 0 && r.size == math.MaxInt64 && r.in.Buffered() == 0 {
			break // a pipe may give no more for now
		}
		var count int
		count, r.err = r.addRecords(b)
		values += count * r.file.root.size
	}
	if len(b.Values) > 0 {
		return nil
	}
	return r.err
}

// addRecords adds the next block, or a part of it, and returns the number of its records.
func (r *Reader) addRecords(b *record.Batch) (int, error) {
	head, start, count := len(b.Data), r.heldStart, r.heldCount
	data := append(b.Data, make([]byte, countSize)...)
	var err error
	if r.heldCount == 0 {
		start = r.in.offset
		data, count, err = r.readBlock(data)
		if records := data[head+countSize:]; err == nil && count > 1 && (len(records) > 4*record.BatchSize || count > 2*r.file.mostRecords()) {
			r.held, r.heldCount, r.heldStart = records, count, start
			data = bytes.Clone(data[:head+countSize])
		}
	}
	if r.heldCount > 0 {
		data, count, err = r.cutHeld(data)
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return 0, err
	}
	if err != nil {
		return 0, record.Locate("", start, err)
	}
	if b.Data = data[:head]; count == 0 {
		return 0, nil
	}
	if head == 0 {
		b.Offset = start
	}
	binary.LittleEndian.PutUint32(data[head:], uint32(count))
	b.Data, b.Positions = data, append(b.Positions, uint32(start-b.Offset))
	b.Values = append(b.Values, record.Span{Start: uint32(head), End: uint32(len(data))})
	return int(count), nil
}

func (l *layout) mostRecords() int64 { return int64(max(1, mostValues/l.root.size)) }

// readBlock appends a block's records, or returns io.EOF.
func (r *Reader) readBlock(dst []byte) (_ []byte, count int64, err error) {
	if r.in.offset-syncSize >= r.end {
		return dst, 0, io.EOF
	}
	if _, err := r.in.Peek(1); err != nil {
		return dst, 0, err
	}
	count, stored, err := r.readFrame()
	if err != nil {
		return dst, 0, err
	}
	limits := r.file.limits
	out, err := r.file.decompress(dst, stored, min(limits.MaxBlockSize(), math.MaxInt32))
	switch size := int64(len(out) - len(dst)); {
	case errors.Is(err, record.ErrLimit):
		err = limits.BlockTooLarge()
	case err != nil:
	case count == 0 && size > 0:
		err = errLong
	case r.file.root.empty && count > int64(limits.MaxExpansion())*mostValues:
		err = limits.TooExpanded()
	case !r.file.root.empty && count > size:
		err = tabular.Corrupt("a block counts more records than it has bytes")
	}
	return out, count, err
}

func (r *Reader) readFrame() (count int64, stored []byte, err error) {
	if count, err = r.in.long(); err != nil {
		return 0, nil, err
	}
	size, err := r.in.long()
	switch {
	case err != nil:
		return 0, nil, err
	case count < 0 || size < 0:
		return 0, nil, tabular.Corrupt("a block has a negative size")
	case size > r.size-r.in.offset:
		return 0, nil, errCut
	case size > int64(r.file.limits.MaxBlockSize()):
		return 0, nil, r.file.limits.BlockTooLarge()
	}
	if r.stored, err = r.in.append(r.stored[:0], int(size)+syncSize); err != nil {
		return 0, nil, err
	}
	if !bytes.HasSuffix(r.stored, r.file.sync) {
		return 0, nil, tabular.Corrupt("the sync marker after a block does not match the header")
	}
	return count, r.stored[:size], nil
}

// cutHeld appends a batch's worth of the held records.
func (r *Reader) cutHeld(dst []byte) (_ []byte, count int64, err error) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	r.scratch.Reset(nil)
	d.start(r.file, &r.scratch)
	d.data, d.at = r.held, 0
	size := 0
	for count < min(r.heldCount, r.file.mostRecords()) && size < record.BatchSize {
		if err := d.skip(r.file.root); err != nil {
			if count == 0 {
				return dst, 0, err
			}
			break // the records before a fault come first
		}
		count, size = count+1, d.at
	}
	if r.heldCount -= count; r.heldCount == 0 {
		size = len(r.held) // decoding reports any bytes left over
	}
	dst, r.held = append(dst, r.held[:size]...), r.held[size:]
	return dst, count, nil
}

// Close frees the reader's buffers for reuse.
func (r *Reader) Close() error {
	if r.buffers != nil {
		r.reader.Reset(nil)
		spareBuffers.Put(r.buffers)
		r.buffers, r.begin, r.err = nil, nil, io.ErrClosedPipe
	}
	return nil
}
