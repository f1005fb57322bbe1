package avro

import "github.com/hfmt/hfmt/record"

func (d *decoder) union(n *node) error {
	branch, err := d.index(len(n.children))
	switch ref := d.Next(); {
	case err != nil:
		return err
	case n.spread && branch != n.nullBranch:
		return d.member(n, branch)
	case branch == n.usualBranch || branch == n.nullBranch:
		return d.value(n.children[branch])
	default:
		if err = d.value(n.children[branch]); err == nil && !d.skipping {
			d.Retag(ref, n.Tag)
		}
		return err
	}
}

// member adds a union's value as a Struct, whose other fields are null.
func (d *decoder) member(n *node, branch int) error {
	ref, name := d.Begin(record.Struct, record.Row), d.names[n.id]
	for i, child := range n.children {
		if i == n.nullBranch {
			continue
		}
		if d.Repeat(name); i != branch {
			d.AddNull()
		} else if err := d.value(child); err != nil {
			return err
		}
		name++
	}
	d.End(ref, len(n.Fields))
	return nil
}

func (d *decoder) container(n *node) (err error) {
	if d.depth++; d.depth > d.limits.MaxDepth() {
		return d.limits.TooDeep()
	}
	const nodeSize = 16
	if int(d.Next()) > max(d.limits.MaxRecordSize(), record.DefaultMaxRecordSize)/nodeSize {
		return d.limits.RecordTooLarge()
	}
	ref, count := d.Begin(n.Kind, n.Tag), len(n.children)
	if n.wire == wireArray {
		count, err = d.entries(n)
	}
	for i := 0; n.wire == wireRecord && i < count && err == nil; i++ {
		d.Repeat(d.names[n.id] + record.Ref(i))
		err = d.value(n.children[i])
	}
	d.End(ref, count)
	d.depth--
	return err
}

// entries reads the blocks of an array or a map, and returns how many entries they have.
func (d *decoder) entries(n *node) (total int, err error) {
	for {
		count, err := d.long()
		if err == nil && count < 0 {
			count = -count
			_, err = d.long() // the block's size in bytes
		}
		if err == nil {
			err = d.checkCount(n, count)
		}
		if err != nil || count == 0 {
			return total, err
		}
		for range count {
			for _, part := range n.children {
				if err := d.value(part); err != nil {
					return total, err
				}
			}
		}
		total += int(count)
	}
}

func (d *decoder) checkCount(n *node, count int64) error {
	if !n.children[0].empty || !n.children[len(n.children)-1].empty {
		if uint64(count) > uint64(d.left()) {
			return errShort
		}
		return nil
	}
	if uint64(count) > uint64(d.spare/(n.size-1)) {
		return d.limits.TooExpanded()
	}
	d.spare -= int(count) * (n.size - 1)
	return nil
}
