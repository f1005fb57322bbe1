package fuzz

import (
	"context"
	"testing"
	"time"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/dataset/query"
)

// FuzzSQL looks for a statement that panics, or that its deadline does not end.
func FuzzSQL(f *testing.F) {
	type row struct {
		A int32
		B string
		C uint64
	}
	table := query.Table("t", dataset.Parallelize([]row{{1, "x", 1<<64 - 1}, {2, "", 0}}, 1))
	f.Add("select b, count(*), max(a), sum(c) from t where a > -1.5 group by b order by 2")
	f.Add("select x.*, min(x.a, 2) from t x full join t y using (c) where x.c in (18446744073709551615) -- ;")
	f.Add("with recursive r(n) as (select 1 union select n + 1 from r limit 3) select sum(n) over (order by n), 'a''b' \"c\" from r")
	f.Fuzz(func(t *testing.T, statement string) {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, _ = query.Select[any](statement, table).Count(ctx) // most statements are invalid
	})
}
