package storage

import (
	"container/list"
	"context"
	"sync"
)

const (
	pageSize = 256 << 10
	// maxParked bounds the streams that wait, open, for their next page to be wanted.
	maxParked = 32
	// filesAhead is how many files' first pages are fetched before their turn.
	filesAhead = 16
)

// cache holds pages of remote files: those fetched ahead of their readers, and those just read.
type cache struct {
	ctx      context.Context // a page outlives the read that asked for it
	cancel   context.CancelFunc
	maxAhead int
	maxUsed  int
	buffers  sync.Pool

	mu     sync.Mutex
	pages  map[pageID]*page
	ahead  list.List // not read yet, oldest first
	used   list.List // least recently read first
	parked list.List // pages that hold a stream, oldest first
	clock  int       // how many pages have had their first read

	listed     []remoteFile
	position   map[remoteFile]int // in listed
	lastOpened int                // 1 + the position of the listed file that was opened last
}

type pageID struct {
	file  remoteFile
	index int64
}

func (id pageID) plus(n int64) pageID { return pageID{id.file, id.index + n} }
func (id pageID) offset() int64       { return id.index * pageSize }

type page struct {
	id    pageID
	ready chan struct{} // closed once data and err are set
	data  []byte
	err   error

	// Guarded by the cache's lock.
	holders int // the cache, its fetch, and reads; the last to let go recycles data
	run     int // how many pages in a row came before it
	born    int // the clock when it was asked for
	read    bool
	place   *list.Element // in ahead or used; nil once evicted
	stream  *rangeStream  // left open at the page's end
	parking *list.Element
}

func newCache(cores int) *cache {
	const perMiB = 1 << 20 / pageSize
	c := &cache{
		maxAhead: min(max(12, 6*cores), 256) * perMiB,
		maxUsed:  max(12, 2*cores) * perMiB,
		pages:    map[pageID]*page{},
		position: map[remoteFile]int{},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.buffers.New = func() any { return new([pageSize]byte) }
	return c
}

func (c *cache) close() {
	c.cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.pages {
		c.evict(p)
	}
}

// expect notes that f is next in a listing.
func (c *cache) expect(f remoteFile) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.position[f]; !known {
		c.position[f], c.listed = len(c.listed), append(c.listed, f)
	}
}

// opened starts on the next files when a listing is being read in order, since
// a small file costs a round trip and little else.
func (c *cache) opened(f remoteFile) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i, known := c.position[f]
	if !known {
		return
	}
	if step := i + 1 - c.lastOpened; c.lastOpened > 0 && step > 0 && step <= filesAhead {
		for _, next := range c.listed[i+1 : min(i+1+filesAhead, len(c.listed))] {
			if next.size > pageSize || !c.prefetch(pageID{file: next}) {
				break
			}
		}
	}
	c.lastOpened = i + 1
}

// acquire returns a page that may not be ready yet. The caller must release it.
func (c *cache) acquire(id pageID) *page {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.pages[id]
	if p == nil {
		p = c.schedule(id)
	}
	p.holders++
	if p.read {
		c.used.MoveToBack(p.place)
		return p
	}
	c.ahead.Remove(p.place)
	p.read, p.place = true, c.used.PushBack(p)
	c.clock++
	// The longer the reads have been in order, the further ahead it pays to fetch.
	for n := int64(1); n <= int64(min(2*p.run, c.maxAhead)); n++ {
		if !c.prefetch(id.plus(n)) {
			break
		}
	}
	if c.used.Len() > c.maxUsed {
		c.evict(c.used.Front().Value.(*page))
	}
	return p
}

// prefetch reports whether the page is in the cache or on its way.
func (c *cache) prefetch(id pageID) bool {
	if id.offset() >= id.file.size {
		return false
	} else if c.pages[id] != nil {
		return true
	}
	if c.ahead.Len() >= c.maxAhead {
		oldest := c.ahead.Front().Value.(*page)
		if c.clock-oldest.born < 4*c.maxAhead {
			return false // its reader may still come
		}
		c.evict(oldest)
	}
	c.schedule(id)
	return true
}

func (c *cache) schedule(id pageID) *page {
	p := &page{id: id, ready: make(chan struct{}), holders: 2, born: c.clock}
	before := c.pages[id.plus(-1)]
	if before != nil {
		p.run = before.run + 1
	}
	c.pages[id], p.place = p, c.ahead.PushBack(p)
	go c.fetch(p, before)
	return p
}

// fetch fills p, with the stream of the page before if that goes on.
func (c *cache) fetch(p, before *page) {
	var stream *rangeStream
	if before != nil && p.id.offset()%p.id.file.source.stride() != 0 {
		<-before.ready
		c.mu.Lock()
		stream = c.unpark(before)
		c.mu.Unlock()
	}
	if size := p.id.file.size - p.id.offset(); size < pageSize {
		p.data = make([]byte, size)
	} else {
		p.data = c.buffers.Get().(*[pageSize]byte)[:]
	}
	stream, p.err = p.id.file.fill(c.ctx, p.data, p.id.offset(), stream)

	c.mu.Lock()
	defer c.mu.Unlock()
	if p.err != nil {
		c.evict(p) // a later read tries again
	}
	c.park(p, stream)
	close(p.ready)
	c.letGo(p)
}

func (c *cache) park(p *page, stream *rangeStream) {
	if stream == nil || p.place == nil {
		stream.close()
		return
	}
	p.stream, p.parking = stream, c.parked.PushBack(p)
	if c.parked.Len() > maxParked {
		c.unpark(c.parked.Front().Value.(*page)).close()
	}
}

func (c *cache) unpark(p *page) *rangeStream {
	stream := p.stream
	if stream != nil {
		c.parked.Remove(p.parking)
		p.stream, p.parking = nil, nil
	}
	return stream
}

func (c *cache) evict(p *page) {
	if p.place == nil {
		return
	}
	c.ahead.Remove(p.place) // a list ignores another's element
	c.used.Remove(p.place)
	p.place = nil
	delete(c.pages, p.id)
	c.unpark(p).close()
	c.letGo(p)
}

func (c *cache) release(p *page) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.letGo(p)
}

func (c *cache) letGo(p *page) {
	if p.holders--; p.holders == 0 && len(p.data) == pageSize {
		c.buffers.Put((*[pageSize]byte)(p.data))
	}
}
