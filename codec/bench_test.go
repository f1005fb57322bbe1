package codec

import (
	"math"
	"testing"

	"github.com/hfmt/hfmt/internal/testkit"
)

// benchmarkInputs runs bench on record-sized values, on a block, and on incompressible bytes.
func benchmarkInputs(b *testing.B, bench func(b *testing.B, c *Codec, values [][]byte)) {
	var records [][]byte
	for text := logLines(90_000); len(text) > 0; text = text[90:] {
		records = append(records, text[:90])
	}
	inputs := []struct {
		name   string
		values [][]byte
	}{{"record", records}, {"block", [][]byte{logLines(1e6)}}, {"noise", [][]byte{testkit.Noise(1e6)}}}
	for _, c := range All() {
		for _, input := range inputs {
			b.Run(c.Name()+"/"+input.name, func(b *testing.B) {
				b.SetBytes(int64(len(input.values[0])))
				b.ReportAllocs()
				bench(b, c, input.values)
			})
		}
	}
}

func BenchmarkCompress(b *testing.B) {
	benchmarkInputs(b, func(b *testing.B, c *Codec, values [][]byte) {
		stored := c.Compress(nil, values[0])
		for i := 0; b.Loop(); i++ {
			stored = c.Compress(stored[:0], values[i%len(values)])
		}
		b.ReportMetric(float64(len(c.Compress(nil, values[0]))), "stored-bytes")
	})
}

func BenchmarkDecompress(b *testing.B) {
	benchmarkInputs(b, func(b *testing.B, c *Codec, values [][]byte) {
		var streams [][]byte
		for _, value := range values {
			streams = append(streams, c.Compress(nil, value))
		}
		plain := make([]byte, 0, 2*len(values[0]))
		var err error
		for i := 0; b.Loop(); i++ {
			if plain, err = c.Decompress(plain[:0], streams[i%len(streams)], math.MaxInt); err != nil {
				b.Fatal(err)
			}
		}
	})
}
