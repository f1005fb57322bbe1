//go:build compat

package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

func TestSQLShowsWhatSparkShows(t *testing.T) {
	queries := []string{
		"select * from staff where age>16",
		"select sex, count(*) as n, avg(age) as mean from staff group by sex order by sex",
		"select * from sales order by wide desc",
		"select day, even, sum(price) as p, sum(wide) as w, max(at) as latest, max(score) as best from sales group by day, even order by day, even",
		"select id, wide from sales where wide > 12345678901234568.97 or price = 0.21 order by id",
		"select id, score from sales where score > 48 order by score desc, id",
		"select name, count(id) as n, min(weight) as least from staff left join sales using (age) group by name order by name",
		"select id, sum(price) over (partition by even order by id) as running from sales where at < '2023-11-14 22:13:21.5' order by id",
	}
	staff, sales := filepath.Join(testbed.Root(), "testdata/sql/staff.txt"), filepath.Join(t.TempDir(), "sales")
	var shown []string
	judged := output(t, testbed.Python(t.Context(), append([]string{"testdata/sql_judge.py", staff, sales}, queries...)...))
	if err := json.Unmarshal([]byte(judged), &shown); err != nil {
		t.Fatal(err)
	}
	for i, query := range queries {
		got := hfmt(t, "sql", query, "--table", "staff="+staff, "--table", "sales="+sales, "--columns", "name:string,sex:string,age:int", "--separator", " ")
		if got != shown[i] {
			t.Errorf("%s:\n%s\nSpark shows\n%s", query, got, shown[i])
		}
	}
}

// The tests of package sql expect these answers.
func TestSQLAnswersAreSparks(t *testing.T) {
	table, answers := filepath.Join(testbed.Root(), "testdata/sql/kinds.csv"), filepath.Join(testbed.Root(), "testdata/sql/answers.txt")
	want, err := os.ReadFile(answers)
	if err != nil {
		t.Fatal(err)
	}
	if got := output(t, testbed.Python(t.Context(), "testdata/sql_answers.py", table, answers, t.TempDir())); got != string(want) {
		t.Errorf("Spark answers\n%s", got)
	}
}
