package sequencefile

import (
	"bytes"
	"io"
	"io/fs"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/hfmt/hfmt/internal/sharedtext"
	"github.com/hfmt/hfmt/record"
)

// Record is a key and a value as they are serialized, with any compression undone.
type Record struct {
	Key, Value []byte
	// Offset is where the record starts in the file, or where its block does.
	Offset int64
}

// Clone returns a copy that shares no memory with r.
func (r Record) Clone() Record { return Record{bytes.Clone(r.Key), bytes.Clone(r.Value), r.Offset} }

// Reader reads the records of a file, a split or a stream, in order. Errors stick.
type Reader struct {
	file    *File
	in      input
	end     int64 // a mark from here on is another split's
	seeking bool  // the next mark is yet to be found
	err     error
	closer  io.Closer

	*scratch // held from the first read to the last

	batch record.Batch      // for Next
	next  int               // in batch
	text  sharedtext.Window // on batch, for Pairs
}

// scratch is the memory that a Reader needs only while it runs.
type scratch struct {
	window     []byte
	compressed compressedRecords
	block      block
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func getScratch() *scratch {
	s := scratches.Get().(*scratch)
	s.reset()
	return s
}

func (s *scratch) reset() { s.compressed.left, s.block.left = 0, 0 }

func (s *scratch) release() { scratches.Put(s) }

// NewReader reads the header of the SequenceFile in a stream, such as a pipe.
// The Reader does its own buffering, and never waits while it has a whole record.
func NewReader(r io.Reader, opts *ReaderOptions) (*Reader, error) {
	reader := &Reader{end: math.MaxInt64, in: input{stream: r, size: unknownSize}}
	reader.acquire()
	var err error
	if reader.file, err = newFile(&reader.in, opts); err != nil {
		reader.stop(err)
		return nil, err
	}
	return reader, nil
}

// Header returns the file's header. Do not change its Metadata.
func (r *Reader) Header() Header { return r.file.header }

// Next returns the next record, or io.EOF at a clean end. The record's bytes
// are borrowed until the next call: Clone it to keep them.
func (r *Reader) Next() (Record, error) {
	if err := r.await(); err != nil {
		return Record{}, err
	}
	b, i := &r.batch, r.next
	r.next++
	key, value := b.Keys[i], b.Values[i]
	return Record{b.Data[key.Start:key.End:key.End], b.Data[value.Start:value.End:value.End], Offset(b, i)}, nil
}

// await makes sure that the reader's own batch has a next record.
func (r *Reader) await() error {
	if r.next < len(r.batch.Values) {
		return nil
	}
	return r.refill()
}

func (r *Reader) refill() error {
	r.next = 0
	err := r.read(&r.batch)
	r.text.Reset(r.batch.Data)
	return err
}

// Offset returns the [Record.Offset] of record i in a batch that a Reader filled.
func Offset(b *record.Batch, i int) int64 {
	switch {
	case b.Verbatim:
		return b.Offset + int64(b.Keys[i].Start) - recordHeadSize
	case len(b.Positions) > 0:
		return b.Offset + int64(b.Positions[i])
	default:
		return b.Offset
	}
}

// Position returns how far the file has been parsed, which may be ahead of the
// records returned. After io.EOF, it is where the next split's records start.
func (r *Reader) Position() int64 { return r.in.offset }

// All ranges over the remaining records, borrowed as in Next. A failure is the last pair.
func (r *Reader) All() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for {
			rec, err := r.Next()
			if is(err, io.EOF) || !yield(rec, err) || err != nil {
				return
			}
		}
	}
}

// Err returns the error that ended the reading, or nil if that was the end of the records.
func (r *Reader) Err() error {
	if is(r.err, io.EOF) || is(r.err, fs.ErrClosed) {
		return nil
	}
	return r.err
}

// ReadBatch implements [record.Reader]. It is the fastest way to read: the
// records of an uncompressed file are read straight into b.
func (r *Reader) ReadBatch(b *record.Batch) error {
	if r.next == len(r.batch.Values) {
		return r.read(b)
	}
	*b, r.batch = r.batch, *b
	b.Keys, b.Values = slices.Delete(b.Keys, 0, r.next), slices.Delete(b.Values, 0, r.next)
	b.Positions = slices.Delete(b.Positions, 0, min(r.next, len(b.Positions)))
	r.dropBatch()
	return nil
}

func (r *Reader) dropBatch() {
	r.batch.Reset()
	r.next = 0
}

func (r *Reader) read(b *record.Batch) error {
	b.Reset()
	if r.err != nil {
		return r.err
	}
	r.acquire()
	b.Path, b.Encoding = r.file.opts.Path, r.file.encoding
	if err := r.fillBatch(b); is(err, io.EOF) {
		r.stop(err)
	} else if err != nil {
		r.stop(record.Locate(b.Path, r.in.offset, err))
	}
	if len(b.Values) > 0 {
		return nil
	}
	return r.err
}

// fillBatch adds at least one record to b, or returns an error, or both.
func (r *Reader) fillBatch(b *record.Batch) error {
	if r.seeking {
		if err := r.findMark(); err != nil {
			return err
		}
	}
	switch r.file.header.Compression {
	case RecordCompression:
		return r.readCompressedRecords(b)
	case BlockCompression:
		return r.readBlock(b)
	default:
		return r.readRecords(b)
	}
}

func (r *Reader) acquire() {
	if r.scratch == nil {
		r.scratch = getScratch()
		r.in.swap(r.window)
	}
}

func (r *Reader) stop(err error) {
	r.err = err
	if r.scratch != nil {
		r.window = r.in.buf
		r.release()
		r.scratch, r.in.buf, r.in.head = nil, nil, 0
	}
}

// Close ends the reading, and closes the file if [Open] opened it.
func (r *Reader) Close() error {
	r.dropBatch()
	if r.Err() == nil {
		r.stop(fs.ErrClosed)
	}
	closer := r.closer
	if r.closer = nil; closer != nil {
		return closer.Close()
	}
	return nil
}
