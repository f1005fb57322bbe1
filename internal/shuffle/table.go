package shuffle

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"sort"

	"github.com/hfmt/hfmt/record"
)

// table combines one worker's records by group, before they are sorted.
type table struct {
	grouping Grouping
	combiner Combiner // nil for Distinct
	limit    int
	longSeed maphash.Seed
	seed     head

	slots  []slot
	groups int
	// firsts has an entry for each group, whose payload is what is kept of its first record.
	firsts []byte
	// latest lists each batch that came later in the source than all before it.
	latest []batchStart

	probes  [lookahead]probe
	keys    []byte // of the probes
	partial record.Tree
	touched uint64 // keeps the compiler from dropping the loads that fetch slots
}

// slot is a group, or free if its label is zero.
type slot struct {
	label head
	group uint32
	first uint32 // in firsts
}

// A label is a short String or a short key itself, or else a long key's hash. Its last byte is its length and one of these.
const (
	shortLabel  = 2*wordSize - 1
	stringLabel = 0x10
	keyLabel    = 0x20
	hashLabel   = 0x40
)

// probe is a record that is being looked up.
type probe struct {
	label      head
	home       int // the slot to start at
	start, end int // in keys, of a long key
	group      int
	value      record.Value
}

// lookahead is how many records are looked up together, so that their cache misses overlap.
const lookahead = 64

// batchStart is a batch's place, and the number of groups that there were before it.
type batchStart struct {
	place  string
	groups int
}

func newTable(op *Op, limit int) *table {
	t := &table{
		grouping: op.Group, limit: limit, slots: make([]slot, 4*lookahead),
		longSeed: maphash.MakeSeed(), seed: head{rand.Uint64(), rand.Uint64()},
	}
	if op.Group != Distinct {
		t.combiner = op.Combiner()
	}
	return t
}

func (t *table) full() bool {
	const groupCost, batchCost = 4 * 24, 32 // a group has up to four slots
	size := len(t.firsts) + t.groups*groupCost + len(t.latest)*batchCost
	if t.combiner != nil {
		size += t.combiner.Size()
	}
	return size >= t.limit
}

func (t *table) addAll(b *record.Batch, batchPlace []byte) error {
	unsureFrom, unsureTo := t.firstLaterGroup(batchPlace), t.groups
	for from, count := 0, b.Rows.Len(); from < count; from += lookahead {
		wanted := min(lookahead, count-from)
		probes := t.prepare(&b.Rows, from, wanted)
		for j := range probes {
			p := &probes[j]
			s := t.find(p)
			if s.label.low == 0 {
				*s = slot{label: p.label, group: uint32(t.groups)}
				t.groups++
				t.setFirst(s, b.Rows.At(from+j), batchPlace, from+j)
			} else if g := int(s.group); g >= unsureFrom && g < unsureTo && t.startsAfter(s, batchPlace) {
				t.setFirst(s, b.Rows.At(from+j), batchPlace, from+j)
			}
			p.group = int(s.group)
		}
		for j := 0; j < len(probes) && t.combiner != nil; j++ {
			if err := t.combiner.Add(probes[j].group, probes[j].value); err != nil {
				return b.Fail(from+j, err)
			}
		}
		if len(probes) < wanted {
			return b.Fail(from+len(probes), errNoKey())
		}
	}
	return nil
}

// firstLaterGroup returns the first group that a batch after this one may have started.
func (t *table) firstLaterGroup(batchPlace []byte) int {
	i := sort.Search(len(t.latest), func(i int) bool { return t.latest[i].place > string(batchPlace) })
	if i == len(t.latest) {
		t.latest = append(t.latest, batchStart{string(batchPlace), t.groups})
	}
	return t.latest[i].groups
}

// prepare labels n records and has their slots fetched. It stops at one that lacks the key that it needs.
func (t *table) prepare(rows *record.Rows, from, n int) []probe {
	for 2*(t.groups+n) > len(t.slots) {
		t.grow()
	}
	probes := t.probes[:n]
	t.keys = t.keys[:0]
	for j := range probes {
		p, rec := &probes[j], rows.At(from+j)
		by := rec.Value
		if t.grouping == EachKey {
			if by = rec.Key; !rec.IsPair() {
				probes = probes[:j]
				break
			}
		}
		if p.value = rec.Value; t.grouping <= EachValue && by.Kind() == record.String && len(by.Bytes()) <= shortLabel {
			p.label = labelOf(by.Bytes(), stringLabel)
		} else {
			t.labelByKey(p, rec)
		}
		p.home = t.home(p.label)
	}
	touched := t.touched
	for j := range probes {
		s := &t.slots[probes[j].home]
		touched += s.label.high + uint64(s.first)
	}
	t.touched = touched
	return probes
}

func labelOf(short []byte, sort uint64) head {
	label := headOf(short)
	label.low |= sort | uint64(len(short))
	return label
}

func (t *table) labelByKey(p *probe, rec record.Record) {
	p.start = len(t.keys)
	t.keys = t.appendKey(t.keys, rec)
	if p.end = len(t.keys); p.end-p.start <= shortLabel {
		p.label = labelOf(t.keys[p.start:], keyLabel)
	} else {
		p.label = head{maphash.Bytes(t.longSeed, t.keys[p.start:]), hashLabel}
	}
}

func (t *table) home(label head) int {
	const odd = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(label.high^t.seed.high, label.low^t.seed.low)
	home, _ := bits.Mul64((high^low)*odd, uint64(len(t.slots)))
	return int(home)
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

// find returns the slot of the probe's group, or the free one for it.
func (t *table) find(p *probe) *slot {
	for i := p.home; ; i = (i + 1) & (len(t.slots) - 1) {
		s := &t.slots[i]
		if s.label == p.label && (s.label.low != hashLabel || bytes.HasPrefix(t.firstOf(s).key, t.keys[p.start:p.end])) || s.label.low == 0 {
			return s
		}
	}
}

func (t *table) firstOf(s *slot) (first entry) {
	first.parse(t.firsts[s.first:])
	return first
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.label.low == 0 {
			continue
		}
		i := t.home(s.label)
		for t.slots[i].label.low != 0 {
			i = (i + 1) & (len(t.slots) - 1)
		}
		t.slots[i] = s
	}
}

// startsAfter reports whether a group's first record is from a later batch.
func (t *table) startsAfter(s *slot, batchPlace []byte) bool {
	key := t.firstOf(s).key
	place := key[len(groupOf(key)):]
	return bytes.Compare(place, batchPlace) > 0 && !bytes.HasPrefix(place, batchPlace)
}

// setFirst makes record i of a batch the first of its group.
func (t *table) setFirst(s *slot, rec record.Record, batchPlace []byte, i int) {
	s.first = uint32(len(t.firsts))
	dst, start := beginCounted(t.firsts)
	dst, start = beginCounted(endCounted(appendPlace(t.appendKey(dst, rec), batchPlace, i), start))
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

// flush empties the table into to. Each group's partial result goes at the end of its payload.
func (t *table) flush(to *sorter) error {
	for i := range t.slots {
		s := &t.slots[i]
		if s.label.low == 0 {
			continue
		}
		first := t.firstOf(s)
		dst, start := to.beginPayload(append(to.beginKey(), first.key...))
		if dst = append(dst, first.payload...); t.combiner != nil {
			t.partial.Reset(nil)
			ref, err := t.combiner.Partial(&t.partial, int(s.group))
			if err != nil {
				return err
			}
			dst = record.AppendPacked(dst, t.partial.Value(ref))
		}
		if err := to.endEntry(dst, start); err != nil {
			return err
		}
	}
	clear(t.slots)
	t.groups, t.firsts, t.latest = 0, t.firsts[:0], t.latest[:0]
	if t.combiner != nil {
		t.combiner.Reset()
	}
	return nil
}
