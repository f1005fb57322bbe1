package pickle_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// workloads are files whose pickles CPython wrote, with the memo opcodes that it uses.
var workloads = []string{"counts", "events", "people"}

// storedBatch returns the records of a pickle file, undecoded.
func storedBatch(t testing.TB, data []byte) *record.Batch {
	t.Helper()
	r, err := sequencefile.NewReader(bytes.NewReader(data), nil)
	if err != nil {
		t.Fatal(err)
	}
	var b record.Batch
	if err := r.ReadBatch(&b); err != nil {
		t.Fatal(err)
	}
	b.Encoding, b.Packed = pickle.Encoding{}, true
	return &b
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "testdata", "pickle", name, "part-00000"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// stages returns the hot paths, each as a function that handles all of b.
func stages(t testing.TB, b *record.Batch) map[string]func() {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(b.Decode())
	opts := &pickle.WriterOptions{BatchSize: pickle.DefaultBatchSize}
	w, err := pickle.NewWriter(io.Discard, opts)
	check(err)
	var chunk pickle.Chunk
	var text []byte
	return map[string]func(){
		"decode": func() {
			b.Rows.Reset(b.Data)
			check(b.Encoding.Decode(b))
		},
		"write": func() {
			check(chunk.Encode(b, opts))
			check(w.WriteChunk(&chunk))
		},
		"str": func() {
			for i := range b.Rows.Len() {
				text = python.AppendLine(text[:0], b.Rows.At(i))
			}
		},
	}
}

func TestNothingIsAllocatedForEachRecord(t *testing.T) {
	for _, name := range workloads {
		b := storedBatch(t, fixture(t, name))
		for stage, run := range stages(t, b) {
			if allocations := testkit.AllocsPerRun(t, 20, run); allocations > float64(b.Rows.Len())/10 {
				t.Errorf("%s of %s: %v allocations for %d records", stage, name, allocations, b.Rows.Len())
			}
		}
	}
}

func Benchmark(b *testing.B) {
	for _, stage := range []string{"decode", "write", "str"} {
		for _, name := range workloads {
			b.Run(fmt.Sprintf("%s/%s", stage, name), func(b *testing.B) {
				batch := storedBatch(b, fixture(b, name))
				run := stages(b, batch)[stage]
				b.ReportAllocs()
				for b.Loop() {
					run()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch.Rows.Len()), "ns/record")
			})
		}
	}
}
