package sequencefile_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

var benchModes = []struct {
	name string
	opts sequencefile.WriterOptions
}{
	{"none", sequencefile.WriterOptions{}},
	{"record", sequencefile.WriterOptions{Codec: codec.Snappy, Compression: sequencefile.RecordCompression}},
	{"block", sequencefile.WriterOptions{Codec: codec.Snappy}},
}

func logLines(n int) []pair {
	pairs := make([]pair, n)
	for i := range pairs {
		line := fmt.Sprintf("2020-01-01 10:%02d:%02d INFO [worker-%d] GET /api/v1/items/%d served in %d ms", i/60%60, i%60, i%16, i*7919, i%997)
		pairs[i] = pair{intBytes(0) + intBytes(i), string(rune(len(line))) + line}
	}
	return pairs
}

// readSplits reads a file as the engine does, and returns the number of records.
func readSplits(f *sequencefile.File, size int, b *record.Batch) (count int) {
	for start := int64(0); start < int64(size); start += 1 << 20 {
		for r := f.Split(start, start+1<<20); r.ReadBatch(b) == nil; {
			count += len(b.Values)
		}
	}
	return count
}

func BenchmarkRead(b *testing.B) {
	for input, pairs := range map[string][]pair{"small": rows(500_000), "logs": logLines(200_000)} {
		for _, mode := range benchModes {
			b.Run(input+"/"+mode.name, func(b *testing.B) {
				data := encode(b, pairs, mode.opts)
				f, batch := must(newFile(data)), new(record.Batch)
				for b.Loop() {
					if readSplits(f, len(data), batch) != len(pairs) {
						b.Fatal("records are missing")
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(pairs)), "ns/record")
			})
		}
	}
}

func firstBatch(t testing.TB, pairs []pair) *record.Batch {
	batch := new(record.Batch)
	check(t, must(sequencefile.NewReader(bytes.NewReader(encode(t, pairs, sequencefile.WriterOptions{})), nil)).ReadBatch(batch))
	return batch
}

func BenchmarkWrite(b *testing.B) {
	for input, batch := range map[string]*record.Batch{"small": firstBatch(b, rows(20_000)), "logs": firstBatch(b, logLines(5000))} {
		for _, mode := range benchModes {
			b.Run(input+"/"+mode.name, func(b *testing.B) {
				w := must(sequencefile.NewWriter(io.Discard, nullClass, otherClass, &mode.opts))
				for b.Loop() {
					check(b, w.WriteBatch(batch))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch.Len()), "ns/record")
			})
		}
	}
}

func TestNothingIsAllocatedForEachRecord(t *testing.T) {
	pairs := rows(100_000)
	batch := firstBatch(t, pairs)
	for _, mode := range benchModes {
		if mode.name == "record" {
			continue // the race detector makes the codecs' pools drop their state
		}
		data := encode(t, pairs, mode.opts)
		f, into := must(newFile(data)), new(record.Batch)
		if n := testkit.AllocsPerRun(t, 3, func() { readSplits(f, len(data), into) }); n > 100 {
			t.Errorf("%s: reading made %v allocations", mode.name, n)
		}
		w := must(sequencefile.NewWriter(io.Discard, nullClass, otherClass, &mode.opts))
		if n := testkit.AllocsPerRun(t, 20, func() { check(t, w.WriteBatch(batch)) }); n > 20 {
			t.Errorf("%s: writing made %v allocations", mode.name, n)
		}
	}
}
