// Package hashtable maps bytes to values, for grouping. With many keys, Go's own map spends its time
// waiting for memory. Here a short key lies beside its value, and keys are looked up many at a time.
package hashtable

import (
	"encoding/binary"
	"hash/maphash"
	"iter"
	"math/bits"
	"math/rand/v2"
	"reflect"
)

const (
	// ShortKey is the most bytes that fit in a slot.
	ShortKey = 16
	// Lookahead is how many keys may be looked up together, so that their cache misses overlap.
	Lookahead = 64
)

// Table is an open-addressing table. Once it is [Table.Crowded], grow it or clear it.
type Table[V any] struct {
	slots   []slot[V]
	used    int
	long    []byte // the keys that do not fit in a slot
	seed    maphash.Seed
	salt    [2]uint64
	fetched int // keeps the compiler from dropping the loads that fetch slots
}

type slot[V any] struct {
	key   Key
	value V
}

// Key holds a short key's bytes, or a long one's hash and its offset in a buffer.
type Key struct {
	a, b uint64
	size int // the key's length plus one, negated if it is marked; 0 in a free slot
}

// Probe is a key that is being looked up.
type Probe struct {
	Key
	home int // the first slot that it may be in
}

// New returns an empty table.
func New[V any]() Table[V] {
	return Table[V]{slots: make([]slot[V], 2*Lookahead), seed: maphash.MakeSeed(), salt: [2]uint64{rand.Uint64(), rand.Uint64()}}
}

// Short returns the key for at most ShortKey bytes. It takes four words that overlap, which needs no branch on most lengths.
func Short[S string | []byte](s S) Key {
	n := len(s)
	if n < 4 {
		k := Key{size: n + 1}
		for i := range n {
			k.a |= uint64(s[i]) << (8 * i)
		}
		return k
	}
	word := func(s S) uint64 { return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) }
	step := n >> 3 << 2
	return Key{word(s[:4]) | word(s[step:][:4])<<32, word(s[n-4:]) | word(s[n-4-step:][:4])<<32, n + 1}
}

// Marked returns a short key that differs from every unmarked one, so that a table can hold two sorts.
func (k Key) Marked() Key { return Key{k.a, k.b, -k.size} }

// IsMarked reports whether k came from [Key.Marked].
func (k Key) IsMarked() bool { return k.size < 0 }

func (k Key) isLong() bool { return k.size > ShortKey+1 }

// longIn returns the bytes of a long key that were put in buf.
func (k Key) longIn(buf []byte) []byte { return buf[k.b:][:k.size-1] }

// KeyOf returns the key for the bytes of buf from start on. Give buf to [Table.Find] with it.
func (t *Table[V]) KeyOf(buf []byte, start int) Key {
	if len(buf)-start <= ShortKey {
		return Short(buf[start:])
	}
	return Key{maphash.Bytes(t.seed, buf[start:]), uint64(start), len(buf) - start + 1}
}

// Bytes returns the bytes of a key from [Table.All], in room if it is short.
func (t *Table[V]) Bytes(k Key, room *[ShortKey]byte) []byte {
	if k.isLong() {
		return k.longIn(t.long)
	}
	n, put := max(k.size, -k.size)-1, binary.LittleEndian.PutUint32
	if put(room[:], uint32(k.a)); n >= 4 {
		step := n >> 3 << 2
		put(room[step:], uint32(k.a>>32))
		put(room[n-4:], uint32(k.b))
		put(room[n-4-step:], uint32(k.b>>32))
	}
	return room[:n]
}

func (t *Table[V]) home(k Key) int {
	if k.isLong() {
		k.b = 0
	}
	high, low := bits.Mul64(k.a^t.salt[0], k.b^t.salt[1])
	high, low = bits.Mul64(high^uint64(k.size), low^t.salt[0])
	return int(high^low) & (len(t.slots) - 1)
}

// Fetch prepares at most Lookahead probes for [Table.Find], and has their slots brought into the cache.
func (t *Table[V]) Fetch(probes []Probe) {
	for i := range probes {
		probes[i].home = t.home(probes[i].Key)
	}
	fetched := t.fetched
	for i := range probes {
		fetched += t.slots[probes[i].home].key.size
	}
	t.fetched = fetched
}

// Find returns the place of a key's value, which it adds if it is new. A long key's bytes are in buf.
func (t *Table[V]) Find(p *Probe, buf []byte) (value *V, isNew bool) {
	for i := p.home; ; i = (i + 1) & (len(t.slots) - 1) {
		s := &t.slots[i]
		switch {
		case s.key.a == p.a && s.key.size == p.size && t.sameRest(s.key, p.Key, buf):
			return &s.value, false
		case s.key.size == 0:
			if s.key = p.Key; p.isLong() {
				s.key.b, t.long = uint64(len(t.long)), append(t.long, p.longIn(buf)...)
			}
			t.used++
			return &s.value, true
		}
	}
}

func (t *Table[V]) sameRest(stored, k Key, buf []byte) bool {
	if k.isLong() {
		return string(stored.longIn(t.long)) == string(k.longIn(buf))
	}
	return stored.b == k.b
}

// All ranges over the keys and their values, in no order.
func (t *Table[V]) All() iter.Seq2[Key, *V] {
	return func(yield func(Key, *V) bool) {
		for i := range t.slots {
			if s := &t.slots[i]; s.key.size != 0 && !yield(s.key, &s.value) {
				return
			}
		}
	}
}

// Len returns the number of keys.
func (t *Table[V]) Len() int { return t.used }

// Crowded reports whether the table is half full. Until then, it has room for Lookahead more keys.
func (t *Table[V]) Crowded() bool { return 2*t.used >= len(t.slots) }

// Memory returns the bytes that the slots take, and that the long keys do.
func (t *Table[V]) Memory() (slots, keys int) {
	return len(t.slots) * int(reflect.TypeFor[slot[V]]().Size()), len(t.long)
}

// Grow doubles the slots.
func (t *Table[V]) Grow() {
	old := t.slots
	t.slots = make([]slot[V], 2*len(old))
	clear(t.slots) // a fresh page that is read before it is written faults twice
	for _, s := range old {
		if s.key.size == 0 {
			continue
		}
		i := t.home(s.key)
		for t.slots[i].key.size != 0 {
			i = (i + 1) & (len(t.slots) - 1)
		}
		t.slots[i] = s
	}
}

// Clear empties the table, and keeps its memory.
func (t *Table[V]) Clear() {
	clear(t.slots)
	t.used, t.long = 0, t.long[:0]
}
