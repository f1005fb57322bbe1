package sql

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/testkit"
)

func staffTable(t testing.TB, rows int) Table {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		fmt.Fprintf(&text, "%x,level%d,%d\n", random.IntN(rows/50)*7919, i%6, random.IntN(80))
	}
	return csvTable(t, "staff", "name:string,level:string,age:int", text.String())
}

var timedQueries = map[string]string{
	"filter":     "select * from staff where age > 70",
	"expression": "select *, age + 1 from staff",
	"group":      "select name, count(*), sum(age) from staff group by name",
	"join":       "select count(*) from staff a join staff b on a.name = b.name and a.age = b.age",
}

func count(t testing.TB, query string, table Table) {
	src, err := Query(t.Context(), query, []Table{table}, Options{})
	if err == nil {
		_, err = engine.Count(t.Context(), src, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func BenchmarkQuery(b *testing.B) {
	staff := staffTable(b, 5_000_000)
	for name, query := range timedQueries {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				count(b, query, staff)
			}
		})
	}
}

func TestNoAllocationForEachRow(t *testing.T) {
	const rows = 50_000
	staff := staffTable(t, rows)
	for name, query := range timedQueries {
		if allocations := testkit.AllocsPerRun(t, 1, func() { count(t, query, staff) }); allocations > rows/5 {
			t.Errorf("%s: %v allocations for %d rows", name, allocations, rows)
		}
	}
}
