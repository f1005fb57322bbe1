// Package shuffle sorts, places and aggregates records, in bounded memory and on every core.
//
// Every operation is a sort of entries: packed records under keys that compare as bytes.
// A key ends in the record's place in the source, so no two are equal, and no
// result depends on which worker saw a record or when it spilled. Each worker
// sorts what it has into runs, in memory and then in temporary files. The result
// is cut into ranges of keys, and each range merges its share of every run when it is read.
package shuffle

import (
	"cmp"
	"context"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/partition"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// DefaultMemory is the budget that a zero [Options] stands for.
const DefaultMemory = 1 << 30

// Options says what a shuffle may use. None of them changes its result.
type Options struct {
	Jobs    int    // cores; 0: all
	Memory  int64  // bytes, with room left for the garbage collector
	TempDir string // empty: the system's place
}

// Cores returns how many of the jobs the memory has room for, since each has batches in flight.
func (o Options) Cores() int {
	const memoryForEach, least = 20 << 20, 3
	return int(min(int64(engine.Jobs(o.Jobs)), max(cmp.Or(o.Memory, DefaultMemory)/memoryForEach, least)))
}

// Op describes a shuffle. The zero Op cuts the records into parts of equal count, in their order.
type Op struct {
	// Order, if set, sorts the records, keeping the source's order among equals.
	// Each KeyFunc that it makes is used by one goroutine at a time.
	Order      func() KeyFunc
	Descending bool

	// Group, if set, leaves one record for each group, in the order of the groups. Order is not used.
	Group Grouping
	// Combiner makes the value for a group, unless Group is Distinct.
	Combiner func() Combiner
	// ZeroIfEmpty makes All, with [Sum] or [Count], give 0 when there are no records.
	ZeroIfEmpty bool

	// Partitions is the number of parts. Zero means one for each file of the source.
	Partitions int
	// Hash or Place, if set, chooses each record's part by its key, or by a single
	// value itself. Otherwise groups go by [partition.Default], and other parts are
	// ranges of the order, as even as they can be with equal keys kept together.
	Hash  partition.Rule
	Place func() PlaceFunc
}

// KeyFunc appends what rec sorts by, in the form of [record.AppendKey]: no key
// starts with another, or with the byte 00 or ff, which bound every range.
type KeyFunc func(dst []byte, rec record.Record) ([]byte, error)

// PlaceFunc returns a key's part, from 0 up to parts.
type PlaceFunc func(key record.Value, parts int) (int, error)

// Grouping says which records belong together, and what stands for them. Of keys
// that are equal but spelled differently, such as 1 and 1.0, the first is kept.
type Grouping uint8

// The groupings.
const (
	EachKey   Grouping = iota + 1 // a pair of the key and its combined values
	EachValue                     // a pair of the value and its combined copies
	Distinct                      // the first of equal records
	All                           // one single value, unless there are no records
)

// ByKey is the [Op.Order] of pairs by their keys, as Hadoop sorts them.
func ByKey() KeyFunc {
	return func(dst []byte, rec record.Record) ([]byte, error) {
		if !rec.IsPair() {
			return dst, errNoKey()
		}
		return writable.AppendKey(dst, rec.Key), nil
	}
}

func errNoKey() error {
	return record.Errorf(record.ErrLossy, "the record is a single value, which has no key; give it one with --key")
}

// Placed reports whether a record's key, and not its rank, gives its part.
func (op *Op) Placed() bool { return op.Partitions > 1 && (op.Hash != 0 || op.Place != nil) }

// Run reads src once, and returns its records as op arranges them.
func Run(ctx context.Context, src *engine.Source, op Op, opts Options) (*Result, error) {
	op.Partitions = cmp.Or(op.Partitions, CountFiles(src))
	exchanges := op.Exchanges()
	first, err := runAll(ctx, exchanges[0], opts, src)
	if err != nil || len(exchanges) == 1 {
		return first, err
	}
	defer first.Close() //nolint:errcheck // its files are only read
	return runAll(ctx, exchanges[1], first.Beside(opts), first.Source)
}

// Exchanges returns the one or two shuffles that op comes to. Groups are placed
// afterwards, since the types of the keys that are kept decide their hashes.
func (op Op) Exchanges() []Op {
	if op.Group == 0 || op.Partitions == 1 {
		return []Op{op}
	}
	return []Op{
		{Group: op.Group, Combiner: op.Combiner, ZeroIfEmpty: op.ZeroIfEmpty, Partitions: 1},
		{Partitions: op.Partitions, Hash: cmp.Or(op.Hash, partition.Default), Place: op.Place},
	}
}

// CountFiles returns the number of partitions that do not go on from another, which no split size changes.
func CountFiles(src *engine.Source) (files int) {
	for _, pieces := range src.Partitions {
		files++
		for first := range pieces {
			if first.Continues {
				files--
			}
			break
		}
	}
	return max(files, 1)
}

// runAll shuffles the sources together. If there are several, each entry's place starts with its source's number.
func runAll(ctx context.Context, op Op, opts Options, sources ...*engine.Source) (_ *Result, err error) {
	r := newResult(op, opts)
	defer r.closeOnError(&err)
	for i, src := range sources {
		var sender []byte
		if len(sources) > 1 {
			sender = appendOrdered(nil, i)
		}
		if err := r.collect(ctx, src, sender); err != nil {
			return nil, err
		}
	}
	if err := r.settle(ctx); err != nil {
		return nil, err
	}
	return r, r.open(ctx)
}

// Result is the records that a shuffle has arranged.
type Result struct {
	// Source can be run any number of times, even at once, until Close.
	Source *engine.Source

	op      Op
	store   *store
	input   declaration
	numbers partition.Numbers // the types of the keys that were placed
	as      partition.Numbers // the type that they are hashed as, if known beforehand
	bounds  [][]byte          // part i has the keys from bounds[i] up to bounds[i+1]
}

func newResult(op Op, opts Options) *Result { return &Result{op: op, store: newStore(opts)} }

// Close frees the result's memory and temporary files.
func (r *Result) Close() error { return r.store.close() }

func (r *Result) closeOnError(err *error) {
	if *err != nil {
		_ = r.Close() // the first error says more
	}
}

// Beside returns opts with the memory that is left for a shuffle that runs while r is open.
func (r *Result) Beside(opts Options) Options {
	memory := cmp.Or(opts.Memory, DefaultMemory)
	opts.Memory = max(memory-headroom*r.store.held(), memory/4, 1)
	return opts
}
