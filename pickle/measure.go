package pickle

import (
	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/internal/sharing"
	"github.com/hfmt/hfmt/record"
)

// visit is what is known of one container or object in a pickle that shares some.
type visit struct {
	size     sharing.Size
	open     bool
	isRecord bool       // it is a whole key or value of some record
	added    record.Ref // one more than its place in the tree, once it has been one
}

// visitOf returns nil for an item that has no children.
func (d *decoder) visitOf(v item) *visit {
	switch {
	case v.kind < kindTuple, v.kind < kindList && v.size == 0:
		return nil
	case v.kind < kindList:
		return &d.visits[v.word]
	case v.kind < kindObject:
		return &d.visits[len(d.items)+int(v.word)]
	default:
		return &d.visits[len(d.items)+len(d.runs)+int(v.word)]
	}
}

// admit returns how many elements may be expanded, and why the next may not, unless it only lacks room.
func (d *decoder) admit(elements []item) (int, error) {
	d.visits = d.visits[:0]
	if !d.needsMeasuring() {
		return len(elements), nil
	}
	d.visits = append(d.visits, make([]visit, len(d.items)+len(d.runs)+len(d.objects))...)
	budget := sharing.NewBudget(d.limits, len(d.data), d.tree)
	for i := range elements {
		var size sharing.Size
		for _, part := range d.recordParts(elements[i : i+1]) {
			size = size.Plus(d.measurePart(part))
		}
		if d.err != nil {
			return i, d.takeError()
		}
		if err := budget.Spend(size); err != nil {
			return 0, err
		}
		if d.room -= size.Stored + size.Memory; d.room < 0 {
			return i + 1, nil
		}
	}
	return len(elements), nil
}

// measurePart measures a key or a value. Records that have the same one share it in the tree.
func (d *decoder) measurePart(v item) sharing.Size {
	size := d.measure(v, 0)
	if visit := d.visitOf(v); visit != nil {
		if visit.isRecord {
			size.Memory = 0
		}
		visit.isRecord = true
	}
	return size
}

func (d *decoder) measure(v item, depth int) sharing.Size {
	switch {
	case v.made:
		return sharing.Node(0, int(v.size))
	case v.kind < kindTuple || v.kind < kindList && v.size == 0:
		return sharing.Node(int(v.size), 0)
	default:
		return d.measureParent(v, depth)
	}
}

func (d *decoder) measureParent(v item, depth int) sharing.Size {
	visit := d.visitOf(v)
	switch {
	case visit.size.Stored > 0 || d.err != nil:
		return visit.size
	case visit.open:
		d.err = sharing.Cycle()
		return visit.size
	case depth/graphLevels > d.limits.MaxDepth():
		d.err = d.limits.TooDeep()
		return visit.size
	}
	visit.open = true
	size, children := sharing.Node(0, 0), d.children(v)
	if v.kind == kindObject {
		o := &d.objects[v.word]
		size = sharing.Node(0, int(o.name.End-o.name.Start))
		if children = []item{o.fields}; o.how != python.Reference {
			children = []item{o.callee, o.args, o.kwargs, o.state, o.items, o.entries}
		}
	}
	for _, child := range children {
		if child.kind != kindNone || v.kind != kindObject {
			size = size.Plus(d.measure(child, depth+1))
		}
	}
	visit.open, visit.size = false, size
	return size
}

// graphLevels is the most levels of the graph that one level of a value takes: an object, its arguments and a list.
const graphLevels = 4
