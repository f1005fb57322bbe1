package sql

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/shuffle"
)

const mixedColumns = "i:bigint,f:double,s:string,p:decimal(6,2),w:decimal(30,2),d:date,b:boolean"

// mixedCells are the cells of each column: few, so that they meet, and at the edges of SQLite's conversions.
var mixedCells = [][]string{
	{"", "0", "1", "-1", "5", "10", "9007199254740993", "9007199254740992"},
	{"", "0.0", "-0.0", "1.0", "1.5", "5.0", "9007199254740992", "NaN", "Infinity"},
	{"", `""`, "5", "05", "5.0", " 5", "1.5", "10", "a", "A", "a ", "NaN", "2020-01-02", "é"},
	{"", "0", "1.5", "5", "-0.01", "10"},
	{"", "0", "1.5", "5", "-7", "10"},
	{"", "2020-01-02", "1999-12-31"},
	{"", "true", "false"},
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }
func (g generator) column() string                { return g.pick("i", "f", "s", "p", "w", "d", "b") }

func (g generator) table(t *testing.T, name string, rows int) Table {
	var text strings.Builder
	for range rows {
		var row []string
		for _, cells := range mixedCells {
			row = append(row, g.pick(cells...))
		}
		text.WriteString(strings.Join(row, ",") + "\n")
	}
	return csvTable(t, name, mixedColumns, text.String())
}

func (g generator) collation() string { return g.pick("", "", "", " collate nocase", " collate rtrim") }

func (g generator) condition(table string) string {
	column := table + "." + g.column() + g.collation()
	constant := g.pick("0", "1", "5", "-1", "1.5", "5.0", "9007199254740993", "9007199254740992.0", "1e19", "null", "'5'", "'a'", "''",
		"'NaN'", "'2020-01-02'", "x'35'", "cast(5 as integer)", "cast(5 as text)", "cast('a' as blob)", "true")
	operator := g.pick("=", "<>", "<", "<=", ">", ">=", "is", "is not")
	return g.pick(
		fmt.Sprint(column, " ", operator, " ", constant), fmt.Sprint(column, " ", operator, " ", constant), fmt.Sprint(constant, " ", operator, " ", column),
		column+g.pick(" is null", " is not null", " like 'a%'", " in (5, 'a')", " between '1' and '5'"),
	)
}

func (g generator) where() string {
	return g.pick("", " where "+g.condition("x"), " where "+g.condition("x")+g.pick(" and ", " and ", " or ")+g.condition("x"))
}

func (g generator) match() string {
	return "x." + g.column() + g.pick(" = ", " = ", " is ") + "y." + g.column() + g.collation()
}

func (g generator) aggregate() string {
	return g.pick("count(*)", "count(1)", "count("+g.column()+")", "min("+g.column()+")", "max("+g.column()+")", "sum(i)", "sum(b)", "avg(b)",
		"sum(p)", "count(distinct s)", "min(s collate nocase)", "count(*) filter (where not b)", "group_concat(s)")
}

// Whatever is filtered, sorted, grouped or looked up outside SQLite must come out as SQLite alone has it.
func TestPlansAgreeWithSQLite(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(5, 6))}
	tables := []Table{g.table(t, "x", 40), g.table(t, "y", 12)}
	kinds := map[string]func() (query string, ordered bool){
		"filter": func() (string, bool) { return "select * from x where " + g.condition("x"), true },
		"order": func() (string, bool) {
			return "select * from x" + g.where() + " order by " + g.column() + g.collation() + g.pick("", " desc", " nulls last") + ", " + g.column(), true
		},
		"group": func() (string, bool) {
			keys := g.pick(g.column(), g.column()+", "+g.column())
			return fmt.Sprintf("select %s, %s, %s from x%s group by %[1]s", keys, g.aggregate(), g.aggregate(), g.where()), true
		},
		"total": func() (string, bool) {
			return "select " + g.aggregate() + ", " + g.aggregate() + " from x" + g.where(), true
		},
		"join": func() (string, bool) {
			on := g.match() + g.pick("", " and "+g.match(), " or "+g.match(), " and "+g.condition("y"))
			return "select * from x " + g.pick("", "left", "right", "full") + " join y on " + on + g.where(), false
		},
		"subquery": func() (string, bool) {
			return "select i, (select count(*) from y where " + g.match() + ") from x", true
		},
	}
	for _, kind := range []string{"filter", "filter", "order", "group", "total", "join", "subquery"} {
		t.Run(kind, func(t *testing.T) {
			// A query is refused if it compares text with a number or a date that it does not spell.
			const wanted, mostTries = 40, 160
			for tries, answered := 0, 0; answered < wanted; tries++ {
				if tries == mostTries {
					t.Fatalf("only %d of %d queries had an answer", answered, tries)
				}
				if query, ordered := kinds[kind](); agree(t, query, ordered, Options{Options: shuffle.Options{Memory: int64(g.IntN(2)) * 512}}, tables) {
					answered++
				}
			}
		})
	}
}

func agree(t *testing.T, query string, ordered bool, opts Options, tables []Table) (answered bool) {
	want, _, err := run(t, query, Options{plain: true}, tables...)
	if err != nil {
		return false
	}
	got, _, err := run(t, query, opts, tables...)
	// Of equal zeros, either may stand for both.
	wantRows, gotRows := strings.Split(strings.ReplaceAll(want, "-0.0,", "0.0,"), "\n"), strings.Split(strings.ReplaceAll(got, "-0.0,", "0.0,"), "\n")
	if !ordered {
		slices.Sort(wantRows)
		slices.Sort(gotRows)
	}
	sameRow := func(a, b string) bool {
		return a == b || strings.ReplaceAll(a, "-0.0", "0.0") == strings.ReplaceAll(b, "-0.0", "0.0")
	}
	if err != nil || !slices.EqualFunc(gotRows, wantRows, sameRow) {
		t.Errorf("%s: %v\n%s\nwant\n%s", query, err, got, want)
	}
	return true
}

// The property above would hold too if nothing were done outside SQLite.
func TestWorkLeavesSQLite(t *testing.T) {
	table := csvTable(t, "x", mixedColumns, ",,,,,,\n")
	for text, holds := range map[string]func(*query, *plan) bool{
		"select s from x where i > 5 and s = 'a'":      func(q *query, p *plan) bool { return len(p.filters) == 2 && q.withoutSQLite() != nil },
		"select d from x order by s desc":              func(_ *query, p *plan) bool { return len(p.order) == 1 && len(p.columns) == 2 },
		"select s, group_concat(d) from x group by s":  func(q *query, p *plan) bool { return p.grouped && q.trace.findSummary() == nil },
		"select s, sum(i), max(d) from x group by s":   func(q *query, _ *plan) bool { return q.trace.findSummary() != nil },
		"select max(i) from x where i > 0":             func(q *query, _ *plan) bool { return q.trace.findSummary() != nil },
		"select 1 from x a left join x b on a.s = b.s": func(q *query, p *plan) bool { return len(p.keys) == 1 && q.trace.rescans(p.table) },
	} {
		q, err := prepareQuery(t.Context(), text, []Table{table}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if scans := q.trace.find("VFilter"); !holds(q, q.trace.planAt(scans[len(scans)-1])) {
			t.Errorf("%s: not planned as expected", text)
		}
	}
}
