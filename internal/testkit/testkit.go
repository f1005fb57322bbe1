// Package testkit holds what the tests of several packages need.
package testkit

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/hfmt/hfmt/record"
)

// Noise returns n bytes that do not compress, the same on each call.
func Noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

// Allocated returns how many bytes the process allocates while f runs.
func Allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// DecodeAgain decodes b even if that has been done, so that the work can be measured.
func DecodeAgain(tb testing.TB, b *record.Batch) {
	b.Rows.Reset(b.Data)
	if err := b.Encoding.Decode(b); err != nil {
		tb.Fatal(err)
	}
}

// AllocsPerRun is [testing.AllocsPerRun]. It skips the test under the race detector, which makes pools drop what they hold.
func AllocsPerRun(t testing.TB, runs int, f func()) float64 {
	t.Helper()
	if underRaceDetector {
		t.Skip("allocations are counted only without the race detector")
	}
	return testing.AllocsPerRun(runs, f)
}
