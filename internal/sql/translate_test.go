package sql

import (
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hfmt/hfmt/record"
)

func TestSparkSpellingsMeanWhatTheyDoThere(t *testing.T) {
	table := csvTable(t, "t", "id:int,zip:string,ts:timestamp", "1,007,2020-01-02T00:00:00Z\n2,2020-01-02T03:04:05Z,2020-01-02T03:04:05Z\n")
	for query, want := range map[string]string{
		"select cast(zip as string), cast(1.9 as long) as date from t limit 1":        "007,1",
		"select cast((select 5 as date) as string)":                                   "5",
		"select id from t where ts = '2020-01-02T05:04:05+02:00'":                     "2",
		"select id from t where t.ts >= '2020-01-02T01:00:00'":                        "2",
		"select id from t where '2020-01-02T01:00:00' > t.ts":                         "1",
		"select id from t where ts between '2020-01-01' and '2020-01-02'":             "1",
		"select id from t where ts not in ('2019-01-01', '2020-01-02 00:00:00.000')":  "2",
		"select id from t where zip = '2020-01-02T03:04:05Z'":                         "2",
		"select count(*) from t where date(ts) = '2020-01-02'":                        "2",
		"select count(*) from (select date(ts) as ts from t) where ts = '2020-01-02'": "2",
	} {
		if got, _, err := run(t, query, Options{}, table); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", query, got, err, want)
		}
	}
	for query, want := range map[string]string{
		"select cast(zip as date) from t":         "date(x)",
		"select CAST(zip AS Boolean) from t":      "x <> 0",
		"select cast(zip as decimal(9,2)) from t": "--columns",
		"select zip[0] from t":                    "zip ->> 0",
	} {
		if _, _, err := run(t, query, Options{}, table); !errors.Is(err, record.ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want a usage error with %q", query, err, want)
		}
	}
}

const kindsColumns = "id:int,big:bigint,f:double,g:float,p:decimal(10,2),w:decimal(30,2),digits:string,word:string," +
	"day:date,at:timestamp,flag:boolean,spelled:string"

func kindsTable(t *testing.T) Table {
	return csvTable(t, "t", kindsColumns, readFile(t, "kinds.csv"))
}

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("../../testdata/sql", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The compatibility suite checks that the answers are Spark's.
func TestAnswersAreSparks(t *testing.T) {
	table := kindsTable(t)
	for line := range strings.Lines(readFile(t, "answers.txt")) {
		query, want, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " => ")
		got, _, err := run(t, query, Options{}, table)
		if refused := errors.Is(err, record.ErrLossy) || errors.Is(err, record.ErrUsage); refused != (want == "error") || !refused && !sameAnswer(got, want) {
			t.Errorf("%s: got %q and %v, want %q", query, got, err, want)
		}
	}
}

// sameAnswer compares CSV with Spark's strings. A number may be spelled in any way.
func sameAnswer(csv, spark string) bool {
	cells := func(text, rowEnd string) []string { return strings.Split(strings.ReplaceAll(text, rowEnd, ",;,"), ",") }
	return slices.EqualFunc(cells(csv, "\n"), cells(spark, "; "), func(got, want string) bool {
		if at, err := time.Parse(time.RFC3339, got); err == nil {
			got = at.Format("2006-01-02 15:04:05.999999")
		}
		a, isNumber := new(big.Rat).SetString(strings.NewReplacer("true", "1", "false", "0").Replace(got))
		b, both := new(big.Rat).SetString(strings.NewReplacer("true", "1", "false", "0").Replace(want))
		x, _ := strconv.ParseFloat(got, 64)
		y, _ := strconv.ParseFloat(want, 64)
		return got == want || got == "" && want == "null" || got == `""` && want == "" || isNumber && both && (a.Cmp(b) == 0 || strings.Contains(want, "E") && x == y)
	})
}

// These have no counterpart in Spark, and mean what https://sqlite.org/lang_select.html says.
func TestSQLitesOwnSpellingsSurvive(t *testing.T) {
	table := kindsTable(t)
	for query, want := range map[string]string{
		`select "id + 1", [Big] from (select id + 1, big from t) where big = 0`:                               "4,0",
		"select id * 2 from t union select 3 order by id * 2 desc limit 1, 2":                                 "4\n3",
		"select id from t where (digits, id) in ((7, 1), (9, 2)) and (id, big) = (select 1, max(big) from t)": "1",
		"select word, max(id) from t":                                                                                                     "APPLE,3",
		"select word, count(*) from t group by id order by big":                                                                           "Äpfel_ß,1\nAPPLE,1\napple,1",
		"select word, count(*) from t group by word collate nocase having count(*) = 1":                                                   "Äpfel_ß,1",
		"select id key, id + 1 'offset', 2 first from t where id notnull and big not null limit 1 offset 1 + 1":                           "3,4,2",
		`select count(*) from json_tree('{"a":["7",7,"x"]}') where atom = 7 or key = 'a'`:                                                 "3",
		`select count(*) from json_each('[7,"7",8]') where value = '7'`:                                                                   "2",
		"select sum(value) from generate_series(1, 2 * 2) s join (t x, t y) on x.id = s.value and y.id = 1":                               "6",
		"select x'41' || 'it''s', 0x10 + 1_000, 1 << 2 + 1, ~5, total(id), 'C:\\dir' like 'C:\\d%' from t":                                "Ait's,1016,8,-6,6.0,1",
		"select date(86400, 'unixepoch'), time('1:05 PM' || ''), date(julianday(day) + 1) from t limit 1":                                 "1970-01-02,13:05:00,2020-01-03",
		"select group_concat(id * 2, '' order by -id), (select id from t order by id limit 1) from t":                                     "642,1",
		"with unused as (select substr(1), nullif(1), mod(1), strftime(1), sum()) select 1":                                               "1",
		"select n from (select id + 0 n, word from t order by 2, 1 limit 1) where word = 'APPLE'":                                         "3",
		"select x.*, -n from (select id n from t) x order by 2 limit 1":                                                                   "3,-3",
		"select distinct cast(coalesce(digits, 0) as text), coalesce(p, 'none') from t order by 1 limit 1":                                "07,0.1",
		"select min(word, digits), max(id, big, 2, digits) from t where id = 3":                                                           "9,9",
		"with v(n) as materialized (select 2) select id from t where id in v and exists (select * from v)":                                "2",
		"select json_array(count(*), json_array(word), '[' || big || ']' -> '$') = '[1,[\"APPLE\"],[0]]' from t where id = 3 group by id": "1",
		"select count(*) from t where word like 'a%' collate nocase and word collate nocase like '%LE'":                                   "2",
		"select round(digits), date(day, '+' || id || ' days', 'start of month'), date(day, null) from t limit 1":                         "7.0,2020-01-01,",
		"select * from (select word, id from t) join (select *, max(id) from (select id from t)) using (id)":                              "APPLE,3,3",
		"select 0, *, count(*) from (select 1 a, 2 \"B\" from t) group by b, 2":                                                           "0,1,2,3",
		"select count(*) from t where date('now') >= day and current_timestamp > at":                                                      "2",
	} {
		if got, _, err := run(t, query, Options{}, table); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", query, got, err, want)
		}
	}
}

// SQLite would answer these wrongly, and Spark's answer cannot be had.
func TestWhatCannotBeTranslatedIsRefused(t *testing.T) {
	table := kindsTable(t)
	for query, want := range map[string]string{
		"select * from t group by flag":                                             "name the columns",
		"select t.*, count(*) from t":                                               "name the columns",
		"select date(day, '+1 dya') from t":                                         "no modifier",
		"select strftime('%Y', at, word) from t":                                    "no modifier",
		"select nullif(digits, 1), count(*) from t":                                 "several values",
		"select day - day from t":                                                   "julianday",
		"select cast(at as bigint) from t":                                          "unixepoch",
		"select count(*) over (order by day range 1 preceding) from t":              "RANGE",
		"select 1 from t a join t b on a.day = b.spelled":                           "spelled as 2020-01-02",
		"select 1 from t join (select at as day from t) using (day)":                "timestamps",
		"select 1 from (select id + 6 as digits from t) left join t using (digits)": "is text",
		"select digits from t intersect select id + 6 from t":                       "together with numbers",
		"select max(coalesce(digits, 0)) from t":                                    "together with numbers",
		"select date(word, 'unixepoch') from t":                                     "not a number",
		"select id from t where w + 0 > 0":                                          "more digits",
		`select '{"a":9}' ->> 'a' > '16'`:                                           "compared with text",
	} {
		if got, _, err := run(t, query, Options{}, table); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want an error with %q", query, got, err, want)
		}
	}
}

func TestHugeStatementsRunOrAreRefused(t *testing.T) {
	table := kindsTable(t)
	var branches strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&branches, " when id + %d = 0 then 1", i)
	}
	for query, want := range map[string]string{
		"select count(*) from (values (0)" + strings.Repeat(", (1)", 20000) + ")":                     "20001",
		"select " + strings.Repeat("nullif(", 40) + "digits" + strings.Repeat(", 7)", 40) + " from t": "too many nullif",
		"select " + strings.Repeat("(", 9000) + "1" + strings.Repeat(")", 9000):                       "too deeply",
		"select id" + strings.Repeat(" + id", 990) + " from t":                                        "too many operators",
		"select case" + branches.String() + " end from t":                                             "too large",
	} {
		if got, _, err := run(t, query, Options{}, table); got != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60s: got %.60q, %v; want %q", query, got, err, want)
		}
	}
}

func TestQuotesInNamesAndLiteralsStayText(t *testing.T) {
	table := csvTable(t, `t"`, "", "k,\"a\"\"') --\"\n1,7\n")
	const query = `select "a""') --" + 1, "a""') --" || '''); --"' like '7''); --"', nullif("a""') --", 8) /* " ' */ from "t""" group by k`
	if got, _, err := run(t, query, Options{}, table); got != "8,1,7" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
