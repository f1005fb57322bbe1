package sql

import (
	"errors"
	"strings"
	"testing"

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
