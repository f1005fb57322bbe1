package shuffle

import (
	"bytes"
	"sort"

	"github.com/hfmt/hfmt/internal/hashtable"
	"github.com/hfmt/hfmt/record"
)

// table combines one worker's records by group, before they are sorted.
type table struct {
	grouping Grouping
	combiner Combiner // nil for Distinct
	limit    int

	// groups are under their keys. A short String, which is quicker, is under itself and marked.
	groups hashtable.Table[group]
	// firsts has an entry for each group: the place of its first record, and what is kept of that.
	firsts []byte
	// latest lists each batch that came later in the source than all before it.
	latest []batchStart

	probes  [hashtable.Lookahead]hashtable.Probe
	keys    []byte // of the probes
	scratch record.Tree
}

type group struct {
	number uint32
	first  uint32 // in firsts
}

// batchStart is a batch's place, and the number of groups that there were before it.
type batchStart struct {
	place  string
	groups int
}

func newTable(op *Op, limit int) *table {
	t := &table{grouping: op.Group, limit: limit, groups: hashtable.New[group]()}
	if op.Group != Distinct {
		t.combiner = op.Combiner()
	}
	return t
}

func (t *table) full() bool {
	const groupCost, batchCost = 4 * 32, 32 // a group has up to four slots
	_, keys := t.groups.Memory()
	size := keys + len(t.firsts) + t.groups.Len()*groupCost + len(t.latest)*batchCost
	if t.combiner != nil {
		size += t.combiner.Size()
	}
	return size >= t.limit
}

func (t *table) addAll(b *record.Batch, batchPlace []byte) error {
	unsureFrom, unsureTo := t.firstLaterGroup(batchPlace), t.groups.Len()
	var numbers [hashtable.Lookahead]int
	for from, count := 0, b.Rows.Len(); from < count; from += len(numbers) {
		wanted := min(len(numbers), count-from)
		probes := t.prepare(&b.Rows, from, wanted)
		for j := range probes {
			g, isNew := t.groups.Find(&probes[j], t.keys)
			if isNew {
				g.number = uint32(t.groups.Len() - 1)
			}
			n := int(g.number)
			if numbers[j] = n; isNew || n >= unsureFrom && n < unsureTo && t.startsAfter(g, batchPlace) {
				t.setFirst(g, b.Rows.At(from+j), batchPlace, from+j)
			}
		}
		for j := 0; j < len(probes) && t.combiner != nil; j++ {
			if err := t.combiner.Add(numbers[j], b.Rows.At(from+j).Value); err != nil {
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
		t.latest = append(t.latest, batchStart{string(batchPlace), t.groups.Len()})
	}
	return t.latest[i].groups
}

// prepare returns the probes for n records. It stops at one that lacks the key that it needs.
func (t *table) prepare(rows *record.Rows, from, n int) []hashtable.Probe {
	if t.groups.Crowded() {
		t.groups.Grow()
	}
	probes := t.probes[:n]
	t.keys = t.keys[:0]
	for j := range probes {
		rec := rows.At(from + j)
		by := rec.Value
		if t.grouping == EachKey {
			if by = rec.Key; !rec.IsPair() {
				probes = probes[:j]
				break
			}
		}
		if t.grouping <= EachValue && by.Kind() == record.String && len(by.Bytes()) <= hashtable.ShortKey {
			probes[j].Key = hashtable.Short(by.Bytes()).Marked()
		} else {
			start := len(t.keys)
			t.keys = t.appendKey(t.keys, rec)
			probes[j].Key = t.groups.KeyOf(t.keys, start)
		}
	}
	t.groups.Fetch(probes)
	return probes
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

func (t *table) firstOf(g *group) (first entry) {
	first.parse(t.firsts[g.first:])
	return first
}

// startsAfter reports whether a group's first record is from a later batch.
func (t *table) startsAfter(g *group, batchPlace []byte) bool {
	place := t.firstOf(g).key
	return bytes.Compare(place, batchPlace) > 0 && !bytes.HasPrefix(place, batchPlace)
}

// setFirst makes record i of a batch the first of its group.
func (t *table) setFirst(g *group, rec record.Record, batchPlace []byte, i int) {
	g.first = uint32(len(t.firsts))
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

// flush empties the table into to. Each group's partial result goes at the end of its payload.
func (t *table) flush(to *sorter) error {
	var room [hashtable.ShortKey]byte
	for key, g := range t.groups.All() {
		t.scratch.Reset(nil)
		first, dst := t.firstOf(g), to.beginKey()
		if stored := t.groups.Bytes(key, &room); key.IsMarked() {
			dst = record.AppendKey(dst, t.scratch.Value(t.scratch.AddBytes(record.String, record.Plain, stored)))
		} else {
			dst = append(dst, stored...)
		}
		dst, start := to.beginPayload(append(dst, first.key...))
		if dst = append(dst, first.payload...); t.combiner != nil {
			ref, err := t.combiner.Partial(&t.scratch, int(g.number))
			if err != nil {
				return err
			}
			dst = record.AppendPacked(dst, t.scratch.Value(ref))
		}
		if err := to.endEntry(dst, start); err != nil {
			return err
		}
	}
	t.groups.Clear()
	t.firsts, t.latest = t.firsts[:0], t.latest[:0]
	if t.combiner != nil {
		t.combiner.Reset()
	}
	return nil
}
