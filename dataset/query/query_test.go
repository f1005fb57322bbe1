package query_test

import (
	"errors"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/dataset/query"
	"github.com/hfmt/hfmt/record"
)

type order struct {
	ID     uint64
	Buyer  string
	Paid   bool
	At     time.Time
	Weight float32
	Items  map[string][]int32
	Note   *string
}

func orders() []order {
	at := time.Date(2024, 2, 29, 13, 5, 9, 250_000, time.UTC)
	return []order{
		{1<<64 - 1, "o'hara", true, at, 0.1, map[string][]int32{"fig": {1, 2}}, new("soon")},
		{1<<64 - 2, "lin", false, at.Add(time.Hour), 2.5, map[string][]int32{}, nil},
	}
}

func expect[T any](t *testing.T, d dataset.Dataset[T], want ...T) {
	t.Helper()
	if got, err := d.Collect(t.Context()); err != nil || len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestElements(t *testing.T) {
	all := orders()
	table := query.Table("orders", dataset.Parallelize(all, 2))
	expect(t, query.Select[order]("select * from orders", table), all...)
	expect(t, query.Select[order]("select * from orders order by id", table), all[1], all[0])
	expect(t, query.Select[int]("select count(*) from orders", table), 2)
	expect(t, query.Select[map[string]string]("select buyer from orders where paid", table), map[string]string{"Buyer": "o'hara"})
	expect(t, query.Select[dataset.Pair[string, bool]]("select buyer, paid from orders where note is null", table), dataset.Pair[string, bool]{Key: "lin"})
}

func TestParams(t *testing.T) {
	table := query.Table("orders", dataset.Parallelize(orders(), 1))
	expect(t, query.Select[string]("select buyer from orders where buyer = :b", table, query.Param("b", "o'hara")), "o'hara")
	expect(t, query.Select[string]("select buyer from orders where buyer = :b", table, query.Param("b", "' or 1 --")))
	expect(t, query.Select[string]("select buyer from orders where at > :t", table, query.Param("t", orders()[0].At)), "lin")
}

func TestQueriesCompose(t *testing.T) {
	type pair = dataset.Pair[int, string]
	names := dataset.Parallelize([]pair{{Key: 1, Value: "one"}, {Key: 2, Value: "two"}}, 2)
	doubled := query.Select[int]("select value * 2 from n", query.Table("n", dataset.Parallelize([]int{1, 2}, 1)))
	joined := query.Select[string]("select names.value from d join names on key = d.value", query.Table("d", doubled), query.Table("names", names))
	expect(t, joined, "two")
}

func TestErrors(t *testing.T) {
	broken := errors.New("broken")
	failing := dataset.Map(dataset.Parallelize([]int{1}, 1), func(int) (int, error) { return 0, broken })
	for statement, want := range map[string]error{
		"select sum(value + 1) from t": broken,
		"select missing from t":        record.ErrUsage,
		"select :unset":                record.ErrUsage,
		"select 1.5":                   record.ErrLossy,
	} {
		if _, err := query.Select[int](statement, query.Table("t", failing)).Collect(t.Context()); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", statement, err, want)
		}
	}
}

func TestDatasetLinksNoSQLite(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "..").Output()
	if err != nil || strings.Contains(string(packages), "sqlite") {
		t.Errorf("%v: package dataset depends on\n%s", err, packages)
	}
}
