package sql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/internal/sql/syntax"
	"github.com/hfmt/hfmt/record"
)

// Where a query wants one value and has several, SQLite takes any. These aggregates fail instead.
const (
	onlyRow   = "only row"   // of a subquery
	onlyValue = "only value" // in a group, of what is neither a key nor in an aggregate
)

func isAggregate(n *syntax.Node) bool {
	aggregates := []string{
		"count", "sum", "total", "avg", exactSum, "group_concat", "string_agg",
		"json_group_array", "json_group_object", "jsonb_group_array", "jsonb_group_object",
	}
	return n.Form == syntax.Call && !n.IsWindow && slices.Contains(aggregates, n.Op) || isExtreme(n)
}

func isExtreme(n *syntax.Node) bool {
	return n.Form == syntax.Call && !n.IsWindow && (n.Op == "min" || n.Op == "max") && len(n.Operands) == 1
}

// group is a SELECT, seen as what is computed once for each group.
type group struct {
	*syntax.Select
	aggregates []*syntax.Node
	keys       []*syntax.Node // with numbers and aliases resolved
}

func groupOf(s *syntax.Select) *group {
	g := &group{Select: s}
	for _, n := range g.expressions() {
		g.findAggregates(n)
	}
	for _, key := range s.Keys {
		if g.keys = append(g.keys, key.Bare()); s.ColumnNamed(key) != nil {
			g.keys = append(g.keys, s.ColumnNamed(key).Bare())
		}
	}
	return g
}

func (g *group) expressions() (all []*syntax.Node) {
	for _, c := range g.Columns {
		all = append(all, c.Node)
	}
	if g.Having != nil {
		all = append(all, g.Having)
	}
	return append(all, g.Order...)
}

func (g *group) findAggregates(n *syntax.Node) {
	if isAggregate(n) {
		g.aggregates = append(g.aggregates, n)
	} else if n.Query == nil {
		for _, part := range n.Parts {
			g.findAggregates(part)
		}
	}
}

func givesOneRow(q *syntax.Query) bool {
	return q.Limit != nil && q.Limit.Source == "1" ||
		len(q.Selects) == 1 && len(q.Selects[0].Keys) == 0 && len(groupOf(q.Selects[0]).aggregates) > 0
}

// finishSelect checks the order and the columns outside GROUP BY, and keeps the names of the columns that were rewritten.
func (t *translator) finishSelect(s *syntax.Select, inExpression bool) {
	for _, term := range s.Order {
		t.ordered(cmp.Or(s.ColumnNamed(term), term))
	}
	// With min or max, SQLite takes the row that has it. An aggregate of an outer query's column would belong to that query.
	if g := groupOf(s); len(g.keys)+len(g.aggregates) > 0 && !g.picksRow() && !inExpression {
		if !t.starsAreKeys(s) {
			t.refuse("* beside GROUP BY or an aggregate would give any one row of a group; name the columns, or add max(x) for the row that has it")
		}
		for _, n := range g.expressions() {
			if loose, _ := g.inspect(n); loose {
				check(n)
			}
		}
	}
	for _, c := range s.Columns {
		switch bare := c.Bare(); {
		case c.Alias != "", c.IsStar(), bare.Form == syntax.Literal:
		case bare.Form != syntax.Name:
			c.Wrap("", " AS "+syntax.Quote(c.Source))
		case c.IsWrapped():
			c.Wrap("", " AS "+syntax.Quote(bare.Op))
		}
	}
}

// starsAreKeys reports whether s is known to group by every column that its stars stand for.
// Only the names of the outermost result are known.
func (t *translator) starsAreKeys(s *syntax.Select) bool {
	first, last := slices.IndexFunc(s.Columns, syntax.Column.IsStar), len(s.Columns)-1
	if first < 0 || !slices.Contains(t.outermost.Selects, s) {
		return first < 0
	}
	for !s.Columns[last].IsStar() {
		last--
	}
	keys := map[string]bool{}
	for _, key := range s.Keys {
		if key = key.Bare(); key.Form == syntax.Name || key.Form == syntax.Literal {
			keys[key.Op] = true
		}
	}
	for i := first; i <= last+len(t.names)-len(s.Columns); i++ {
		if !keys[syntax.Fold(t.names[i])] && !keys[strconv.Itoa(i+1)] {
			return false
		}
	}
	return true
}

func (g *group) picksRow() bool {
	extremes := slices.DeleteFunc(slices.Clone(g.aggregates), func(n *syntax.Node) bool { return !isExtreme(n) })
	return len(extremes) > 0 && !slices.ContainsFunc(extremes, func(n *syntax.Node) bool { return !n.SameAs(extremes[0]) })
}

// inspect reports whether n uses a column outside the keys and aggregates, and whether it has what
// cannot be an aggregate's argument. In that case it has checked the parts that use such columns.
func (g *group) inspect(n *syntax.Node) (loose, mixed bool) {
	switch {
	case n.Query != nil, isAggregate(n), n.Form == syntax.Name && g.mayBeAlias(n):
		return false, true
	case g.isKey(n):
		return false, false
	case n.Form == syntax.Name:
		return true, false
	}
	var looseParts []*syntax.Node
	mixed = n.IsWindow || n.Form == syntax.Row || makesJSON(n)
	for _, part := range n.Parts {
		partIsLoose, partIsMixed := g.inspect(part)
		if mixed = mixed || partIsMixed; partIsLoose {
			looseParts = append(looseParts, part)
		}
	}
	if !mixed {
		return len(looseParts) > 0, false
	}
	for _, part := range looseParts {
		check(part)
	}
	return false, true
}

// makesJSON reports whether n gives JSON, which an aggregate would turn into a string inside other JSON.
func makesJSON(n *syntax.Node) bool {
	return n.Form == syntax.Call && strings.HasPrefix(n.Op, "json") || n.Form == syntax.Operator && n.Op == "->"
}

func check(n *syntax.Node) {
	n.Wrap(syntax.Quote(onlyValue)+"(", ", "+textCell([]byte(n.Source)).literal()+")")
}

func (g *group) mayBeAlias(name *syntax.Node) bool {
	found := slices.ContainsFunc(g.Columns, func(c syntax.Column) bool { return c.Alias == name.Op })
	for i := 0; found && i < len(g.Columns); i++ { // a result cannot use an alias
		g.Columns[i].Walk(func(n *syntax.Node) { found = found && n != name })
	}
	return found
}

func (g *group) isKey(n *syntax.Node) bool {
	return slices.ContainsFunc(g.keys, func(key *syntax.Node) bool {
		switch {
		case n.Form != key.Form || n.Op != key.Op || n.Source == "":
			return false
		case n.Form == syntax.Name && len(n.Parts) != len(key.Parts): // one names its table
			return true
		default:
			return n.SameAs(key)
		}
	})
}

// only is the state of onlyRow, or of onlyValue, whose second argument is its first as that was written.
type only struct {
	c     *connection
	value cell
	seen  bool
}

func (o *only) Step(call sqlite3.Context, args ...sqlite3.Value) {
	switch value := cellOf(args[0]); {
	case !o.seen:
		o.value, o.seen = value, true
		o.value.bytes = slices.Clone(value.bytes)
	case len(args) == 1:
		call.ResultError(o.c.fail(record.Errorf(record.ErrLossy, "a subquery that stands for one value has several rows; use an aggregate, or LIMIT 1")))
	case value.compare(o.value) != 0:
		call.ResultError(o.c.fail(record.Errorf(record.ErrLossy,
			"%.60s has several values in one group; add it to GROUP BY, or use an aggregate such as min(x)", args[1].Text())))
	}
}

func (o *only) Value(call sqlite3.Context) { o.value.giveTo(call) }
