package dataset

import (
	"reflect"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/hashtable"
	"github.com/hfmt/hfmt/record"
)

// combiner reduces one core's pairs as Go values, and sends them on when they outgrow its limit.
type combiner[K, V any] struct {
	reduction[K, V]
	send  sendFunc
	limit int

	sums   hashtable.Table[V] // under a string itself, or any other key packed
	flat   bool               // a V refers to no other memory
	weight int                // the memory that the sums may refer to

	probes      [hashtable.Lookahead]hashtable.Probe
	waiting     [hashtable.Lookahead]waitingValue[V]
	waitingKeys []byte
	count       int
	from        *cursor

	key     K
	scratch record.Tree
	out     parcel
}

type waitingValue[V any] struct {
	value  V
	record int // that it comes from
}

func newCombiner[K, V any](r reduction[K, V], limit int, send sendFunc) *combiner[K, V] {
	return &combiner[K, V]{reduction: r, send: send, limit: limit, sums: hashtable.New[V](), flat: isFlat(reflect.TypeFor[V]())}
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

func (c *combiner[K, V]) addAll(e *elements[Pair[K, V]], _ engine.Position) (err error) {
	defer catch(&err)
	if c.from = e.from; e.from == nil {
		c.from = &cursor{batch: new(record.Batch)}
	}
	if !c.flat {
		c.weight += len(c.from.batch.Data) // a short string that f keeps may hold on to its neighbours
	}
	if err = e.push(c.add); err != nil {
		c.count = 0
		return err
	}
	if err = c.combineWaiting(); err != nil {
		return c.from.locate(err)
	}
	return nil
}

func (c *combiner[K, V]) add(p Pair[K, V]) (err error) {
	probe := &c.probes[c.count]
	if text, ok := any(p.Key).(string); ok && len(text) <= hashtable.ShortKey {
		probe.Key = hashtable.Short(text)
	} else if probe.Key, err = c.keyOf(p.Key); err != nil {
		return err
	}
	c.waiting[c.count] = waitingValue[V]{p.Value, c.from.index}
	// A value that refers to other memory is used before whoever made it can change it.
	if c.count++; c.count == len(c.probes) || !c.flat || len(c.waitingKeys) > c.limit/8 {
		return c.combineWaiting()
	}
	return nil
}

func (c *combiner[K, V]) keyOf(key K) (hashtable.Key, error) {
	start := len(c.waitingKeys)
	if text, ok := any(key).(string); ok {
		c.waitingKeys = append(c.waitingKeys, text...)
	} else {
		c.key = key
		c.scratch.Reset(nil)
		ref, err := c.keys.Add(&c.scratch, &c.key)
		if err != nil {
			return hashtable.Key{}, err
		}
		c.waitingKeys = record.AppendPacked(c.waitingKeys, c.scratch.Value(ref))
	}
	return c.sums.KeyOf(c.waitingKeys, start), nil
}

func (c *combiner[K, V]) combineWaiting() (err error) {
	probes, keys := c.probes[:c.count], c.waitingKeys
	c.count, c.waitingKeys = 0, keys[:0]
	c.sums.Fetch(probes)
	for i := range probes {
		w := &c.waiting[i]
		sum, isNew := c.sums.Find(&probes[i], keys)
		if !c.flat {
			err = c.weigh(&w.value, isNew)
		}
		if isNew {
			*sum = w.value
		} else if err == nil {
			*sum, err = c.f(*sum, w.value)
		}
		if err != nil {
			c.from.index = w.record
			return err
		}
	}
	return c.makeRoom()
}

// weigh counts a value, as a sum may grow by all that goes into it.
// A key's first value is replaced by a copy, which f is free to change.
func (c *combiner[K, V]) weigh(value *V, first bool) error {
	c.scratch.Reset(nil)
	ref, err := c.values.Add(&c.scratch, value)
	if c.weight += liveFactor * c.scratch.Size(); err != nil || !first {
		return err
	}
	return c.values.Get(c.scratch.Value(ref), value)
}

func (c *combiner[K, V]) makeRoom() error {
	slots, keys := c.sums.Memory()
	rest := keys + c.weight
	switch {
	case c.sums.Crowded() && 3*slots+rest <= c.limit: // the old slots and the new
		c.sums.Grow()
	case c.sums.Crowded() || rest > max(c.limit-slots, c.limit/2):
		return c.flush()
	}
	return nil
}

func (c *combiner[K, V]) flush() (err error) {
	_, isText := any(c.key).(string)
	rows := &c.out.records.Rows
	c.out.records.Reset()
	var room [hashtable.ShortKey]byte
	for k, sum := range c.sums.All() {
		key, stored := rows.Next(), c.sums.Bytes(k, &room)
		if isText {
			rows.AddBytes(record.String, record.Plain, stored)
		} else if _, _, err = rows.AddPacked(stored); err != nil {
			return err
		}
		value, err := c.values.Add(&rows.Tree, sum)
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
	c.sums.Clear()
	c.weight = 0
	return c.send(&c.out)
}
