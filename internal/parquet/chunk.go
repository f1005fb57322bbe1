package parquet

import "sync"

// chunk is one leaf's share of the row group that is being written.
type chunk struct {
	leaf    *leaf
	pending column // rows that are in no page yet
	atWork  int    // pages in the queue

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
	c.pending.reset()
	c.dictionary.reset(l)
}

// addRows makes a page once there are enough. If rows fill one alone, it takes their memory too.
func (w *Writer) addRows(c *chunk, rows *column) error {
	w.raw += rows.size()
	if c.pending.size() == 0 && rows.size() >= w.pageSize {
		c.pending, *rows = *rows, c.pending
	} else {
		c.pending.addColumn(rows)
	}
	if c.pending.size() < w.pageSize {
		return nil
	}
	return w.submit(c)
}

// addPage keeps a page that an Encoder made, after those of the rows before it.
func (w *Writer) addPage(c *chunk, p *page) error {
	if err := w.submitPending(c); err != nil {
		return err
	}
	if c.atWork > 0 {
		if err := w.queue.Flush(); err != nil {
			return err
		}
	}
	w.raw, c.dictionary.closed = w.raw+p.plainSize, true
	w.keep(c, p)
	return nil
}

// pageJob makes one page, on any core.
type pageJob struct {
	page
	chunk      *chunk
	wait, done chan struct{}
	rows       column // empty for the dictionary page
	indexes    []int32
}

// submit starts a page of the chunk's pending rows or, if there are none, of its dictionary.
func (w *Writer) submit(c *chunk) error {
	job := w.queue.Job()
	job.rows.reset()
	job.chunk, job.rows, c.pending = c, c.pending, job.rows
	job.wait, job.done = c.turn, make(chan struct{})
	c.turn, c.atWork = job.done, c.atWork+1
	return w.queue.Submit()
}

func (w *Writer) submitPending(c *chunk) error {
	if c.pending.size() == 0 {
		return nil
	}
	return w.submit(c)
}

func (w *Writer) encodePage(job *pageJob) error {
	c := job.chunk
	if job.wait != nil {
		<-job.wait
	}
	job.indexes = c.dictionary.index(job.indexes[:0], job.rows.values(), 4*w.pageSize)
	close(job.done)

	switch {
	case job.rows.size() > 0:
		return job.setRows(c.leaf, &job.rows, job.indexes, w.compress)
	case c.dictionary.len() > 0:
		return job.setDictionary(&c.dictionary, w.compress)
	default:
		job.stored = nil
		return nil
	}
}

func (w *Writer) finishPage(job *pageJob) error {
	if job.chunk.atWork--; job.stored != nil {
		w.keep(job.chunk, &job.page)
	}
	return nil
}

func (w *Writer) keep(c *chunk, p *page) {
	w.stored, c.plainSize = w.stored+len(p.stored), c.plainSize+int64(p.plainSize)
	c.bounds.unite(c.leaf, p.bounds)
	pieces := &c.dictionaryPage
	if header, isData := p.header.DataPageHeader.Get(); isData {
		pieces, c.levels, c.nulls = &c.pages, c.levels+int64(header.NumValues), c.nulls+header.Statistics.NullCount
	}
	if len(p.stored) > largePage {
		*pieces, p.stored, p.buffer = append(*pieces, p.stored), nil, nil
	} else {
		*pieces = w.arena.keep(*pieces, p.stored)
	}
}

// arena holds a row group's pages until they are written, in segments that any later group reuses.
type arena struct {
	segments []*segment
	room     []byte // in the last
}

type segment [256 << 10]byte

var segments = sync.Pool{New: func() any { return new(segment) }}

func (a *arena) reset() {
	for _, s := range a.segments {
		segments.Put(s)
	}
	clear(a.segments)
	a.segments, a.room = a.segments[:0], nil
}

// keep copies a page, and appends its pieces to pieces.
func (a *arena) keep(pieces [][]byte, page []byte) [][]byte {
	for len(page) > 0 {
		if len(a.room) == 0 {
			s := segments.Get().(*segment)
			a.segments, a.room = append(a.segments, s), s[:]
		}
		n := copy(a.room, page)
		pieces, a.room, page = append(pieces, a.room[:n]), a.room[n:], page[n:]
	}
	return pieces
}
