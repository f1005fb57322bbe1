package dataset

import (
	"reflect"
	"strings"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// combiner reduces one core's pairs as Go values, and sends them on when they outgrow its limit.
type combiner[K, V any] struct {
	reduction[K, V]
	send  sendFunc
	limit int

	index map[string]int // of each key's value. A key is a string itself, or else packed.
	sums  []V
	size  int

	valueSize int
	flat      bool // a V refers to no other memory
	pair      Pair[K, V]
	scratch   record.Tree
	packed    []byte
	out       parcel
}

func newCombiner[K, V any](r reduction[K, V], limit int, send sendFunc) *combiner[K, V] {
	t := reflect.TypeFor[V]()
	return &combiner[K, V]{reduction: r, send: send, limit: limit, index: map[string]int{}, valueSize: int(t.Size()), flat: isFlat(t)}
}

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isFlat(field.Type) {
				return false
			}
		}
		return true
	default:
		return t.Kind() <= reflect.Complex128
	}
}

func (c *combiner[K, V]) addAll(e *elements[Pair[K, V]], _ engine.Position) error {
	if !c.flat && e.from != nil {
		c.size += len(e.from.batch.Data) // a short string that f keeps may hold on to its neighbours
	}
	return e.each(c.add)
}

func (c *combiner[K, V]) add(p Pair[K, V]) (err error) {
	const entryCost = 64
	c.pair = p
	var at int
	var known bool
	text, isText := any(&c.pair.Key).(*string)
	if isText {
		at, known = c.index[*text]
	} else {
		c.scratch.Reset(nil)
		ref, err := c.keys.Add(&c.scratch, &c.pair.Key)
		if err != nil {
			return err
		}
		c.packed = record.AppendPacked(c.packed[:0], c.scratch.Value(ref))
		at, known = c.index[string(c.packed)]
	}
	if !c.flat {
		if err := c.weigh(!known); err != nil {
			return err
		}
	}
	switch {
	case known:
		c.sums[at], err = c.f(c.sums[at], p.Value)
	case isText:
		c.index[strings.Clone(*text)] = len(c.sums)
		c.sums, c.size = append(c.sums, c.pair.Value), c.size+len(*text)+entryCost+c.valueSize
	default:
		c.index[string(c.packed)] = len(c.sums)
		c.sums, c.size = append(c.sums, c.pair.Value), c.size+len(c.packed)+entryCost+c.valueSize
	}
	if err == nil && c.size > c.limit {
		return c.flush()
	}
	return err
}

// weigh counts the pair's value, as a sum may grow by all that goes into it.
// A key's first value is replaced by a copy, which f is free to change.
func (c *combiner[K, V]) weigh(first bool) error {
	c.scratch.Reset(nil)
	ref, err := c.values.Add(&c.scratch, &c.pair.Value)
	if c.size += liveFactor * c.scratch.Size(); err != nil || !first {
		return err
	}
	return c.values.Get(c.scratch.Value(ref), &c.pair.Value)
}

func (c *combiner[K, V]) flush() (err error) {
	rows := &c.out.records.Rows
	_, isText := any(&c.pair.Key).(*string)
	c.out.records.Reset()
	for stored, at := range c.index {
		key := rows.Next()
		if isText {
			rows.AddString(record.Plain, stored)
		} else if _, _, err = rows.AddPacked([]byte(stored)); err != nil {
			return err
		}
		value, err := c.values.Add(&rows.Tree, &c.sums[at])
		if err != nil {
			return err
		}
		if rows.AddRecord(key, value); rows.Size() >= record.BatchSize {
			if err := c.send(&c.out); err != nil {
				return err
			}
			c.out.records.Reset()
		}
	}
	clear(c.index)
	clear(c.sums)
	c.sums, c.size = c.sums[:0], 0
	return c.send(&c.out)
}
