package shuffle

import (
	"bytes"
	"cmp"
	"context"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/partition"
	"github.com/hfmt/hfmt/record"
)

// Outer says whose unmatched records a join keeps, with a Null for the other side.
type Outer struct{ Left, Right bool }

// The right side is sent first, so that its values are known when the left ones come.
const rightSender, leftSender = 0, 1

// Join pairs each key with a tuple of a left and a right value, for every two records
// that share it. Within a part, the order is by key, then left record, then right
// record. op gives the number of parts, and where keys go.
func Join(ctx context.Context, left, right *engine.Source, outer Outer, op Op, opts Options) (*Result, error) {
	op = Op{
		Order: ByKey, Hash: cmp.Or(op.Hash, partition.Default), Place: op.Place,
		Partitions: cmp.Or(op.Partitions, max(CountFiles(left), CountFiles(right))),
	}
	r, err := runAll(ctx, op, opts, []*engine.Source{rightSender: right, leftSender: left}...)
	if err != nil {
		return nil, err
	}
	key, _ := r.input.schema.Halves()
	schema := &record.Schema{Key: key, Value: &record.Type{Open: true}}
	r.Source = r.source(schema, r.store.cuts(true), func(s *stretch) filler {
		return (&joining{stretch: s, outer: outer}).fillJoined
	})
	return r, nil
}

type joining struct {
	*stretch
	outer  Outer
	rights rights
	// While rights has more, they are joined to the next entry if that is a left one of the group.
	hasLeft bool
}

func (j *joining) fillJoined(b *record.Batch) error {
	for hasRoom(b) {
		var left []byte
		if j.hasLeft {
			left = j.entry.payload
		}
		if right := j.rights.next(); right != nil {
			if err := addJoined(&b.Rows, left, right); err != nil {
				return err
			}
			continue
		}
		if j.hasLeft && j.rights.count == 0 && j.outer.Left {
			if err := addJoined(&b.Rows, left, nil); err != nil {
				return err
			}
		}
		if j.rights.err != nil || !j.nextLeft() {
			break
		}
	}
	return j.rights.err
}

// nextLeft moves to the next left record, or to a group that has none, and reports whether there is one.
func (j *joining) nextLeft() bool {
	if j.hasLeft {
		j.advance()
	}
	if j.hasLeft = j.hasLeft && j.inGroup(); !j.hasLeft {
		if j.entry == nil {
			return false
		}
		j.beginGroup()
		j.rights.reset(j.store, j.group)
		for ; j.inGroup() && j.entry.key[len(j.group)] == rightSender; j.advance() {
			j.rights.add(j.entry)
		}
		j.hasLeft = j.inGroup()
	}
	if j.hasLeft || j.outer.Right {
		j.rights.rewind()
	}
	return true
}

// addJoined adds the record for two payloads, of which one may be nil.
func addJoined(out *record.Rows, left, right []byte) error {
	keyed := left
	if left == nil {
		keyed = right
	}
	key, _, err := out.AddPacked(keyed)
	tuple := out.Begin(record.List, record.Tuple)
	if err = cmp.Or(err, addValue(out, left), addValue(out, right)); err == nil {
		out.AddRecord(key, out.End(tuple, 2))
	}
	return err
}

func addValue(out *record.Rows, payload []byte) error {
	if payload == nil {
		out.AddNull()
		return nil
	}
	key, value, err := out.AddPacked(payload)
	if out.Rewind(key); err == nil {
		_, _, err = out.AddPacked(value)
	}
	return err
}

// rights is the right records of one key. If they are too many to keep, each pass reads them from the runs.
type rights struct {
	store *store
	group []byte
	count int64
	size  int64
	kept  []byte

	rest   []byte
	merger *merger
	err    error
}

func (r *rights) reset(s *store, group []byte) {
	r.store, r.group, r.count, r.size, r.kept = s, group, 0, 0, r.kept[:0]
}

func (r *rights) fit() bool { return r.size <= r.store.share/8 }

func (r *rights) add(e *entry) {
	if r.count, r.size = r.count+1, r.size+int64(len(e.stored)); r.fit() {
		r.kept = append(r.kept, e.stored...)
	}
}

func (r *rights) rewind() {
	if r.fit() {
		r.rest = r.kept
	} else {
		r.merger = r.store.read(r.group, append(bytes.Clone(r.group), leftSender))
	}
}

// next returns the next payload of this pass, or nil.
func (r *rights) next() []byte {
	if len(r.rest) > 0 {
		var e entry
		e.parse(r.rest)
		r.rest = r.rest[len(e.stored):]
		return e.payload
	}
	if r.merger == nil {
		return nil
	}
	if e := r.merger.next(); e != nil {
		return e.payload
	}
	r.err = r.merger.err
	r.store.done(r.merger)
	r.merger = nil
	return nil
}
