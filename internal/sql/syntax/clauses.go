package syntax

import (
	"slices"
	"strconv"
)

// Parse returns a new tree of the statement.
func (t *Tokens) Parse() *Node { return (&parser{Tokens: t}).query() }

func (p *parser) startsQuery(ahead int) bool {
	return slices.Contains([]string{"select", "with", "values"}, p.word(ahead))
}

func (p *parser) query() *Node {
	n := p.node(Other)
	n.Query = &Query{InExpression: p.subqueries > 0}
	p.clauses(n)
	return n
}

// clauses reads up to a closing parenthesis. It knows only the reserved words
// that an expression follows, and takes all others as they come.
func (p *parser) clauses(n *Node) {
	q, s := n.Query, &Select{}
	for !p.sees(")", "") {
		switch {
		case p.sees("select", "values"):
			s = &Select{}
			q.Selects = append(q.Selects, s)
			p.results(n, s)
		case p.accept(n, "where", "on"):
			p.condition(n)
		case p.accept(n, "having"):
			s.Having = p.condition(n)
		case p.accept(n, "group"):
			s.Keys = p.terms(n)
		case p.accept(n, "order"):
			if terms := p.terms(n); len(q.Selects) == 1 {
				s.Order = terms
			} else {
				q.number(terms)
			}
		case p.accept(n, "limit"):
			if q.Limit = p.part(n); p.accept(n, "offset") {
				p.part(n)
			} else if p.accept(n, ",") {
				q.Limit = p.part(n)
			}
		case p.sees("("):
			p.parentheses(n)
		default:
			p.take(n)
		}
	}
}

// parentheses reads those of a clause: around a query, a window, a join, or the arguments or columns of a table.
func (p *parser) parentheses(n *Node) {
	before := p.word(-1)
	switch p.take(n); {
	case p.startsQuery(0):
		n.Parts = append(n.Parts, p.query())
	case before == "as":
		p.window(n)
		return
	case slices.Contains([]string{"from", "join", ",", "("}, before):
		p.clauses(n)
	default:
		p.list(n)
	}
	p.take(n)
}

func (p *parser) results(n *Node, s *Select) {
	if p.accept(n, "values") {
		p.list(n)
		return
	}
	p.take(n)
	p.accept(n, "distinct", "all")
	for more := true; more; more = p.accept(n, ",") {
		c := Column{Node: p.part(n)}
		isWindowClause := p.sees("window") && p.word(2) == "as"
		if p.accept(n, "as") || !isWindowClause && !p.sees(",", ")", "", "from", "where", "group", "having", "order", "limit", "union", "intersect", "except") {
			c.Alias = Unquote(p.word(0))
			p.take(n)
		}
		s.Columns = append(s.Columns, c)
	}
}

// terms reads what follows GROUP, ORDER or PARTITION.
func (p *parser) terms(n *Node) (terms []*Node) {
	p.take(n)
	for more := true; more; more = p.accept(n, ",") {
		terms = append(terms, p.part(n))
		if p.accept(n, "asc", "desc"); p.accept(n, "nulls") {
			p.take(n)
		}
	}
	return terms
}

// number replaces each term of a compound's ORDER BY that repeats the expression of a column
// by that column's number, since SQLite would not find it once the two were rewritten.
func (q *Query) number(terms []*Node) {
	for _, term := range terms {
		if term = term.Bare(); term.Form == Name || term.Form == Literal {
			continue
		}
		for _, s := range q.Selects {
			if at := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Bare().SameAs(term) }); at >= 0 {
				*term = Node{Text: strconv.Itoa(at + 1)}
				break
			}
		}
	}
}

// window reads a window's definition, after its opening parenthesis. A frame's bounds stay as they are.
func (p *parser) window(n *Node) {
	if p.word(2) == "by" {
		p.take(n) // the window that it is based on
	}
	for p.word(1) == "by" && p.accept(n, "partition", "order") {
		p.terms(n)
	}
	p.takeRest(n)
}

// part adds an expression to n.
func (p *parser) part(n *Node) *Node {
	part := p.expression(0)
	n.Parts = append(n.Parts, part)
	return part
}

func (p *parser) condition(n *Node) *Node {
	condition := p.part(n)
	condition.IsCondition = true
	return condition
}

// list adds the expressions that commas separate, if there are any.
func (p *parser) list(n *Node) (all []*Node) {
	for more := !p.sees(")", "order"); more; more = p.accept(n, ",") {
		all = append(all, p.part(n))
	}
	return all
}
