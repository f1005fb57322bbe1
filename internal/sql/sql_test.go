package sql

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

func typedTable(t *testing.T) Table {
	return jsonTable(t, "t",
		"id:smallint,p:decimal(10,2),w:decimal(38,2),f:double,g:float,d:date,ts:timestamp,b:boolean,raw:binary,m:map<int,array<date>>,s:string",
		`{"id":1,"p":0.10,"w":123456789012345678901234.50,"f":"NaN","g":0.1,"d":"2020-01-02","ts":"2020-01-02T03:04:05.5Z","b":true,"raw":"AP8=","m":{"7":["2001-02-03"]},"s":"9"}
{"id":2,"p":0.20,"w":123456789012345678901234.51,"f":1.5,"g":2.5,"d":"2021-01-02","ts":"2020-01-02T03:04:05+02:00","b":false,"raw":"","m":{},"s":""}
{"id":3,"w":-7}
`)
}

func TestValuesAndTypes(t *testing.T) {
	table := typedTable(t)
	for _, c := range []struct{ query, rows, types string }{
		{"select id, p, f, g, d, b from t limit 1", "1,0.10,NaN,0.1,2020-01-02,true", "smallint decimal(10,2) double float date boolean"},
		{"select ts, raw, m from t limit 1", `2020-01-02T03:04:05.500000Z,AP8=,"{""7"":[""2001-02-03""]}"`, "timestamp binary map<int,array<date>>"},
		{"select typeof(raw), typeof(s), m ->> '$.7[0]' from t where id < 3", "blob,text,2001-02-03\nblob,text,", "string string any"},
		{"select id from t where ts = '2020-01-02 01:04:05'", "2", "smallint"},
		{"select min(d), max(ts), max(b), max(f), count(*), avg(id) from t", "2020-01-02,2020-01-02T03:04:05.500000Z,true,NaN,3,2.0", "date timestamp boolean double bigint double"},
		{"select d from t where id = 1 union select d from t where id = 2 order by 1 desc", "2021-01-02\n2020-01-02", "date"},
		{"select b from t where id = 1 union all select 7", "1\n7", "bigint"},
		{"select d from t where id = 1 union all select 'never'", "2020-01-02\nnever", "string"},
		{"select lag(d) over (order by id), first_value(b) over (order by id) from t limit 2", ",true\n2020-01-02,true", "date boolean"},
		{"select case when id = 1 then d end, coalesce(p, 0), max(id, 2, 1) from t where id <> 2", "2020-01-02,0.10,2\n,0.00,3", "date decimal(21,2) bigint"},
		{"with v as materialized (select d, id from t) select a.d from v a join v b on a.id = b.id + 1 where a.id = 2", "2021-01-02", "date"},
		{"with recursive r(d, n) as (select min(d), 1 from t union all select d, n + 1 from r where n < 2) select * from r", "2020-01-02,1\n2020-01-02,2", "date bigint"},
		{"select d, sum(p) over (partition by b order by id) from t order by id limit 1", "2020-01-02,0.10", "date decimal(38,2)"},
		{"select d, rank() over (partition by b order by id), max(d) over (order by id range between 1 preceding and 1 following) from t order by id limit 1", "2020-01-02,1,2021-01-02", "date bigint date"},
		{"select max(d) from (select d, row_number() over (partition by b) n from t) where n = 1 group by n", "2021-01-02", "date"},
		{"select d from t intersect select d from t where id = 1 except select null", "2020-01-02", "date"},
		{"select distinct a.d from t a right join t b on a.id = b.id or a.p = b.p where b.id in (select 1) order by 1", "2020-01-02", "date"},
		{"select (select max(d) from t), 7 / 2, null", "2021-01-02,3.5,", "date double void"},
		{"select sum(p), sum(w), sum(id), sum(g) from t", "0.30,246913578024691357802462.01,6,2.600000001490116", "decimal(38,2) decimal(38,2) bigint double"},
		{"select sum(p) n from t having n = 0.3", "0.30", "decimal(38,2)"},
		{"select sum(p) over (order by id rows 1 preceding) from t", "0.10\n0.30\n0.20", "decimal(38,2)"},
		{"select sum(decimal_mul(p, p)), max(decimal_sub(p, 1)) from t", "0.0500,-0.80", "decimal(38,4) decimal(38,2)"},
		{"select decimal_add(9223372036854775807, id) from t limit 1", "9223372036854775808", "decimal(38,0)"},
		{"select id from t where w > 123456789012345678901234.50", "2", "smallint"},
		{"select id from t where w in (-7, 123456789012345678901234.5) order by w", "3\n1", "smallint"},
		{"select id from t where w < 0 and w <> -99999999999999999999", "3", "smallint"},
		{"select max(w), count(distinct w) from t", "123456789012345678901234.51,3", "decimal(38,2) bigint"},
		{"select b.id from t a join t b using (w) where a.id = 2", "2", "smallint"},
		{"select p * 3, -p, d + 1, round(id), id * 0.5, try_cast(s || 'x' as int), try_cast(s as real) from t limit 1", "0.30,-0.10,2020-01-03,1,0.5,,9.0", "decimal(38,2) decimal(38,2) date bigint double bigint double"},
		{"select cast(p as real) * 10 from t limit 1", "1.0", "double"},
		{"select -9223372036854775808, 99999999999999999999, 2 * 0.50000000000000000001", "-9223372036854775808,99999999999999999999,1.00000000000000000002", "bigint decimal(20,0) decimal(38,20)"},
		{"with v as materialized (select g * 2 h, f from t) select h / 2, typeof(f) from v where f = 1.5", "2.5,real", "double string"},
		{"select id from t order by f desc", "1\n2\n3", "smallint"},
		{"select sum(f) from t where f <> 'NaN'", "1.5", "double"},
		{"select count(*), sum(id) from t where id > 9", "0,", "bigint bigint"},
		{"/* ; */ select ';' as \"a;b\", 'it''s' -- ;\n;", ";,it's", "string string"},
	} {
		if rows, types, err := run(t, c.query, Options{}, table); err != nil || rows != c.rows || types != c.types {
			t.Errorf("%s: %v\n%s (%s)\nwant\n%s (%s)", c.query, err, rows, types, c.rows, c.types)
		}
	}
}

func TestRefusals(t *testing.T) {
	table := typedTable(t)
	for _, c := range []struct {
		query string
		cause error
		words string
	}{
		{"select id from t where coalesce(w, 0) > 5", record.ErrLossy, `record 1: field "w"`},
		{"select sum(w) n from t having n > 5", record.ErrLossy, "more digits"},
		{"select id * 9223372036854775807 from t", record.ErrLossy, "overflows"},
		{"select sum(id + 9223372036854775800) from t", record.ErrLossy, "overflows"},
		{"select m from t order by 1", record.ErrUsage, "m is nested"},
		{"select max(m) from t", record.ErrUsage, "m is nested"},
		{`select "idd" from t`, record.ErrUsage, "no such column"},
		{"select rowid from t", record.ErrUsage, "row_number"},
		{"select * from u", record.ErrUsage, "the query has t"},
		{"select ?", record.ErrUsage, "parameter"},
		{" -- nothing", record.ErrUsage, "empty"},
		{"select 1; select 2", record.ErrUsage, "one statement"},
		{"attach ':memory:' as other", record.ErrUsage, "only reads"},
		{"pragma temp_store = memory", record.ErrUsage, "only reads"},
		{"with v as (select 1) delete from t", record.ErrUsage, "may not be modified"},
		{"select * from pragma_database_list", record.ErrUsage, "can only read"},
		{"select load_extension('x')", record.ErrUsage, "no such function"},
	} {
		if rows, _, err := run(t, c.query, Options{}, table); !errors.Is(err, c.cause) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%s: got %q and %v, want %v with %q", c.query, rows, err, c.cause, c.words)
		}
	}
}

func TestNamesStayNames(t *testing.T) {
	table := jsonTable(t, `a"); --`, "", `{"x\" TEXT, \"y":1,"id":2,"ID":3,"select":4,"hidden":5,"ROWID":6,"":7}`)
	rows, _, err := run(t, `select *, ID_2, "x"" TEXT, ""y" from "a""); --" limit 1`, Options{}, table)
	if want := "1,2,3,4,5,6,7,3,1"; err != nil || rows != want {
		t.Errorf("got %q and %v, want %q", rows, err, want)
	}
}

func TestFaultKeepsItsPosition(t *testing.T) {
	const sound = 300_000
	table := csvTable(t, "t", "a:int,b:int", strings.Repeat("1,2\n", sound)+"x,2\n")
	for _, query := range []string{
		"select a from t", "select a + 1 from t", "select sum(a) from t group by b", "select a from t order by b", "select 1 from (select 5 n) left join t on a = n",
	} {
		_, _, err := run(t, query, Options{}, table)
		if located, ok := errors.AsType[*record.Error](err); !ok || located.Record != sound+1 || located.Offset != 4*sound {
			t.Errorf("%s: %v", query, err)
		}
	}
	for _, query := range []string{"select a from t limit 2", "select sum(b) from t"} {
		if _, _, err := run(t, query, Options{}, table); err != nil {
			t.Errorf("%s has no need of the bad cell: %v", query, err)
		}
	}
}

func TestLargeQueriesInLittleMemory(t *testing.T) {
	const rows = 60_000
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "%030d,%d\n", i, i%3)
	}
	table, opts := csvTable(t, "t", "id:string,n:int", text.String()), Options{Options: shuffle.Options{Memory: 1 << 20}}
	for _, query := range []string{
		"select count(*) from t a join t b using (id)",
		"select count(*) from t a where exists (select 1 from t b where b.id = a.id)",
		"select count(*) from (select 0 k union select 1 union select 2) left join t on n = k",
		"select count(*) from (select id, max(n) from t group by id)",
		"select count(*) from (select id || n from t group by 1)",
		"select count(distinct id) from t",
	} {
		if got, _, err := run(t, query, opts, table); err != nil || got != fmt.Sprint(rows) {
			t.Errorf("%s: got %s and %v", query, got, err)
		}
	}
}

func TestCancelInterrupts(t *testing.T) {
	src, err := Query(t.Context(), "with recursive r(n) as (select 1 union all select n from r) select count(*) from r, t", []Table{typedTable(t)}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := engine.Count(ctx, src, 0); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
