package dataset

import (
	"cmp"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/internal/partition"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// Partitioner says whose hash chooses a key's partition. The zero Partitioner
// is [Hadoop], with a hash of hfmt's own for the keys that Hadoop has none for.
type Partitioner string

// The partitioners. To each, an int is a Java long, and an int32 a Java int.
const (
	Hadoop  Partitioner = "hadoop"  // MapReduce's HashPartitioner
	Spark   Partitioner = "spark"   // Spark's HashPartitioner, in Scala and Java
	PySpark Partitioner = "pyspark" // PySpark's portable_hash
)

// Partitioning says where a shuffle puts each key. Nil stands for the zero value.
type Partitioning struct {
	Partitions  int // 0: one for each file, or partition in memory, of the input
	Partitioner Partitioner
}

func (p *Partitioning) op() (shuffle.Op, error) {
	own := orZero(p)
	rule, err := partition.Named(string(own.Partitioner))
	return shuffle.Op{Partitions: own.Partitions, Hash: rule}, cmp.Or(checkPartitions(own.Partitions, 0), err)
}

// SortOptions say how to sort. Nil stands for the zero value.
type SortOptions struct {
	Descending bool
	// Partitions is the number of ranges, which are as even as they can be with
	// equal keys kept together; 0: one for each file, or partition in memory, of the input.
	Partitions int
}

// hold runs a shuffle, frees what was only its input, and keeps the result for the action.
func hold(a *lazy.Action, run func() (*shuffle.Result, error)) (*shuffle.Result, error) {
	mark, keeps := a.Mark(), a.KeepsGroups
	a.KeepsGroups = false // any groups before the shuffle end in it
	result, err := run()
	a.KeepsGroups = keeps
	if a.Release(mark); err == nil {
		a.Hold(result)
	}
	return result, err
}

// shuffled returns the records of a shuffle, which are just what elements of type T are written as.
func shuffled[T any](run func(*lazy.Action) (*shuffle.Result, error), parents ...*lazy.Node) Dataset[T] {
	return derive[T](func(a *lazy.Action) (lazy.Flow, error) {
		c, err := newCodec[T]()
		if err != nil {
			return lazy.Flow{}, err
		}
		result, err := hold(a, func() (*shuffle.Result, error) { return run(a) })
		if err != nil {
			return lazy.Flow{}, err
		}
		return c.bind(a, result.Source, always), nil
	}, parents...)
}

func (d Dataset[T]) shuffle(a *lazy.Action, op shuffle.Op) (*shuffle.Result, error) {
	src, err := d.records(a)
	if err != nil {
		return nil, err
	}
	return shuffle.Run(a.Ctx, src, op, a.Budget())
}

// rearranged returns d as op arranges it, unless making op failed.
func rearranged[T any](d Dataset[T], op shuffle.Op, err error) Dataset[T] {
	if err != nil {
		return failed[T](err)
	}
	return shuffled[T](func(a *lazy.Action) (*shuffle.Result, error) { return d.shuffle(a, op) }, d.node())
}

// Repartition cuts the elements, in their order, into n partitions of equal count.
func Repartition[T any](d Dataset[T], n int) Dataset[T] {
	return rearranged(d, shuffle.Op{Partitions: n}, checkPartitions(n, 1))
}

// PartitionBy places each pair by its key. Pairs keep their order within a partition.
func PartitionBy[K, V any](d Dataset[Pair[K, V]], by *Partitioning) Dataset[Pair[K, V]] {
	op, err := by.op()
	return rearranged(d, op, err)
}

// PartitionByFunc is [PartitionBy] with a function that gives each key's partition, from 0 to n-1.
func PartitionByFunc[K, V any](d Dataset[Pair[K, V]], n int, f func(K) (int, error)) Dataset[Pair[K, V]] {
	keys, err := newBinding[K]()
	place := func() shuffle.PlaceFunc {
		var key K
		return func(v record.Value, _ int) (_ int, err error) {
			defer catch(&err)
			if err := keys.Get(v, &key); err != nil {
				return 0, err
			}
			return f(key)
		}
	}
	return rearranged(d, shuffle.Op{Partitions: n, Place: place}, cmp.Or(err, checkPartitions(n, 1)))
}

// Distinct returns one of each different element, in sorted order within each partition.
// A Pair is placed by its key, and any other element by itself.
func Distinct[T any](d Dataset[T], by *Partitioning) Dataset[T] {
	op, err := by.op()
	op.Group = shuffle.Distinct
	return rearranged(d, op, err)
}

// SortByKey sorts pairs, keeping the order of those with equal keys. Strings
// and bytes go by unsigned byte, as in Hadoop; slices and structs go part by part.
func SortByKey[K, V any](d Dataset[Pair[K, V]], opts *SortOptions) Dataset[Pair[K, V]] {
	o := orZero(opts)
	return rearranged(d, shuffle.Op{Order: shuffle.ByKey, Descending: o.Descending, Partitions: o.Partitions}, checkPartitions(o.Partitions, 0))
}

// SortBy is [SortByKey] for the keys that f gives.
func SortBy[T, K any](d Dataset[T], f func(T) (K, error), opts *SortOptions) Dataset[T] {
	return Values(SortByKey(KeyBy(d, f), opts))
}

// Join gives a key with a left and a right value for every two pairs that share it. Within
// a partition, the order is by key, then left pair, then right pair. No key has to fit in memory.
func Join[K, V, W any](left Dataset[Pair[K, V]], right Dataset[Pair[K, W]], by *Partitioning) Dataset[Pair[K, Pair[V, W]]] {
	return join[Pair[K, Pair[V, W]]](left, right, shuffle.Outer{}, by)
}

// LeftOuterJoin is [Join], and keeps each left pair that has no match, with nil on the right.
func LeftOuterJoin[K, V, W any](left Dataset[Pair[K, V]], right Dataset[Pair[K, W]], by *Partitioning) Dataset[Pair[K, Pair[V, *W]]] {
	return join[Pair[K, Pair[V, *W]]](left, right, shuffle.Outer{Left: true}, by)
}

// RightOuterJoin is [Join], and keeps each right pair that has no match, with nil on the left.
func RightOuterJoin[K, V, W any](left Dataset[Pair[K, V]], right Dataset[Pair[K, W]], by *Partitioning) Dataset[Pair[K, Pair[*V, W]]] {
	return join[Pair[K, Pair[*V, W]]](left, right, shuffle.Outer{Right: true}, by)
}

// FullOuterJoin is [Join], and keeps the pairs of either side that have no match.
func FullOuterJoin[K, V, W any](left Dataset[Pair[K, V]], right Dataset[Pair[K, W]], by *Partitioning) Dataset[Pair[K, Pair[*V, *W]]] {
	return join[Pair[K, Pair[*V, *W]]](left, right, shuffle.Outer{Left: true, Right: true}, by)
}

func join[T, L, R any](left Dataset[L], right Dataset[R], outer shuffle.Outer, by *Partitioning) Dataset[T] {
	op, err := by.op()
	if err != nil {
		return failed[T](err)
	}
	return shuffled[T](func(a *lazy.Action) (_ *shuffle.Result, err error) {
		var l, r *engine.Source
		if l, err = left.records(a); err != nil {
			return nil, err
		}
		if r, err = right.records(a); err != nil {
			return nil, err
		}
		return shuffle.Join(a.Ctx, l, r, outer, op, a.Budget())
	}, left.node(), right.node())
}
