package dataset

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// Cache returns a Dataset whose first action computes all of d and keeps it for later
// ones: packed, in up to a quarter of that action's Memory, and beyond that in a temporary file.
// Call release to free it, which waits for no action. Actions after that compute d afresh.
func Cache[T any](d Dataset[T]) (cached Dataset[T], release func()) {
	c := &cache{filling: make(chan struct{}, 1)}
	cached = derive[T](func(a *lazy.Action) (lazy.Flow, error) {
		codec, err := newCodec[T]()
		if err != nil {
			return lazy.Flow{}, err
		}
		kept, err := c.acquire(a, d.records)
		switch {
		case err != nil:
			return lazy.Flow{}, err
		case kept == nil:
			return d.open(a)
		}
		a.Hold(kept)
		return codec.bind(a, kept.source, always), nil
	}, d.node())
	cached.node().List = func(a *lazy.Action) error {
		if c.isFull() {
			return nil // its files may be gone
		}
		return d.node().List(a)
	}
	return cached, c.release
}

// cache is filled by one action, while any others wait.
type cache struct {
	filling chan struct{}

	mu       sync.Mutex
	kept     *keptRecords
	released bool
}

func (c *cache) isFull() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kept != nil
}

// acquire returns the records, which the caller must close, or nil if the cache has been released.
func (c *cache) acquire(a *lazy.Action, open func(*lazy.Action) (*engine.Source, error)) (*keptRecords, error) {
	select {
	case c.filling <- struct{}{}:
		defer func() { <-c.filling }()
	case <-a.Ctx.Done():
		return nil, context.Cause(a.Ctx)
	}
	if kept, known := c.share(nil); known {
		return kept, nil
	}
	defer a.Release(a.Mark())
	src, err := open(a)
	if err != nil {
		return nil, err
	}
	kept, err := keep(a, src)
	if err == nil {
		c.share(kept)
	}
	return kept, err
}

// share adds a user to the records, which are filled unless that is nil. It reports whether there is no need to fill them.
func (c *cache) share(filled *keptRecords) (kept *keptRecords, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.released {
		return nil, true
	}
	if c.kept = cmp.Or(filled, c.kept); c.kept != nil {
		c.kept.users.Add(1)
	}
	return c.kept, c.kept != nil
}

func (c *cache) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kept != nil {
		_ = c.kept.Close()
	}
	c.kept, c.released = nil, true
}

// keptRecords is a copy of a source, which lasts until its last user closes it.
type keptRecords struct {
	source *engine.Source
	users  atomic.Int64
	spool  spool

	mu           sync.Mutex
	blocks       []*block
	memory, room int64
}

// liveFactor is how much larger than its live data the garbage collector lets the heap grow.
const liveFactor = 2

// keep copies src. The result has one user.
func keep(a *lazy.Action, src *engine.Source) (*keptRecords, error) {
	k := &keptRecords{spool: spool{dir: a.TempDir}, room: a.Budget().Memory / 2 / liveFactor}
	k.users.Add(1)
	err := engine.Run(a.Ctx, src, engine.Task{Jobs: a.Jobs, NewConsumer: func() engine.Consumer {
		var packed []byte
		return engine.ProcessFunc(func(b *record.Batch, at engine.Position) error {
			if err := b.Decode(); err != nil || b.Rows.Len() == 0 {
				return err
			}
			packed = appendBlock(packed[:0], &b.Rows)
			return k.add(&block{at: at, count: b.Rows.Len()}, packed)
		})
	}})
	if err != nil {
		_ = k.Close()
		return nil, err
	}
	k.source = k.arrange(src)
	return k, nil
}

func (k *keptRecords) add(b *block, packed []byte) (err error) {
	k.mu.Lock()
	k.blocks = append(k.blocks, b)
	fits := k.memory+int64(len(packed)) <= k.room
	if fits {
		k.memory += int64(len(packed))
	}
	k.mu.Unlock()
	if fits {
		b.data = bytes.Clone(packed)
	} else {
		b.spool = &k.spool
		b.extent, err = k.spool.write(packed)
	}
	return err
}

// arrange returns the blocks in the partitions of src.
func (k *keptRecords) arrange(src *engine.Source) *engine.Source {
	slices.SortFunc(k.blocks, func(a, b *block) int { return a.at.Compare(b.at) })
	arranged, blocks := new(engine.Source), k.blocks
	for i, partition := range src.Partitions {
		pieces := []engine.Piece{{Continues: continues(partition)}}
		for ; len(blocks) > 0 && blocks[0].at.Partition == i; blocks = blocks[1:] {
			pieces = append(pieces, engine.Piece{Continues: true, Open: blocks[0].open})
		}
		arranged.Partitions = append(arranged.Partitions, slices.Values(pieces))
	}
	return arranged
}

func (k *keptRecords) Beside(opts shuffle.Options) shuffle.Options {
	opts.Memory = max(opts.Memory-liveFactor*k.memory, opts.Memory/4, 1)
	return opts
}

func (k *keptRecords) Close() error {
	if k.users.Add(-1) == 0 {
		k.spool.close()
	}
	return nil
}

// block is a batch's records, packed: for each, a byte that says whether it has a key, any key, and the value.
type block struct {
	at     engine.Position
	count  int
	data   []byte
	spool  *spool // if the data is there
	extent extent
}

func appendBlock(dst []byte, rows *record.Rows) []byte {
	for i := range rows.Len() {
		rec, hasKey := rows.At(i), byte(0)
		if rec.IsPair() {
			hasKey = 1
		}
		dst = record.AppendPackedRecord(append(dst, hasKey), rec)
	}
	return dst
}

func (k *block) open(context.Context) (record.Reader, error) {
	return &oneBatch{encoding: k, count: k.count}, nil
}

// Decode makes a block the [record.Encoding] of its own batch, which need not be read to be counted.
func (k *block) Decode(b *record.Batch) (err error) {
	if k.spool == nil {
		b.Data = append(b.Data[:0], k.data...)
	} else {
		b.Data, err = k.spool.read(b.Data, k.extent)
	}
	b.Rows.Reset(b.Data)
	for data := b.Data; len(data) > 0 && err == nil; {
		var value record.Ref
		key, hasKey := record.NoKey, data[0] != 0
		if data = data[1:]; hasKey {
			key, data, _ = b.Rows.AddPacked(data) // after a fault there is no data, so the value fails too
		}
		if value, data, err = b.Rows.AddPacked(data); err == nil {
			b.Rows.AddRecord(key, value)
		}
	}
	return err
}
