package shuffle

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/hfmt/hfmt/internal/scratch"
)

const (
	writeSize = 256 << 10
	readSize  = 32 << 10
	markCost  = 24
)

// run is entries in the order of their keys, in memory or in a file.
type run struct {
	data        []byte
	file        *scratch.File
	size, count int64
	largest     int // entry
	level       int // how many merges of files made it

	marks    []mark
	markKeys []byte
	spacing  int64 // the least distance between marks
}

// mark is an entry that reading can start at.
type mark struct {
	offset, rank     int64
	keyStart, keyEnd uint32
}

func (r *run) markKey(i int) []byte { return r.markKeys[r.marks[i].keyStart:r.marks[i].keyEnd] }

// marksBefore returns the number of marks whose keys are less than key.
func (r *run) marksBefore(key []byte) int {
	return sort.Search(len(r.marks), func(i int) bool { return bytes.Compare(r.markKey(i), key) >= 0 })
}

func (r *run) indexSize() int { return len(r.markKeys) + len(r.marks)*markCost }

// held returns the memory that the run takes.
func (r *run) held() int64 { return int64(cap(r.data) + r.indexSize()) }

// thin drops every other mark.
func (r *run) thin() {
	marks, keys := r.marks[:0], r.markKeys[:0]
	for i := 1; i < len(r.marks); i += 2 {
		m, start := r.marks[i], len(keys)
		keys = append(keys, r.markKey(i)...)
		marks = append(marks, mark{m.offset, m.rank, uint32(start), uint32(len(keys))})
	}
	r.marks, r.markKeys, r.spacing = marks, keys, 2*r.spacing
}

// runWriter makes a run. Until it is finished, a file's run has in data what is yet to be written.
type runWriter struct {
	*run
	ctx        context.Context
	indexLimit int
	nextMark   int64
}

func (w *runWriter) add(key, stored []byte) error {
	if w.size >= w.nextMark {
		w.mark(key)
	}
	w.size, w.count, w.largest = w.size+int64(len(stored)), w.count+1, max(w.largest, len(stored))
	if w.file != nil && len(w.data)+len(stored) > writeSize {
		return w.write(stored)
	}
	w.data = append(w.data, stored...)
	return nil
}

func (w *runWriter) mark(key []byte) {
	if len(key) > w.indexLimit/16 {
		return
	}
	start := len(w.markKeys)
	w.markKeys = append(w.markKeys, key...)
	w.marks = append(w.marks, mark{w.size, w.count, uint32(start), uint32(len(w.markKeys))})
	if w.indexSize() > w.indexLimit {
		w.thin()
	}
	w.nextMark = w.size + w.spacing
}

// write puts what is pending in the file, and then more, which may be too large to copy.
func (w *runWriter) write(more []byte) error {
	for _, b := range [...][]byte{w.data, more} {
		if _, err := w.file.Write(b); err != nil {
			return spillError(err)
		}
	}
	w.data = w.data[:0]
	return context.Cause(w.ctx)
}

func (w *runWriter) finish() error {
	if w.file == nil {
		return nil
	}
	err := w.write(nil)
	w.data = nil
	return err
}

func spillError(err error) error {
	return fmt.Errorf("spilling to a temporary file: %w; set TMPDIR to a place with room, or raise --memory", err)
}

// cursor reads a stretch of a run.
type cursor struct {
	entry
	head        head
	run         *run
	window      []byte // read and not yet parsed
	offset, end int64  // what is left in the run
	buf         []byte
}

// seek moves to the first entry from lo on, and returns how many come before it.
// Reading may stop anywhere from hi on.
func (c *cursor) seek(r *run, lo, hi []byte) (rank int64, err error) {
	c.run, c.window, c.offset, c.end = r, nil, 0, r.size
	if i := r.marksBefore(lo); i > 0 {
		c.offset, rank = r.marks[i-1].offset, r.marks[i-1].rank
	}
	if i := r.marksBefore(hi); i < len(r.marks) {
		c.end = r.marks[i].offset
	}
	for err = c.next(); err == nil && c.stored != nil && bytes.Compare(c.key, lo) < 0; err = c.next() {
		rank++
	}
	return rank, err
}

// next moves on by one entry. After the last, stored is nil, and the key is endOfKeys.
func (c *cursor) next() error {
	for wanted := c.parse(c.window); wanted > 0; wanted = c.parse(c.window) {
		if c.offset == c.end {
			c.entry = entry{key: endOfKeys()}
			break
		}
		if err := c.fill(wanted); err != nil {
			return err
		}
	}
	c.window, c.head = c.window[len(c.stored):], headOf(c.key)
	return nil
}

func (c *cursor) fill(wanted int) error {
	kept := len(c.window)
	size := readSize
	if c.run.file == nil {
		size /= 8
	}
	n := int(min(int64(max(wanted, size)-kept), c.end-c.offset))
	c.buf = slices.Grow(append(c.buf[:0], c.window...), n)
	c.window = c.buf[:kept+n]
	if c.run.file == nil { // a processor fetches one stream at a time far faster than a byte from each of many
		copy(c.window[kept:], c.run.data[c.offset:])
	} else if _, err := c.run.file.ReadAt(c.window[kept:], c.offset); err != nil {
		return fmt.Errorf("reading a temporary file: %w", err)
	}
	c.offset += int64(n)
	return nil
}
