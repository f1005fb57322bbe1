package writable_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

const benchRecords = 2000

type workload struct{ name, class, layout, json string }

var workloads = []workload{
	{"int", "int", "", "%d"},
	{"vlong", "vlong", "", "%d"},
	{"map", "map", "", `{"name":"quince","count":%d,"price":1.5,"fresh":true}`},
	{"layout", "a.B", "id:vlong, name:text, score:double, tags:list<text>", `{"id":%d,"name":"quince","score":1.5,"tags":["a","b"]}`},
	{"gzip", "ParseText", "", `{"version":1,"text":"page %d"}`},
	{"vector", "VectorWritable", "", `{"size":100000,"indices":[1,5,%d],"values":[1,2,3]}`},
	{"crawl", "CrawlDatum", "", `{"version":7,"status":"db_fetched","fetch_time":"2020-01-01","retries":0,"fetch_interval":%d,"score":1,
		"modified_time":"2020-01-01","signature":"","metadata":{"a":"b"}}`},
}

// batches returns n records with a Text key: as they come from JSON, and as stored bytes.
func (w workload) batches(t testing.TB, n int) (values, bytes *record.Batch, enc *writable.Encoder) {
	values = new(record.Batch)
	for i := range n {
		values.Rows.Copy(record.Record{Key: parseJSON(t, fmt.Sprintf(`"word%d"`, i)), Value: parseJSON(t, fmt.Sprintf(w.json, i+10))})
	}
	enc = &writable.Encoder{Key: textClass, Value: mustLookup(t, w.class, w.layout)}
	out, err := (&writable.Encoder{Key: enc.Key, Value: enc.Value}).Encode(values)
	if err != nil {
		t.Fatal(err)
	}
	return values, &record.Batch{Data: out.Data, Keys: out.Keys, Values: out.Values, Encoding: &writable.Encoding{Key: enc.Key, Value: enc.Value}}, enc
}

// jobs returns the work that is done for every record, by name.
func (w workload) jobs(t testing.TB, n int) map[string]func() error {
	values, b, enc := w.batches(t, n)
	ids := writable.NewMapIDs(enc.Key, enc.Value, record.Limits{})
	var text []byte
	decode := func() error {
		b.Rows.Reset(b.Data)
		return b.Encoding.Decode(b)
	}
	if err := decode(); err != nil {
		t.Fatal(err)
	}
	return map[string]func() error{
		"decode": decode,
		"encode": func() error {
			out, err := enc.Encode(values)
			if err == nil {
				_, err = ids.Reconcile(out)
			}
			return err
		},
		"toString": func() error {
			for i := range n {
				text = writable.AppendString(text[:0], b.Rows.At(i).Value)
			}
			return nil
		},
	}
}

func TestNothingIsAllocatedForEachRecord(t *testing.T) {
	const n = 200
	for _, w := range workloads {
		for name, job := range w.jobs(t, n) {
			allocations := testkit.AllocsPerRun(t, 5, func() {
				if err := job(); err != nil {
					t.Fatal(err)
				}
			})
			if allocations > n/10 { // the race detector empties pools now and then
				t.Errorf("%s %s: %v allocations for %d records", name, w.name, allocations, n)
			}
		}
	}
}

func BenchmarkRecords(b *testing.B) {
	for _, w := range workloads {
		jobs := w.jobs(b, benchRecords)
		for _, name := range []string{"decode", "encode", "toString"} {
			b.Run(name+"/"+w.name, func(b *testing.B) {
				best := time.Hour // which other work on the machine disturbs least
				for b.Loop() {
					start := time.Now()
					if err := jobs[name](); err != nil {
						b.Fatal(err)
					}
					best = min(best, time.Since(start))
				}
				b.ReportMetric(float64(best.Nanoseconds())/benchRecords, "ns/record")
			})
		}
	}
}
