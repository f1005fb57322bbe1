package delimited

import "github.com/hfmt/hfmt/record"

// Caster converts values as --columns does. One goroutine uses it at a time.
type Caster struct{ caster }

// Add adds v, a value of another tree, to tree as type t.
func (c *Caster) Add(tree *record.Tree, v record.Value, t *record.Type) error {
	c.tree = tree
	return c.cast(v, t)
}
