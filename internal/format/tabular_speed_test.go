package format

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
)

// logBatch returns decoded (long, line) pairs.
func logBatch() *record.Batch {
	b, r := &record.Batch{}, rand.New(rand.NewPCG(9, 10))
	for i := range 2500 {
		line := fmt.Sprintf("2024-03-%02d 12:%02d:%02d INFO 10.0.%d.%d GET /api/v1/items/%d status=200 bytes=%d agent=curl/8", 1+i%28, i%60, r.IntN(60), r.IntN(9), r.IntN(255), r.IntN(1e6), r.IntN(1e5))
		b.Rows.AddRecord(b.Rows.AddInt(record.Int64, int64(i)*91), b.Rows.AddString(record.Plain, line))
	}
	b.Schema = &record.Schema{Key: &record.Type{Kind: record.Int, Tag: record.Int64}, Value: &record.Type{Kind: record.String}}
	return b
}

func repeatedBatch(b *record.Batch, times int) batchSource {
	return func(take func(*record.Batch) error) (err error) {
		for i := 0; i < times && err == nil; i++ {
			err = take(b)
		}
		return err
	}
}

func TestTablesDoNotAllocateForEachRecord(t *testing.T) {
	b := logBatch()
	for _, f := range []*Format{parquetFiles, avroFiles} {
		const batches = 40
		allocations := testkit.AllocsPerRun(t, 1, func() {
			data, err := writeTable(f, WriteOptions{}, repeatedBatch(b, batches))
			if err = errors.Join(err, tableSource(f, data)((*record.Batch).Decode)); err != nil {
				t.Fatal(err)
			}
		})
		if records := float64(batches * b.Len()); allocations > records/20 {
			t.Errorf("%s: %v allocations for %v records", f.Name, allocations, records)
		}
	}
}

func BenchmarkTables(b *testing.B) {
	const batches = 100
	batch := logBatch()
	for _, f := range []*Format{parquetFiles, avroFiles} {
		var data []byte
		for _, step := range []struct {
			name string
			run  func() error
		}{
			{"write", func() (err error) {
				data, err = writeTable(f, WriteOptions{}, repeatedBatch(batch, batches))
				return err
			}},
			{"read", func() error { return tableSource(f, data)((*record.Batch).Decode) }},
		} {
			b.Run(f.Name+"/"+step.name, func(b *testing.B) {
				for b.Loop() {
					if err := step.run(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batches*batch.Len()), "ns/record")
			})
		}
	}
}
