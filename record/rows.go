package record

import "iter"

// Record is a key-value pair, or a single value with an absent key.
type Record struct{ Key, Value Value }

// IsPair reports whether the record has a key.
func (r Record) IsPair() bool { return r.Key.Present() }

// NoKey stands in [Rows.AddRecord] for the key of a single value.
const NoKey Ref = -1

// Rows is a list of decoded records, and the tree that holds their values.
type Rows struct {
	Tree
	rows []row
}

type row struct{ key, value Ref }

// Reset empties the rows; see [Tree.Reset].
func (r *Rows) Reset(lent []byte) {
	r.Tree.Reset(lent)
	r.rows = r.rows[:0]
}

// AddRecord appends a record whose key and value are in the tree already.
func (r *Rows) AddRecord(key, value Ref) { r.rows = append(r.rows, row{key, value}) }

// RepeatLast appends the last record again, sharing its values.
func (r *Rows) RepeatLast() { r.rows = append(r.rows, r.rows[len(r.rows)-1]) }

// Copy appends a record from other rows.
func (r *Rows) Copy(rec Record) {
	key := NoKey
	if rec.IsPair() {
		key = r.Add(rec.Key)
	}
	r.AddRecord(key, r.Add(rec.Value))
}

// Drain takes the records out, and ranges over them. Their values stay in the
// tree, and the loop may add one record in place of each.
func (r *Rows) Drain() iter.Seq2[int, Record] {
	return func(yield func(int, Record) bool) {
		old := r.rows
		r.rows = r.rows[:0]
		for i, row := range old {
			if !yield(i, r.record(row)) {
				return
			}
		}
	}
}

// Len returns the number of records.
func (r *Rows) Len() int { return len(r.rows) }

// At returns record i.
func (r *Rows) At(i int) Record { return r.record(r.rows[i]) }

func (r *Rows) record(row row) Record {
	if row.key == NoKey {
		return Record{Value: Value{&r.Tree, row.value}}
	}
	return Record{Value{&r.Tree, row.key}, Value{&r.Tree, row.value}}
}
