package shuffle

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"sort"

	"github.com/hfmt/hfmt/record"
)

// table combines one worker's records by group, before they are sorted.
type table struct {
	grouping Grouping
	combiner Combiner // nil for Distinct
	limit    int
	seed     maphash.Seed

	// A slot holds the high half of a key's hash, then where the key is in keys; 0 is free.
	slots []uint64
	keys  []byte // for each group: its number, the key's length, and the key
	// firstAt locates in firsts each group's first record: its place, and what is kept of it.
	firstAt []uint32
	firsts  []byte
	// latest lists each batch that came later in the source than all before it.
	latest []batchStart

	pending []byte // the keys of the records being looked up
	partial record.Tree
	touched uint64
}

// batchStart is a batch's place, and the number of groups that there were before it.
type batchStart struct {
	place  string
	groups int
}

const (
	keyHeader = 8
	// lookahead is how many records are looked up together, so that their cache misses overlap.
	lookahead = 64
)

func newTable(op *Op, limit int) *table {
	t := &table{grouping: op.Group, limit: limit, seed: maphash.MakeSeed(), slots: make([]uint64, 4*lookahead), keys: make([]byte, 1)}
	if op.Group != Distinct {
		t.combiner = op.Combiner()
	}
	return t
}

func (t *table) full() bool {
	const slotCost, groupCost, batchCost = 8, 4, 32
	// The slots are counted for the groups alone, since a flush does not shrink them.
	size := len(t.keys) + len(t.firsts) + len(t.firstAt)*(groupCost+3*slotCost) + len(t.latest)*batchCost
	if t.combiner != nil {
		size += t.combiner.Size()
	}
	return size >= t.limit
}

func (t *table) addAll(b *record.Batch, batchPlace []byte) error {
	unsure := t.firstLaterGroup(batchPlace)
	var hashes [lookahead]uint64
	var ends [lookahead + 1]int
	for from, count := 0, b.Rows.Len(); from < count; from += lookahead {
		n := t.prepare(&b.Rows, from, min(lookahead, count-from), &hashes, &ends)
		for j := range n {
			group, isNew := t.find(t.pending[ends[j]:ends[j+1]], hashes[j])
			rec := b.Rows.At(from + j)
			if isNew || group >= unsure.from && group < unsure.to {
				t.offerFirst(group, rec, batchPlace, from+j)
			}
			if t.combiner == nil {
				continue
			}
			if err := t.combiner.Add(group, rec.Value); err != nil {
				return b.Fail(from+j, err)
			}
		}
		if n < min(lookahead, count-from) {
			return b.Fail(from+n, errNoKey())
		}
	}
	return nil
}

// firstLaterGroup returns the groups that may have been started by a batch that comes after this one.
func (t *table) firstLaterGroup(batchPlace []byte) (groups struct{ from, to int }) {
	i := sort.Search(len(t.latest), func(i int) bool { return t.latest[i].place > string(batchPlace) })
	if i == len(t.latest) {
		t.latest = append(t.latest, batchStart{string(batchPlace), len(t.firstAt)})
	}
	groups.from, groups.to = t.latest[i].groups, len(t.firstAt)
	return groups
}

// prepare makes the keys and hashes of n records, and has the memory that they lead to fetched.
// It returns how many of the records come before one that lacks the key that it needs.
func (t *table) prepare(rows *record.Rows, from, n int, hashes *[lookahead]uint64, ends *[lookahead + 1]int) int {
	for 2*(len(t.firstAt)+n) > len(t.slots) {
		t.grow()
	}
	pending := t.pending[:0]
	for j := range n {
		rec := rows.At(from + j)
		if t.grouping == EachKey && !rec.IsPair() {
			n = j
			break
		}
		pending = t.appendKey(pending, rec)
		hashes[j], ends[j+1] = maphash.Bytes(t.seed, pending[ends[j]:]), len(pending)
	}
	mask, touched := uint64(len(t.slots)-1), t.touched
	for _, hash := range hashes[:n] {
		touched += uint64(t.keys[uint32(t.slots[hash>>32&mask])])
	}
	t.pending, t.touched = pending, touched
	return n
}

func (t *table) appendKey(dst []byte, rec record.Record) []byte {
	const single, pair = 0, 1
	switch {
	case t.grouping == EachValue:
		return record.AppendKey(dst, rec.Value)
	case t.grouping == EachKey:
		return record.AppendKey(dst, rec.Key)
	case t.grouping == All:
		return dst
	case rec.IsPair():
		return record.AppendKey(record.AppendKey(append(dst, pair), rec.Key), rec.Value)
	default:
		return record.AppendKey(append(dst, single), rec.Value)
	}
}

// groupAt returns the group that is stored at keys[at:].
func (t *table) groupAt(at uint32) (group int, key []byte) {
	header := binary.LittleEndian.Uint64(t.keys[at:])
	return int(uint32(header)), t.keys[at+keyHeader:][:header>>32]
}

func (t *table) find(key []byte, hash uint64) (group int, isNew bool) {
	mask := uint64(len(t.slots) - 1)
	i := hash >> 32 & mask
	for ; t.slots[i] != 0; i = (i + 1) & mask {
		if slot := t.slots[i]; slot>>32 == hash>>32 {
			if group, known := t.groupAt(uint32(slot)); bytes.Equal(known, key) {
				return group, false
			}
		}
	}
	group, t.slots[i] = len(t.firstAt), hash>>32<<32|uint64(len(t.keys))
	t.keys = append(binary.LittleEndian.AppendUint64(t.keys, uint64(len(key))<<32|uint64(group)), key...)
	return group, true
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]uint64, 2*len(old))
	mask := uint64(len(t.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := slot >> 32 & mask
		for t.slots[i] != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = slot
	}
}

// offerFirst makes record i of a batch the first of its group, unless that has an earlier one.
func (t *table) offerFirst(group int, rec record.Record, batchPlace []byte, i int) {
	var first entry
	if group == len(t.firstAt) {
		t.firstAt = append(t.firstAt, 0)
	} else if first.parse(t.firsts[t.firstAt[group]:]); bytes.Compare(first.key, batchPlace) < 0 || bytes.HasPrefix(first.key, batchPlace) {
		return
	}
	t.firstAt[group] = uint32(len(t.firsts))
	dst, start := beginCounted(t.firsts)
	dst, start = beginCounted(endCounted(appendPlace(dst, batchPlace, i), start))
	switch t.grouping {
	case EachKey:
		dst = record.AppendPacked(dst, rec.Key)
	case EachValue:
		dst = record.AppendPacked(dst, rec.Value)
	case Distinct:
		dst = record.AppendPackedRecord(dst, rec)
	}
	t.firsts = endCounted(dst, start)
}

// flush empties the table into s. A payload is what is kept of the group's first record, then its partial result.
func (t *table) flush(s *sorter) error {
	var first entry
	for at := 1; at < len(t.keys); {
		group, key := t.groupAt(uint32(at))
		at += keyHeader + len(key)
		first.parse(t.firsts[t.firstAt[group]:])
		dst, start := s.beginPayload(append(append(s.beginKey(), key...), first.key...))
		if dst = append(dst, first.payload...); t.combiner != nil {
			t.partial.Reset(nil)
			ref, err := t.combiner.Partial(&t.partial, group)
			if err != nil {
				return err
			}
			dst = record.AppendPacked(dst, t.partial.Value(ref))
		}
		if err := s.endEntry(dst, start); err != nil {
			return err
		}
	}
	clear(t.slots)
	t.keys, t.firstAt, t.firsts, t.latest = t.keys[:1], t.firstAt[:0], t.firsts[:0], t.latest[:0]
	if t.combiner != nil {
		t.combiner.Reset()
	}
	return nil
}
