package sql

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"io"
	"math/bits"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/scratch"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// An entry of a copy is its hash, its row's number, the size of its cells, and the packed cells.
const (
	hashEnd   = 8
	numberEnd = 16
	headerEnd = 20
)

// copyKey says how a copy is arranged.
type copyKey struct {
	plan *plan
	// textKeys has a bit for each key that compares text with text, and so converts neither to a number.
	textKeys uint64
}

// tableCopy is a plan's rows in the order of their keys' hashes: in memory, and beyond a budget in a file.
type tableCopy struct {
	hasher keyHasher
	shift  int     // a hash shifted by this much is its bucket
	starts []int64 // of each bucket, and then the end
	memory []byte
	file   *scratch.File // holds every entry, if it is not nil
}

func (c *connection) copyOf(key copyKey) (*tableCopy, error) {
	if kept := c.copies[key]; kept != nil {
		return kept, nil
	}
	kept := &tableCopy{hasher: keyHasher{copyKey: key, seed: maphash.MakeSeed()}}
	c.copies[key] = kept
	rows, err := c.scan(key.plan)
	if err != nil {
		return nil, err
	}
	defer rows.close()
	entries := &entryReader{rows: rows, hasher: &kept.hasher}
	sorted, err := c.sorted(sourceOf(func(context.Context) (record.Reader, error) { return entries, nil }), func() shuffle.KeyFunc { return byHash })
	if err != nil {
		return nil, err
	}
	defer sorted.close()
	return kept, kept.fill(sorted, entries, c.share())
}

// byHash leads with a fixed byte, since a shuffle's keys cannot start with 0xff.
func byHash(dst []byte, entry record.Record) ([]byte, error) {
	return append(append(dst, 1), entry.Value.Bytes()[:hashEnd]...), nil
}

// entryReader makes each row a record of Bytes, which is its entry.
type entryReader struct {
	rows        rowReader
	hasher      *keyHasher
	count, size int64
	err         error
}

func (r *entryReader) ReadBatch(b *record.Batch) error {
	for b.Reset(); r.err == nil && b.Rows.Size() < record.BatchSize; r.count++ {
		row, number, err := r.rows.next()
		if r.err = err; err != nil {
			break
		}
		hash := r.hasher.sum(func(k lookupKey) cell { return storedCell(element(row, slices.Index(r.hasher.plan.columns, k.column))) })
		buf, start := b.Rows.BeginBytes()
		buf = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(buf, hash), uint64(number))
		buf = record.AppendPacked(append(buf, 0, 0, 0, 0), row)
		binary.BigEndian.PutUint32(buf[start+numberEnd:], uint32(len(buf)-start-headerEnd))
		b.Rows.AddRecord(record.NoKey, b.Rows.EndBytes(record.Bytes, record.Plain, buf, start))
		r.size += int64(len(buf) - start)
	}
	return endOfBatch(b, r.err)
}

func (t *tableCopy) fill(sorted rowReader, all *entryReader, opts shuffle.Options) (err error) {
	const bucketSize = 8
	budget := opts.Memory / 4
	buckets := max(min(all.count, budget/bucketSize), 1)
	t.shift = 65 - bits.Len64(uint64(buckets))
	var spill *bufio.Writer
	if all.size <= budget {
		t.memory = make([]byte, 0, all.size)
	} else if t.file, err = scratch.Create(opts.TempDir); err != nil {
		return errSpilling(err)
	} else {
		spill = bufio.NewWriterSize(t.file, record.BatchSize)
	}
	for size := int64(0); ; {
		v, _, err := sorted.next()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			t.startBucketsUpTo(1<<(64-t.shift), size)
			break
		} else if err != nil {
			return err
		}
		entry := v.Bytes()
		t.startBucketsUpTo(binary.BigEndian.Uint64(entry)>>t.shift, size)
		if size += int64(len(entry)); spill == nil {
			t.memory = append(t.memory, entry...)
		} else if _, err := spill.Write(entry); err != nil {
			return errSpilling(err)
		}
	}
	if spill != nil {
		return errSpilling(spill.Flush())
	}
	return nil
}

func (t *tableCopy) startBucketsUpTo(bucket uint64, offset int64) {
	for uint64(len(t.starts)) <= bucket {
		t.starts = append(t.starts, offset)
	}
}

func errSpilling(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("spilling to a temporary file: %w; set TMPDIR to a place with room", err)
}

func (t *tableCopy) close() {
	if t.file != nil {
		_ = t.file.Close() // only temporary data is lost
	}
}

// copyReader reads the rows of a copy that have one hash.
type copyReader struct {
	copy        *tableCopy
	hash        uint64
	unread      []byte
	offset, end int64 // of what follows unread in the file
	buf         []byte
	tree        record.Tree
}

func (r *copyReader) start(c *connection, p *plan, args []sqlite3.Value) (err error) {
	key := copyKey{plan: p}
	r.unread, r.offset, r.end = nil, 0, 0
	for i, k := range p.keys {
		switch given := args[k.argument].Type(); {
		case given == sqlite3.NULL && !k.findsNull:
			return nil
		case (given == sqlite3.TEXT || given == sqlite3.NULL) && p.table.columns[k.column].isText():
			key.textKeys |= 1 << i
		}
	}
	if r.copy == nil || r.copy.hasher.copyKey != key {
		if r.copy, err = c.copyOf(key); err != nil {
			return err
		}
	}
	r.hash = r.copy.hasher.sum(func(k lookupKey) cell { return cellOf(args[k.argument]) })
	bucket := r.hash >> r.copy.shift
	if r.offset, r.end = r.copy.starts[bucket], r.copy.starts[bucket+1]; r.copy.file == nil {
		r.unread, r.offset = r.copy.memory[r.offset:r.end], r.end
	}
	return nil
}

func (r *copyReader) next() (record.Value, int64, error) {
	for len(r.unread) > 0 || r.offset < r.end {
		if err := r.need(headerEnd); err != nil {
			return record.Value{}, 0, err
		}
		size := headerEnd + int(binary.BigEndian.Uint32(r.unread[numberEnd:]))
		if err := r.need(size); err != nil {
			return record.Value{}, 0, err
		}
		entry := r.unread[:size]
		r.unread = r.unread[size:]
		switch cmp.Compare(binary.BigEndian.Uint64(entry), r.hash) {
		case 0:
			r.tree.Reset(entry)
			row, _, err := r.tree.AddPacked(entry[headerEnd:])
			return r.tree.Value(row), int64(binary.BigEndian.Uint64(entry[hashEnd:])), err
		case 1:
			return record.Value{}, 0, io.EOF
		}
	}
	return record.Value{}, 0, io.EOF
}

// need reads from the file until n bytes are unread.
func (r *copyReader) need(n int) error {
	const readAhead = 32 << 10
	have := len(r.unread)
	if have >= n {
		return nil
	}
	more := int(min(int64(max(n-have, readAhead)), r.end-r.offset))
	r.buf = slices.Grow(append(r.buf[:0], r.unread...), more)[:have+more]
	if _, err := r.copy.file.ReadAt(r.buf[have:], r.offset); err != nil {
		return fmt.Errorf("reading a temporary file: %w", err)
	}
	r.unread, r.offset = r.buf, r.offset+int64(more)
	return nil
}

func (r *copyReader) close() {}

func sourceOf(open func(context.Context) (record.Reader, error)) *engine.Source {
	return &engine.Source{Partitions: []engine.Partition{slices.Values([]engine.Piece{{Open: open}})}}
}
