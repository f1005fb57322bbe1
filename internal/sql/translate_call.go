package sql

import (
	"slices"
	"strings"

	"github.com/hfmt/hfmt/internal/sql/syntax"
	"github.com/hfmt/hfmt/record"
)

func (t *translator) cast(n *syntax.Node) {
	operand, wayOut := n.Operands[0], ""
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(n.Op, part) })
	}
	becomes := func(conversion string) {
		if t.originsOf(operand).has(record.Date, record.Time, record.Timestamp) {
			t.refuse("%.60s: a date or a time is no number; write unixepoch(x), or strftime('%%Y', x) for a part", n.Source)
		}
		if strings.EqualFold(n.Parts[0].Text, "try_cast") {
			conversion = tryPrefix + conversion
		}
		n.Parts = n.Operands
		apply(conversion, n)
	}
	switch {
	case n.Op == "date", n.Op == "time":
		wayOut = "write " + n.Op + "(x)"
	case has("timestamp", "datetime"):
		wayOut = "write datetime(x)"
	case has("bool"):
		wayOut = "write a comparison, such as x <> 0"
	case has("dec"), n.Op == "numeric" && strings.Count(n.Source, "(") > 1+strings.Count(operand.Source, "("):
		wayOut = "write round(x, 2)"
	case has("int") && !has("interval"), n.Op == "long", n.Op == "short", n.Op == "byte":
		becomes(toInteger)
	case has("char", "clob", "text", "string"):
		t.texts(operand)
		n.Parts = n.Operands
		n.Wrap("CAST(", " AS TEXT)")
	case has("blob", "binary"):
		n.Parts = n.Operands
		n.Wrap("CAST(", " AS BLOB)")
	case has("real", "float", "double"):
		becomes(toDouble)
	case n.Op == "numeric":
		becomes(toNumber)
	default:
		wayOut = "the types are INTEGER, REAL, TEXT and BLOB"
	}
	if wayOut != "" {
		t.refuse("%.60s: SQLite has no such type; %s, or give the column its type with --columns", n.Source, wayOut)
	}
}

func (t *translator) call(n *syntax.Node) {
	args := n.Operands
	if len(args) == 0 {
		return
	}
	switch n.Op {
	case "sum":
		if t.originsOf(args[0]).hasDecimal() {
			n.Parts[0].Text = exactSum
		}
	case "mod":
		n.Parts[0].Text = syntax.Quote(t.arithmetic("%", args[0], args[len(args)-1]))
	case "round":
		if from := t.originsOf(args[0]); from.hasDecimal() {
			n.Parts[0].Text = syntax.Quote(exactRound)
		} else if from.are(record.String) {
			t.convertTo(toDouble, args[0])
		}
	case "min", "max":
		t.extreme(n)
	case "nullif":
		if len(args) == 2 { // SQLite has not checked the calls in a WITH that is never used
			t.nullIf(n)
		}
	case "iif", "if":
		for i := 0; i < len(args)-1; i += 2 {
			t.condition(args[i])
		}
	case "date", "time", "datetime", "julianday", "unixepoch":
		t.timeValue(args)
	case "strftime":
		t.timeValue(args[1:])
	default:
		t.textCall(n)
	}
}

// nullIf writes the first argument twice if the comparison converts it, since the result is the value as it was.
func (t *translator) nullIf(n *syntax.Node) {
	const mostGrowth = 100 // each nullif inside another doubles the text
	a, b := n.Operands[0], n.Operands[1]
	plain := a.String()
	switch t.comparison(n.Operands, true); {
	case t.probing, a.String() == plain:
	case len(plain) > mostGrowth*len(n.Source):
		t.refuse("%.60s: too many nullif lie inside each other; write CASE WHEN x IN (...) THEN NULL ELSE x END", n.Source)
	default:
		n.Parts = []*syntax.Node{{Text: "iif("}, a, {Text: "="}, b, {Text: ", NULL, " + plain + ")"}}
	}
}

// extreme gives the scalar min and max two arguments at a time, since an instruction does not say how many they have.
func (t *translator) extreme(n *syntax.Node) {
	args := n.Operands
	if len(args) == 1 {
		t.ordered(args[0])
		return
	}
	t.comparison(args, false)
	for _, arg := range args[1 : len(args)-1] {
		arg.Wrap(n.Op+"(", "")
		n.Parts = append(n.Parts, &syntax.Node{Text: ")"})
	}
}

// timeValue checks the arguments of a date function, which gives null or another day for what is no date or no modifier.
func (t *translator) timeValue(args []*syntax.Node) {
	modified := func(by ...string) bool {
		return slices.ContainsFunc(args[1:], func(n *syntax.Node) bool { return n.Form == syntax.Literal && slices.Contains(by, n.Op) })
	}
	switch {
	case len(args) == 0, modified("'auto'"):
	case modified("'unixepoch'", "'julianday'"):
		t.convertTo(toDouble, args[0])
	case !t.originsOf(args[0]).are(record.Date, record.Time, record.Timestamp):
		t.convertTo(toTimeValue, args[0])
	}
	for i := 1; i < len(args); i++ {
		apply(dateModifier, args[i])
	}
}

func (t *translator) textCall(n *syntax.Node) {
	switch args := n.Operands; n.Op {
	case "hex":
		if t.originsOf(args[0]).are(record.Int) {
			n.Parts[0].Text = syntax.Quote(integerHex)
		}
	case "substr", "substring":
		t.texts(args[0])
		for i, conversion := range []string{toPosition, toLength}[:min(len(args)-1, 2)] {
			t.convertTo(conversion, args[1+i])
		}
	case "concat", "concat_ws", "group_concat", "string_agg", "length", "instr", "replace", "upper", "lower", "trim", "ltrim", "rtrim":
		t.texts(args...)
	}
}
