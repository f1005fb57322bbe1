package dataset

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"
)

// table maps bytes to values. With many keys, Go's own map spends its time waiting for
// memory. Here a short key lies beside its value, and a caller can have slots fetched ahead.
type table[V any] struct {
	slots []slot[V]
	used  int
	long  []byte // the keys that do not fit in a slot
	seed  maphash.Seed
	salt  [2]uint64
}

type slot[V any] struct {
	key   tableKey
	value V
}

// tableKey holds a short key's bytes, or a long one's hash and its offset in a buffer.
type tableKey struct {
	a, b uint64
	size int // the key's length plus one; 0 in a free slot
}

const (
	shortKey   = 16
	leastSlots = 64
)

func newTable[V any]() table[V] {
	return table[V]{slots: make([]slot[V], leastSlots), seed: maphash.MakeSeed(), salt: [2]uint64{rand.Uint64(), rand.Uint64()}}
}

func (k tableKey) isLong() bool { return k.size > shortKey+1 }

// longIn returns the bytes of a long key that were put in buf.
func (k tableKey) longIn(buf []byte) []byte { return buf[k.b:][:k.size-1] }

// shortKeyOf takes four words that overlap, which needs no branch on most lengths.
func shortKeyOf[S string | []byte](s S) tableKey {
	n := len(s)
	if n < 4 {
		k := tableKey{size: n + 1}
		for i := range n {
			k.a |= uint64(s[i]) << (8 * i)
		}
		return k
	}
	word := func(s S) uint64 { return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) }
	step := n >> 3 << 2
	return tableKey{word(s[:4]) | word(s[step:][:4])<<32, word(s[n-4:]) | word(s[n-4-step:][:4])<<32, n + 1}
}

// longKeyOf returns the key for the bytes of buf from start on.
func (t *table[V]) longKeyOf(buf []byte, start int) tableKey {
	return tableKey{maphash.Bytes(t.seed, buf[start:]), uint64(start), len(buf) - start + 1}
}

// bytesOf returns the bytes of a key that is in the table, in room if it is short.
func (t *table[V]) bytesOf(k tableKey, room *[shortKey]byte) []byte {
	if k.isLong() {
		return k.longIn(t.long)
	}
	n, put := k.size-1, binary.LittleEndian.PutUint32
	if put(room[:], uint32(k.a)); n >= 4 {
		step := n >> 3 << 2
		put(room[step:], uint32(k.a>>32))
		put(room[n-4:], uint32(k.b))
		put(room[n-4-step:], uint32(k.b>>32))
	}
	return room[:n]
}

// home returns the first slot that a key may be in.
func (t *table[V]) home(k tableKey) int {
	if k.isLong() {
		k.b = 0
	}
	high, low := bits.Mul64(k.a^t.salt[0], k.b^t.salt[1])
	high, low = bits.Mul64(high^uint64(k.size), low^t.salt[0])
	return int(high^low) & (len(t.slots) - 1)
}

// find returns the place of a key's value, which it adds if it is new. A long key's bytes are in buf.
func (t *table[V]) find(k tableKey, home int, buf []byte) (value *V, isNew bool) {
	for i := home; ; i = (i + 1) & (len(t.slots) - 1) {
		s := &t.slots[i]
		switch {
		case s.key.a == k.a && s.key.size == k.size && t.sameRest(s.key, k, buf):
			return &s.value, false
		case s.key.size == 0:
			if s.key = k; k.isLong() {
				s.key.b, t.long = uint64(len(t.long)), append(t.long, k.longIn(buf)...)
			}
			t.used++
			return &s.value, true
		}
	}
}

func (t *table[V]) sameRest(stored, k tableKey, buf []byte) bool {
	if k.isLong() {
		return string(stored.longIn(t.long)) == string(k.longIn(buf))
	}
	return stored.b == k.b
}

// isCrowded reports whether the table should grow, or be emptied. Until then, it has room for half of leastSlots more keys.
func (t *table[V]) isCrowded() bool { return 2*t.used >= len(t.slots) }

func (t *table[V]) slotMemory() int { return len(t.slots) * int(reflect.TypeFor[slot[V]]().Size()) }

func (t *table[V]) grow() {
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

func (t *table[V]) clear() {
	clear(t.slots)
	t.used, t.long = 0, t.long[:0]
}
