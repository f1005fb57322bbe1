package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/record"
)

// chunk is one leaf's share of the row group that is being written.
type chunk struct {
	leaf    *leaf
	pending column // rows that are in no page yet

	// Pages take turns at the dictionary, each once the one before has closed its channel.
	dictionary dictionary
	turn       chan struct{}

	dictionaryPage, pages    [][]byte // in pieces
	levels, nulls, plainSize int64
	bounds                   bounds
}

func (c *chunk) reset(l *leaf) {
	clear(c.pages)
	*c = chunk{leaf: l, pending: c.pending, dictionary: c.dictionary, pages: c.pages[:0]}
	c.dictionary.reset(l)
}

// gather takes the rows of from. If they fill a page alone, it takes their memory too.
func (c *chunk) gather(from *column, pageSize int) {
	p := &c.pending
	if p.size() == 0 && from.size() >= pageSize {
		*p, *from = *from, *p
		return
	}
	p.definitions, p.repetitions = append(p.definitions, from.definitions...), append(p.repetitions, from.repetitions...)
	p.values = append(p.values, from.values...)
}

// pageJob makes one page, on any core.
type pageJob struct {
	chunk      *chunk
	wait, done chan struct{}
	rows       column // empty for the dictionary page

	header  format.PageHeader
	stored  []byte // the header and the page; nil for a dictionary that was not used
	bounds  bounds
	indexes []int32

	levels, runs, buffer []byte
	plainSize            int
}

// submit starts a page of the chunk's pending rows or, if there are none, of its dictionary.
func (w *Writer) submit(c *chunk) error {
	job := w.queue.Job()
	job.rows.reset()
	job.chunk, job.rows, c.pending = c, c.pending, job.rows
	job.wait, job.done = c.turn, make(chan struct{})
	c.turn = job.done
	return w.queue.Submit()
}

func (w *Writer) submitRest(c *chunk) error {
	if c.pending.size() > 0 {
		if err := w.submit(c); err != nil {
			return err
		}
	}
	return w.submit(c)
}

func (w *Writer) encodePage(job *pageJob) error {
	c := job.chunk
	if job.wait != nil {
		<-job.wait
	}
	var indexed bool
	job.indexes, indexed = c.dictionary.index(job.indexes[:0], job.rows.values, 4*w.pageSize)
	close(job.done)

	job.header, job.stored = format.PageHeader{}, nil
	switch {
	case job.rows.size() > 0:
		plain, err := job.dataPage(indexed)
		if err != nil {
			return err
		}
		return job.store(plain, w.compress)
	case c.dictionary.len() > 0:
		job.header.Type = format.DictionaryPage
		job.header.DictionaryPageHeader.Set(format.DictionaryPageHeader{NumValues: int32(c.dictionary.len())})
		job.bounds = boundsOf(c.leaf, c.dictionary.data)
		return job.store(c.dictionary.data, w.compress)
	default:
		return nil
	}
}

// dataPage sets the header, and returns the levels and values.
func (job *pageJob) dataPage(indexed bool) (_ []byte, err error) {
	l, rows := job.chunk.leaf, &job.rows
	header := format.DataPageHeader{NumValues: int32(len(rows.definitions)), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}
	header.Statistics.NullCount = int64(len(rows.definitions) - bytes.Count(rows.definitions, []byte{l.max.definition}))
	job.levels, job.bounds = job.levels[:0], bounds{}
	if l.max.repetition > 0 {
		job.appendLevels(rows.repetitions, l.max.repetition)
	}
	job.appendLevels(rows.definitions, l.max.definition)
	if indexed {
		header.Encoding = format.RLEDictionary
		rows.values, err = new(rle.DictionaryEncoding).EncodeInt32(rows.values[:0], job.indexes)
	} else if job.bounds = boundsOf(l, rows.values); l.physical == format.Boolean {
		rows.values = packBooleans(rows.values)
	}
	job.header.DataPageHeader.Set(header)
	rows.values = slices.Insert(rows.values, 0, job.levels...)
	return rows.values, err
}

func (job *pageJob) appendLevels(levels []byte, most uint8) {
	encoding := rle.Encoding{BitWidth: bits.Len8(most)}
	job.runs, _ = encoding.EncodeLevels(job.runs[:0], levels) // it fails only for widths beyond 8
	job.levels = append(binary.LittleEndian.AppendUint32(job.levels, uint32(len(job.runs))), job.runs...)
}

// packBooleans turns bytes into bits, in place.
func packBooleans(values []byte) []byte {
	for i, value := range values {
		if i%8 == 0 {
			values[i/8] = 0
		}
		values[i/8] |= value << (i % 8)
	}
	return values[:(len(values)+7)/8]
}

// store compresses a page, and puts its header in the room left before it.
func (job *pageJob) store(plain []byte, compress func(dst, src []byte) []byte) error {
	const headerRoom, largest = 128, math.MaxInt32 / 4 * 3 // leaves room for a codec to make it grow
	if len(plain) > largest {
		return record.InField(job.chunk.leaf.name(), record.Errorf(record.ErrLimit, "a value is too large for a Parquet page; write a sequencefile or avro"))
	}
	job.buffer = compress(append(job.buffer[:0], make([]byte, headerRoom)...), plain)
	body := job.buffer[headerRoom:]
	job.header.UncompressedPageSize, job.header.CompressedPageSize = int32(len(plain)), int32(len(body))
	job.header.CRC = int32(crc32.ChecksumIEEE(body))
	header, err := marshal(&job.header)
	job.stored, job.plainSize = job.buffer[headerRoom-len(header):], len(header)+len(plain)
	copy(job.stored, header)
	return err
}

func (w *Writer) keepPage(job *pageJob) error {
	if job.stored == nil {
		return nil
	}
	c := job.chunk
	w.stored, c.plainSize = w.stored+len(job.stored), c.plainSize+int64(job.plainSize)
	c.bounds.unite(c.leaf, job.bounds)
	pieces := &c.dictionaryPage
	if header, isData := job.header.DataPageHeader.Get(); isData {
		pieces, c.levels, c.nulls = &c.pages, c.levels+int64(header.NumValues), c.nulls+header.Statistics.NullCount
	}
	const largePage = 4 << 20
	if len(job.stored) > largePage { // it is not worth copying, nor its buffer keeping
		*pieces, job.buffer = append(*pieces, job.stored), nil
	} else {
		*pieces = w.arena.keep(*pieces, job.stored)
	}
	return nil
}

// arena holds a row group's pages until they are written, in segments that the next group reuses.
type arena struct {
	segments [][]byte
	used     int // segments that are full
}

func (a *arena) reset() {
	for i := range a.segments {
		a.segments[i] = a.segments[i][:0]
	}
	a.used = 0
}

// keep copies a page, and appends its pieces to pieces.
func (a *arena) keep(pieces [][]byte, page []byte) [][]byte {
	const segmentSize = 128 << 10
	for len(page) > 0 {
		if a.used == len(a.segments) {
			a.segments = append(a.segments, make([]byte, 0, segmentSize))
		}
		segment := &a.segments[a.used]
		start, n := len(*segment), min(len(page), segmentSize-len(*segment))
		*segment, page = append(*segment, page[:n]...), page[n:]
		if pieces = append(pieces, (*segment)[start:]); len(*segment) == segmentSize {
			a.used++
		}
	}
	return pieces
}
