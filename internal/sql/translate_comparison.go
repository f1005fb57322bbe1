package sql

import (
	"slices"

	"github.com/hfmt/hfmt/internal/sql/syntax"
	"github.com/hfmt/hfmt/record"
)

// comparison brings operands to one type, as Spark does. SQLite would put every number before any text.
func (t *translator) comparison(operands []*syntax.Node, isEquality bool) {
	if slices.ContainsFunc(operands, func(n *syntax.Node) bool { return n.Bare().Form == syntax.Row }) {
		t.compareRows(operands, isEquality)
		return
	}
	var all origins
	for _, n := range operands {
		if all = all.with(t.originsOf(n)); !isEquality {
			t.ordered(n)
		}
	}
	if isEquality && len(operands) == 2 && t.keepsLookup(operands[0], operands[1]) {
		return
	}
	for _, n := range operands {
		from := t.originsOf(n)
		switch {
		case len(from) == 0:
		case all.has(record.Timestamp):
			t.compareAs(record.Timestamp, toTimestamp, n)
		case all.has(record.Date):
			t.compareAs(record.Date, toDate, n)
		case all.has(record.Time):
			t.compareAs(record.Time, toTime, n)
		case slices.ContainsFunc(all, (*origin).isNumber):
			t.compareAsNumber(n, all, isEquality)
		case all.has(record.Bytes) && from.are(record.String):
			apply(toBinary, n)
		case !from.hasUnknown() || !all.has(record.String):
		case isEquality:
			apply(toSpelling, n)
		default:
			apply(toText, n)
		}
	}
}

// ordered refuses to put nested values in order, which SQLite would do by their JSON.
func (t *translator) ordered(n *syntax.Node) {
	if t.originsOf(n).has(record.List, record.Map, record.Struct) {
		t.refuse("%.60s is nested, and as JSON [10] comes before [9]; order by a part, as in x ->> 0, or by CAST(x AS TEXT)", n.Source)
	}
}

func (t *translator) compareRows(rows []*syntax.Node, isEquality bool) {
	width := len(rows[0].Bare().Operands)
	if slices.ContainsFunc(rows, func(n *syntax.Node) bool { return n.Bare().Form != syntax.Row || len(n.Bare().Operands) != width }) {
		return // a subquery gives one of them
	}
	for i := range width {
		var column []*syntax.Node
		for _, row := range rows {
			column = append(column, row.Bare().Operands[i])
		}
		t.comparison(column, isEquality)
	}
}

func (t *translator) compareAs(kind record.Kind, conversion string, n *syntax.Node) {
	switch from := t.originsOf(n); {
	case from.all((*origin).isNumber):
		t.refuse("%.60s is a number, and is compared with a %s; write that in quotes, as in '2024-02-29'", n.Source, kind)
	case !from.are(kind):
		t.convertTo(conversion, n)
	}
}

func (t *translator) compareAsNumber(n *syntax.Node, all origins, isEquality bool) {
	switch from := t.originsOf(n); {
	case from.all((*origin).isNumber):
	case from.hasUnknown() && isEquality:
		apply(toNumberIfAny, n) // JSON mixes kinds, and its other values are just unequal
	case all.has(record.Bool) && !all.has(record.Int, record.Float, record.Decimal):
		t.convertTo(toBoolean, n)
	case slices.ContainsFunc(all, func(o *origin) bool { return o.asDigits }) && n.Bare().Form == syntax.Literal:
		t.convertTo(toDigits, n)
	default:
		t.convertTo(toNumber, n)
	}
}

// keepsLookup sees to an equality that may join two tables, and reports whether it has. A join can look rows
// up only by a plain column, so a column of text is left as it is where SQLite or the scan can do the rest.
func (t *translator) keepsLookup(a, b *syntax.Node) bool {
	isName := func(n *syntax.Node) bool { return n.Bare().Form == syntax.Name }
	isColumn := func(n *syntax.Node) bool {
		return isName(n) && t.originsOf(n).all(func(o *origin) bool { return o.isColumn })
	}
	if isName(a) && isName(b) && t.originsOf(a).with(t.originsOf(b)).hasUnknown() {
		return true
	}
	if t.originsOf(b).are(record.String) {
		a, b = b, a
	}
	hasName := false
	b.Walk(func(n *syntax.Node) { hasName = hasName || n.Form == syntax.Name })
	switch other := t.originsOf(b); {
	case !isColumn(a) || !t.originsOf(a).are(record.String) || !hasName || b.Query != nil:
		return false
	case other.are(record.Date), isColumn(b) && other.are(record.Int, record.Float, record.Decimal):
		return true
	case other.are(record.Int):
		b.Wrap("CAST(", " AS INTEGER)") // which makes SQLite take the text as a number
		return true
	default:
		return false
	}
}
