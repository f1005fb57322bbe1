// Package lazy is the inside of a dataset.Dataset, for the packages that build on it.
//
// A Dataset[T] and a [Plan][T] convert to each other. To get a Dataset's records:
//
//	node := lazy.Plan[T](d).Node()
//	src, err := node.Records(action)
//
// To make a Dataset of records that are computed from those:
//
//	dataset.Dataset[U](lazy.Of[U](lazy.FromRecords(func(a *lazy.Action) (*engine.Source, error) { ... }, node)))
package lazy

import (
	"cmp"

	"github.com/hfmt/hfmt/internal/engine"
)

// Plan says how to compute elements of type T. The zero Plan has none.
type Plan[T any] struct {
	_    [0]*T
	node *Node
}

// Of returns the plan of a node whose elements are, or whose records bind to, the type T.
func Of[T any](node *Node) Plan[T] { return Plan[T]{node: node} }

// Node returns the plan's last step.
func (p Plan[T]) Node() *Node {
	if p.node == nil {
		return FromRecords(func(*Action) (*engine.Source, error) { return &engine.Source{}, nil })
	}
	return p.node
}

// Options are dataset.Options.
type Options struct {
	Jobs    int
	Memory  int64
	TempDir string
}

// Or returns o, with other's settings where it has none.
func (o Options) Or(other Options) Options {
	return Options{cmp.Or(o.Jobs, other.Jobs), cmp.Or(o.Memory, other.Memory), cmp.Or(o.TempDir, other.TempDir)}
}

// Node is one step of a plan. It does not change once it is in one, and any number of actions may use it at once.
type Node struct {
	Options Options
	// List has the action list the files that the step will need.
	List func(*Action) error
	// Records returns the elements as records. Any shuffle before the step does its work here.
	Records func(*Action) (*engine.Source, error)
	// Elements is Records for batches that carry Go values. It is nil if the records have yet to be bound.
	Elements func(*Action) (Flow, error)
}

// Flow is a source whose batches carry Go values, in a way that package dataset keeps to itself.
type Flow struct {
	*engine.Source
	// Expands says that one batch may give more elements than memory holds.
	Expands bool
}

// After returns a node that has the options and the files of its parents.
func After(parents ...*Node) *Node {
	n := &Node{List: func(a *Action) error {
		for _, parent := range parents {
			if err := parent.List(a); err != nil {
				return err
			}
		}
		return nil
	}}
	for _, parent := range parents {
		n.Options = n.Options.Or(parent.Options)
	}
	return n
}

// FromRecords returns a node for what open gives, which may use the records of the parents.
func FromRecords(open func(*Action) (*engine.Source, error), parents ...*Node) *Node {
	n := After(parents...)
	n.Records = open
	return n
}
