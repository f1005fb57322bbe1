package record

import (
	"math"
	"slices"
)

// Column is a run of scalars in a [Tree], which a decoder sets in one tight loop.
// Set every one, or rewind the tree, before adding anything else.
type Column []node

// AddColumn adds n values, of which the first is at the place that [Tree.Next] gave before.
func (t *Tree) AddColumn(n int) Column {
	start := len(t.nodes)
	t.nodes = slices.Grow(t.nodes, n)[:start+n]
	return t.nodes[start:]
}

// SetNull makes value i a Null.
func (c Column) SetNull(i int) { c[i] = node{} }

// SetBool makes value i a Bool.
func (c Column) SetBool(i int, b bool) {
	if c[i] = (node{head: head{kind: Bool}}); b {
		c[i].word = 1
	}
}

// SetEmpty makes value i a container with no children, which [Tree.End] can give it later.
func (c Column) SetEmpty(i int, kind Kind, tag Tag) { c[i] = node{head: head{kind: kind, tag: tag}} }

// SetInt makes value i an Int.
func (c Column) SetInt(i int, tag Tag, n int64) {
	c[i] = node{head: head{kind: Int, tag: tag}, word: uint64(n)}
}

// SetFloat makes value i a Float.
func (c Column) SetFloat(i int, tag Tag, f float64) {
	c[i] = node{head: head{kind: Float, tag: tag}, word: math.Float64bits(f)}
}

// SetLent makes value i what [Tree.AddLent] would add.
func (c Column) SetLent(i int, kind Kind, tag Tag, s Span) {
	c[i] = node{head: head{kind: kind, tag: tag, lent: true}, size: s.End - s.Start, word: uint64(s.Start)}
}

// AddRecords appends n pairs from the columns that start at keys and at values.
func (r *Rows) AddRecords(keys, values Ref, n int) {
	start := len(r.rows)
	r.rows = slices.Grow(r.rows, n)[:start+n]
	added := r.rows[start:]
	for i := range added {
		added[i] = row{keys + Ref(i), values + Ref(i)}
	}
}
