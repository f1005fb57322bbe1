package syntax

import (
	"slices"
	"strings"
)

// How tightly operators bind: https://sqlite.org/lang_expr.html.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	equalityLevel
	orderLevel
	bitLevel
	sumLevel
	productLevel
	concatLevel
	collateLevel
)

// level returns that of the operator which follows an operand, or 0 if none does.
func (p *parser) level() int {
	switch p.word(0) {
	case "or":
		return orLevel
	case "and":
		return andLevel
	case "=", "==", "<>", "!=", "is", "in", "between", "like", "glob", "regexp", "match", "isnull", "notnull", "not":
		return equalityLevel
	case "<", "<=", ">", ">=":
		return orderLevel
	case "&", "|", "<<", ">>":
		return bitLevel
	case "+", "-":
		return sumLevel
	case "*", "/", "%":
		return productLevel
	case "||", "->", "->>":
		return concatLevel
	case "collate":
		return collateLevel
	default:
		return 0
	}
}

// expression reads an operand, and the operators after it that bind more tightly than a level.
func (p *parser) expression(above int) *Node {
	start := p.at
	for n := p.operand(); ; n = p.operation(n) {
		end := min(p.at, len(p.Words))
		if n.Source, n.spelled = p.source(start, end), p.spelled[min(start, end):end]; p.level() <= above {
			return n
		}
	}
}

func (p *parser) addOperand(n *Node, above int) *Node {
	operand := p.expression(above)
	n.Parts, n.Operands = append(n.Parts, operand), append(n.Operands, operand)
	return operand
}

// operation reads the operator that follows left, and its other operands.
func (p *parser) operation(left *Node) *Node {
	n, level := p.node(Other, left), p.level()
	n.IsTruth = level <= orderLevel
	p.accept(n, "not")
	op := p.word(0)
	switch p.take(n); {
	case op == "null", op == "isnull", op == "notnull":
	case op == "collate":
		n.Form, n.Op = Same, Unquote(p.word(0))
		p.take(n)
	case op == "and", op == "or":
		left.IsCondition, p.addOperand(n, level).IsCondition = true, true
	case op == "like", op == "glob", op == "regexp", op == "match":
		n.Form, n.Op = Operator, op
		if p.addOperand(n, level); p.accept(n, "escape") {
			p.addOperand(n, level)
		}
	case level == equalityLevel, level == orderLevel:
		p.comparison(n, op, level)
	default:
		n.Form, n.Op = Operator, op
		p.addOperand(n, level)
	}
	return n
}

func (p *parser) comparison(n *Node, op string, level int) {
	if n.Form, n.Op = Comparison, "="; level == orderLevel || op == "between" {
		n.Op = "<"
	}
	switch op {
	case "between":
		p.addOperand(n, andLevel)
		p.take(n)
		p.addOperand(n, level)
	case "in":
		if !p.accept(n, "(") {
			n.Parts = append(n.Parts, p.name()) // of a table
			return
		} else if p.startsQuery(0) {
			n.Operands = append(n.Operands, p.innerQuery(n))
		} else {
			n.Operands = append(n.Operands, p.list(n)...)
		}
		p.take(n)
	case "is":
		if p.accept(n, "not"); p.accept(n, "distinct") {
			p.take(n)
		}
		if right := p.addOperand(n, level).Bare(); right.Form == Literal && (right.Op == "true" || right.Op == "false") {
			n.Form, n.Operands[0].IsCondition = Other, true
		}
	default:
		p.addOperand(n, level)
	}
}

func isNumber(word string) bool {
	word = strings.TrimPrefix(word, ".")
	return word != "" && '0' <= word[0] && word[0] <= '9'
}

func (p *parser) operand() *Node {
	n, word := p.node(Other), p.word(0)
	switch {
	case word == "-" && isNumber(p.word(1)):
		n.Form, n.Text = Literal, "-"+p.word(1)
		p.at += 2
	case isNumber(word), p.sees("null", "true", "false") && p.word(1) != ".", strings.HasSuffix(word, "'") && p.word(1) != ".":
		n.Form, n.Op, n.Text = Literal, word, p.source(p.at, p.at+1)
		p.at++
	case p.accept(n, "not"):
		n.IsTruth, p.addOperand(n, notLevel).IsCondition = true, true
	case p.accept(n, "-", "~"):
		n.Form, n.Op = Operator, strings.Replace(word, "-", "neg", 1)
		p.addOperand(n, collateLevel)
	case p.accept(n, "+"):
		p.addOperand(n, collateLevel)
	case p.accept(n, "case"):
		p.branches(n)
	case p.accept(n, "exists"):
		p.take(n)
		p.innerQuery(n)
		p.take(n)
	case p.accept(n, "("):
		p.enclosed(n)
	case p.sees("cast", "try_cast") && p.word(1) == "(":
		p.cast(n)
	default:
		return p.name()
	}
	return n
}

func (p *parser) innerQuery(n *Node) *Node {
	p.subqueries++
	q := p.query()
	p.subqueries--
	n.Parts = append(n.Parts, q)
	return q
}

// enclosed reads what an opening parenthesis starts.
func (p *parser) enclosed(n *Node) {
	if p.startsQuery(0) {
		if n.Form = Row; p.innerQuery(n).Query.hasOneColumn() {
			n.Form = Subquery
		}
	} else if n.Form, n.Operands = Row, p.list(n); len(n.Operands) == 1 {
		n.Form = Same
	}
	p.take(n)
}

func (q *Query) hasOneColumn() bool {
	return slices.ContainsFunc(q.Selects, func(s *Select) bool { return len(s.Columns) == 1 && !s.Columns[0].IsStar() })
}

// IsStar reports whether c stands for all columns of a table, or of every table.
func (c Column) IsStar() bool { return c.Form == Other && c.Op == "*" }

// branches reads what follows CASE.
func (p *parser) branches(n *Node) {
	if !p.sees("when") {
		n.Form, n.Op = Comparison, "="
		p.addOperand(n, 0)
	}
	for p.accept(n, "when") {
		p.addOperand(n, 0).IsCondition = n.Form != Comparison
		p.take(n)
		p.part(n)
	}
	if p.accept(n, "else") {
		p.part(n)
	}
	p.take(n)
}

func (p *parser) cast(n *Node) {
	p.take(n)
	p.take(n)
	p.addOperand(n, 0)
	p.take(n)
	n.Form = Cast
	for at := 0; !slices.Contains([]string{"(", ")", ""}, p.word(at)); at++ {
		n.Op = strings.TrimSpace(n.Op + " " + Unquote(p.word(at)))
	}
	p.takeRest(n)
}

// name reads a column, a star, a parameter or a call.
func (p *parser) name() *Node {
	n := p.node(Name)
	for more := true; more; more = p.accept(n, ".") {
		n.Op = Unquote(p.word(0))
		if word := p.word(0); p.sees("*", "", "current_date", "current_time", "current_timestamp") || strings.Contains(":@$?", word[:1]) {
			n.Form = Other
		}
		p.take(n)
	}
	if p.accept(n, "(") {
		p.call(n)
	}
	return n
}

// call reads what follows the name and the opening parenthesis of a call.
func (p *parser) call(n *Node) {
	p.accept(n, "distinct", "all")
	if n.Form, n.Operands = Call, p.list(n); p.accept(n, "order") {
		p.terms(n)
	}
	if p.take(n); p.word(1) == "(" && p.accept(n, "filter") {
		p.take(n)
		p.take(n)
		p.condition(n)
		p.take(n)
	}
	if p.sees("over") && !slices.Contains([]string{",", ")", "", "from"}, p.word(1)) {
		p.take(n)
		if n.IsWindow = true; p.accept(n, "(") {
			p.window(n)
		} else {
			p.take(n)
		}
	}
}
