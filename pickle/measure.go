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

// visitOf returns nil for an item that has no children. The next call may move the visit.
func (d *decoder) visitOf(v item) *visit {
	slot := int(v.word)
	switch {
	case !v.hasChildren():
		return nil
	case v.kind == kindObject:
		slot += len(d.items) + len(d.runs)
	case v.kind >= kindList:
		slot += len(d.items)
	}
	if d.visited[slot] == 0 {
		d.visits = append(d.visits, visit{})
		d.visited[slot] = uint32(len(d.visits))
	}
	return &d.visits[d.visited[slot]-1]
}

// admit returns how many elements may be expanded, and why the next may not, unless it only lacks room.
func (d *decoder) admit(elements []item) (admitted int, err error) {
	d.visits, d.visited = d.visits[:0], d.visited[:0]
	if !d.needsMeasuring() {
		d.reserve(int64(len(d.items)) * nodeSize)
		return len(elements), nil
	}
	d.visited = append(d.visited, make([]uint32, len(d.items)+len(d.runs)+len(d.objects))...)
	budget, memory := sharing.NewBudget(d.limits, len(d.data), d.tree), int64(0)
	for ; admitted < len(elements) && d.room >= 0; admitted++ {
		size := d.measureElement(elements[admitted:][:1])
		if d.err != nil {
			d.reserve(memory)
			return admitted, d.takeError()
		}
		if err := budget.Spend(size); err != nil {
			return 0, err
		}
		memory, d.room = memory+size.Memory, d.room-size.Stored-size.Memory
	}
	if err := d.checkGrowth(&budget, elements[admitted:]); err != nil {
		return 0, err
	}
	d.reserve(memory)
	return admitted, nil
}

// checkGrowth refuses a pickle whose elements, though they come a few at a time, are far too large together.
func (d *decoder) checkGrowth(budget *sharing.Budget, later []item) error {
	for i := range later {
		size := d.measureElement(later[i : i+1])
		if d.takeError() != nil {
			break // it is reported when that element's turn comes
		}
		if err := budget.Spend(sharing.Size{Stored: size.Stored}); err != nil {
			return err
		}
	}
	return nil
}

// nodeSize is what a value takes in a record.Tree.
const nodeSize = 16

// reserve grows the tree at once for a large value, which spares it the copies of growing by steps.
func (d *decoder) reserve(memory int64) {
	const large = 8 << 20
	if mark := d.tree.Next(); memory > large {
		d.tree.AddColumn(int(memory / nodeSize))
		d.tree.Rewind(mark)
	}
}

func (d *decoder) measureElement(element []item) (size sharing.Size) {
	for _, part := range d.recordParts(element) {
		size = size.Plus(d.measurePart(part))
	}
	return size
}

// measurePart measures a key or a value. Records that have the same one share it in the tree.
func (d *decoder) measurePart(v item) sharing.Size {
	size := d.measure(v, 0, 0)
	if visit := d.visitOf(v); visit != nil {
		if visit.isRecord {
			size.Memory = 0
		}
		visit.isRecord = true
	}
	return size
}

// measure sizes an item that lies depth levels into the graph, of which the last nested are no objects.
func (d *decoder) measure(v item, depth, nested int) sharing.Size {
	switch {
	case v.made:
		return sharing.Node(0, int(v.size))
	case !v.hasChildren():
		return sharing.Node(int(v.size), 0)
	default:
		return d.measureParent(v, depth, nested)
	}
}

func (d *decoder) measureParent(v item, depth, nested int) sharing.Size {
	visit := d.visitOf(v)
	switch {
	case visit.size.Stored > 0 || d.err != nil:
		return visit.size
	case visit.open:
		d.err = sharing.Cycle()
		return visit.size
	case depth/graphLevels > d.limits.MaxDepth(), nested-graphLevels > d.limits.MaxDepth():
		d.err = d.limits.TooDeep()
		return visit.size
	}
	visit.open = true
	size, children := sharing.Node(0, 0), d.children(v)
	if v.kind == kindObject {
		o := &d.objects[v.word]
		size, nested = sharing.Node(0, int(o.name.End-o.name.Start)), 0
		if children = []item{o.fields}; o.how != python.Reference {
			children = []item{o.callee, o.args, o.kwargs, o.state, o.items, o.entries}
		}
	}
	for _, child := range children {
		if child.kind != kindNone || v.kind != kindObject {
			size = size.Plus(d.measure(child, depth+1, nested+1))
		}
	}
	visit = d.visitOf(v)
	visit.open, visit.size = false, size
	return size
}

// graphLevels is the most levels of the graph that one level of a value takes: an object, its arguments and a list.
const graphLevels = 4
