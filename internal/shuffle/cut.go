package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// open finds the parts, and makes the result's source.
func (r *Result) open(ctx context.Context) error {
	if err := cmp.Or(r.addZero(ctx), r.store.narrow(ctx)); err != nil {
		return err
	}
	cuts := r.store.cuts(r.op.Group != 0)
	r.bounds = append(make([][]byte, 0, r.op.Partitions+1), nil)
	if r.op.Placed() {
		r.bounds = append(r.bounds, r.op.partBounds()...)
	} else if err := r.findRanges(ctx, cuts); err != nil {
		return err
	}
	r.bounds = append(r.bounds, endOfKeys())
	if r.op.Group == 0 {
		r.Source = r.source(r.input.schema, cuts, func(s *stretch) filler { return s.fillPacked })
	} else {
		r.Source = r.source(r.groupSchema(), cuts, r.newCombining)
	}
	return nil
}

func (r *Result) addZero(ctx context.Context) error {
	if !r.op.ZeroIfEmpty || len(r.store.runs) > 0 {
		return nil
	}
	var tree record.Tree
	s, zero := r.store.newSorter(ctx, r.store.share), tree.Value(tree.AddInt(record.Plain, 0))
	return cmp.Or(s.addEntry(record.AppendPacked(nil, zero), appendPlace(nil, nil, 0)), s.finish())
}

// cuts returns keys, in order, that cut the entries into pieces of about the same size.
func (s *store) cuts(wholeGroups bool) (cuts [][]byte) {
	// Starting a piece skips half the distance between two marks of every run.
	spacing := int64(0)
	for _, r := range s.runs {
		spacing += r.spacing
	}
	size := max(s.pieceSize(), 4*spacing)
	filled := int64(0)
	for _, next := range s.sample(size / int64(2*len(s.runs)+16)) {
		if filled += next.weight; filled < size {
			continue
		}
		if filled = 0; wholeGroups {
			next.key = groupOf(next.key)
		}
		cuts = append(cuts, bytes.Clone(next.key))
	}
	return slices.CompactFunc(cuts, bytes.Equal)
}

// sampled is a key, and the bytes between it and the sample before it in its run.
type sampled struct {
	key    []byte
	weight int64
}

// sample returns marks of every run that are at least distance apart, in order.
func (s *store) sample(distance int64) (samples []sampled) {
	for _, r := range s.runs {
		last := int64(0)
		for i, m := range r.marks {
			if m.offset-last >= distance {
				samples, last = append(samples, sampled{r.markKey(i), m.offset - last}), m.offset
			}
		}
	}
	slices.SortFunc(samples, func(a, b sampled) int { return bytes.Compare(a.key, b.key) })
	return samples
}

// findRanges adds the bounds between parts. They are at exact ranks, which depend on the records alone.
func (r *Result) findRanges(ctx context.Context, cuts [][]byte) error {
	total, parts := int64(0), int64(r.op.Partitions)
	for _, run := range r.store.runs {
		total += run.count
	}
	finder := rankFinder{store: r.store, cuts: cuts, ranks: map[int]int64{}}
	for part := int64(1); part < parts; part++ {
		key, err := finder.keyAt(total/parts*part + total%parts*part/parts) // total*part/parts, without overflow
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		if key != nil && r.op.Order != nil {
			key = groupOf(key)
		}
		r.bounds = append(r.bounds, bytes.Clone(key))
	}
	return nil
}

// rankFinder finds the keys at rising ranks.
type rankFinder struct {
	store  *store
	cuts   [][]byte
	ranks  map[int]int64 // of the cuts, as far as they have been needed
	merger *merger
	key    []byte // the last that the merger gave
	err    error
}

// keyAt returns the key that has rank entries before it, or nil if there are no entries.
func (f *rankFinder) keyAt(rank int64) ([]byte, error) {
	if f.merger == nil {
		f.merger = f.store.read(nil, endOfKeys())
	}
	cut := sort.Search(len(f.cuts), func(i int) bool { return f.rankOf(i) > rank }) - 1
	if cut >= 0 && f.rankOf(cut) > f.merger.rank {
		f.merger.open(f.store.runs, f.cuts[cut], endOfKeys())
	}
	for f.merger.rank <= rank {
		e := f.merger.next()
		if e == nil {
			break
		}
		f.key = e.key
	}
	return f.key, cmp.Or(f.err, f.merger.err)
}

func (f *rankFinder) rankOf(cut int) int64 {
	if _, known := f.ranks[cut]; !known {
		m := f.store.read(f.cuts[cut], f.cuts[cut])
		f.ranks[cut], f.err = m.rank, cmp.Or(f.err, m.err)
		f.store.done(m)
	}
	return f.ranks[cut]
}

// source returns the parts, cut into pieces whose batches come from the fillers that newFiller makes.
func (r *Result) source(schema *record.Schema, cuts [][]byte, newFiller func(*stretch) filler) *engine.Source {
	piece := func(lo, hi []byte, continues bool) engine.Piece {
		return engine.Piece{Continues: continues, Open: func(ctx context.Context) (record.Reader, error) {
			s := &stretch{ctx: ctx, store: r.store, merger: r.store.read(lo, hi), schema: schema, format: r.input.format}
			s.fill, s.entry = newFiller(s), s.merger.next()
			return s, nil
		}}
	}
	src := &engine.Source{Schema: schema, Uniform: true}
	for part := range len(r.bounds) - 1 {
		src.Partitions = append(src.Partitions, func(yield func(engine.Piece) bool) {
			lo, hi := r.bounds[part], r.bounds[part+1]
			first := sort.Search(len(cuts), func(i int) bool { return bytes.Compare(cuts[i], lo) > 0 })
			i := first
			for ; i < len(cuts) && bytes.Compare(cuts[i], hi) < 0; lo, i = cuts[i], i+1 {
				if !yield(piece(lo, cuts[i], i > first)) {
					return
				}
			}
			yield(piece(lo, hi, i > first))
		})
	}
	return src
}
