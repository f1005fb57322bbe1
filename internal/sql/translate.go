package sql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hfmt/hfmt/internal/sql/syntax"
	"github.com/hfmt/hfmt/record"
)

// translator rewrites a statement so that it means to SQLite what it means to Spark.
//
// Much of that depends on types, so a statement is first translated for probing: each operand
// whose type is asked for goes through a function of its own, which the trace then finds.
type translator struct {
	*statement
	names     []string // of the result's columns
	outermost *syntax.Query
	probing   bool
	convert   converter // of literals
	err       error
}

func (q *query) translate(probing bool) error {
	tree := q.text.Parse()
	t := &translator{statement: q.text, names: q.names, outermost: tree.Query, probing: probing}
	tree.Walk(t.rewrite)
	q.text.translated = tree.String()
	return t.err
}

func (t *translator) refuse(format string, args ...any) {
	t.err = cmp.Or(t.err, record.Errorf(record.ErrUsage, format, args...))
}

// originsOf returns those of an operand. While probing, only a literal has any.
func (t *translator) originsOf(n *syntax.Node) origins {
	if bare := n.Bare(); bare.Form == syntax.Literal {
		return t.originsOfLiteral(bare.Text)
	}
	probe := "probe " + strconv.Itoa(n.ID)
	if _, placed := t.probes[probe]; t.probing && !placed {
		t.probes[probe] = nil
		apply(probe, n)
	}
	return t.probes[probe]
}

func (t *translator) originsOfLiteral(text string) origins {
	switch text = syntax.Fold(text); {
	case text == "null":
		return nil
	case text == "true", text == "false":
		return aBoolean
	case text[0] == 'x':
		return aBlob
	case text[0] == '\'' && t.long[syntax.Unquote(text)] != nil:
		return origins{t.long[syntax.Unquote(text)]}
	case text[0] == '\'':
		return aString
	case strings.Contains(text, "x"), !strings.ContainsAny(text, ".e"):
		return anInteger
	case strings.Contains(text, "e"):
		return aFloat
	default:
		return aFraction
	}
}

// apply passes an expression, or each row of a query, through a function.
func apply(function string, n *syntax.Node) {
	if n.Query == nil {
		n.Wrap(syntax.Quote(function)+"(", ")")
		return
	}
	rows := syntax.Quote("rows for " + function)
	n.Wrap("WITH "+rows+"(v) AS (", ") SELECT "+syntax.Quote(function)+"(v) FROM "+rows)
}

func (t *translator) rewrite(n *syntax.Node) {
	switch n.Form {
	case syntax.Literal:
		t.quoteIfLong(n)
	case syntax.Operator:
		t.operator(n)
	case syntax.Comparison:
		t.comparison(n.Operands, n.Op == "=")
	case syntax.Call:
		t.call(n)
	case syntax.Cast:
		t.cast(n)
	case syntax.Subquery:
		if q := n.Parts[1]; !givesOneRow(q.Query) {
			apply(onlyRow, q)
		}
	}
	if n.Query != nil {
		for _, s := range n.Query.Selects {
			t.finishSelect(s, n.Query.InExpression)
		}
	}
	if n.IsCondition {
		t.condition(n)
	}
}

func (t *translator) condition(n *syntax.Node) {
	if !n.Bare().IsTruth && !t.originsOf(n).all((*origin).isNumber) {
		t.convertTo(toBoolean, n)
	}
}

func (t *translator) operator(n *syntax.Node) {
	switch n.Op {
	case "+", "-", "*", "/", "%":
		n.Parts[1].Text = ","
		apply(t.arithmetic(n.Op, n.Operands[0], n.Operands[1]), n)
	case "neg":
		minusOne := &syntax.Node{Form: syntax.Literal, Text: "-1"}
		n.Parts[0].Text = "-1,"
		apply(t.arithmetic("*", minusOne, n.Operands[0]), n)
	case "&", "|", "<<", ">>", "~":
		t.integers(n.Operands...)
	case "||":
		t.texts(n.Operands...)
	case "like", "glob", "regexp":
		t.match(n)
	}
}

func (t *translator) match(n *syntax.Node) {
	if t.texts(n.Operands...); t.originsOf(n.Operands[0]).has(record.Bytes) {
		apply(toSpelling, n.Operands[0])
	}
	if n.Op != "like" {
		return
	}
	if len(n.Operands) == 2 {
		t.convertTo(toPattern, n.Operands[1])
		n.Parts = append(n.Parts, &syntax.Node{Text: `ESCAPE '\'`})
	}
	// SQLite's LIKE heeds no collation.
	if slices.ContainsFunc(n.Operands, func(side *syntax.Node) bool { return side.Form == syntax.Same && side.Op == "nocase" }) {
		apply("lower", n.Operands[0])
		apply("lower", n.Operands[1])
	}
}

// arithmetic returns the function that does an operator's work on its operands.
func (t *translator) arithmetic(op string, left, right *syntax.Node) string {
	a, b := t.originsOf(left), t.originsOf(right)
	both := a.with(b)
	hasFloat := slices.ContainsFunc(both, (*origin).isFloat)
	switch {
	case t.probing:
		return op
	case addsDays(op, a, b):
		return dayPrefix + op
	case both.has(record.Date, record.Time, record.Timestamp):
		t.refuse("%.60s %s %.60s: only whole days are added to a date, or taken from one; "+
			"write datetime(x, '+1 hour'), or compute with julianday(x) or unixepoch(x)", left.Source, op, right.Source)
	case both.hasDecimal() && !hasFloat && op != "/":
		return exactOperators[op]
	}
	for _, n := range []*syntax.Node{left, right} {
		if t.originsOf(n).hasDecimal() {
			apply(toDouble, n)
		}
	}
	if both.has(record.Decimal) && !hasFloat {
		return fractionPrefix + op
	}
	return op
}

func addsDays(op string, a, b origins) bool {
	return (op == "+" || op == "-") && a.are(record.Date) && b.are(record.Int) || op == "+" && a.are(record.Int) && b.are(record.Date)
}

// texts spells the values that SQLite would spell otherwise than Spark.
func (t *translator) texts(operands ...*syntax.Node) {
	for _, n := range operands {
		from := t.originsOf(n)
		switch typ := from.commonType(); {
		case typ.Open:
		case typ.Kind == record.Bool:
			apply(booleanText, n)
		case typ.Kind == record.Decimal:
			n.Wrap(syntax.Quote(decimalText)+"(", ", "+strconv.Itoa(typ.Scale)+")")
		case slices.ContainsFunc(from, (*origin).isFloat) && typ.Kind == record.Float:
			n.Wrap(syntax.Quote(floatText)+"(", ", "+strconv.Itoa(typ.Tag.Bits())+")")
		}
	}
}

func (t *translator) integers(operands ...*syntax.Node) {
	for _, n := range operands {
		if !t.originsOf(n).are(record.Bool, record.Int) {
			t.convertTo(toInteger, n)
		}
	}
}

// convertTo applies a conversion. It does so at once to a literal, which a scan can then filter by.
func (t *translator) convertTo(conversion string, n *syntax.Node) {
	literal := n.Bare()
	if t.probing {
		return
	} else if literal.Form != syntax.Literal || literal.Text[0] != '\'' {
		apply(conversion, n)
		return
	}
	c, err := t.convert.conversions()[conversion](textCell([]byte(syntax.Unquote(literal.Text))))
	if err != nil {
		t.refuse("%w", err)
	}
	literal.Text = c.literal()
}
