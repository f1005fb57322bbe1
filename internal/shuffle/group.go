package shuffle

import (
	"cmp"
	"context"
	"iter"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// GroupFunc adds to out the records for one key. values can be ranged over once, in the
// source's order, and each is valid until the next, so a key may have more than memory holds.
type GroupFunc func(out *record.Rows, key record.Value, values iter.Seq[record.Value]) error

// Groups returns what the GroupFuncs that newFunc makes give for each key of a
// result that was ordered [ByKey]. Each is used by one goroutine at a time.
func (r *Result) Groups(schema *record.Schema, newFunc func() GroupFunc) *engine.Source {
	return r.source(schema, r.store.cuts(true), func(s *stretch) filler {
		g := &grouping{stretch: s, each: newFunc()}
		g.values = g.yieldValues
		return g.fillGroups
	})
}

type grouping struct {
	*stretch
	each       GroupFunc
	values     iter.Seq[record.Value]
	key        record.Tree
	rows       record.Rows
	unreadable error
}

func (g *grouping) fillGroups(b *record.Batch) error {
	for g.entry != nil && hasRoom(b) {
		g.beginGroup()
		g.key.Reset(nil)
		key, _, err := g.key.AddPacked(g.entry.payload)
		if err == nil {
			err = g.each(&b.Rows, g.key.Value(key), g.values)
		}
		if err = cmp.Or(g.unreadable, err); err != nil {
			return err
		}
		g.skipGroup()
	}
	return nil
}

func (g *grouping) yieldValues(yield func(record.Value) bool) {
	for n := 0; g.inGroup(); g.advance() {
		rec, err := unpack(&g.rows, g.entry.payload)
		if n++; n%checkEvery == 0 {
			err = cmp.Or(err, context.Cause(g.ctx))
		}
		if g.unreadable = err; err != nil || !yield(rec.Value) {
			return
		}
	}
}

// checkEvery is how many entries a long loop reads before it looks for cancellation.
const checkEvery = 1 << 12
