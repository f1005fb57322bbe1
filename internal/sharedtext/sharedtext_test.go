package sharedtext

import (
	"math/rand/v2"
	"testing"
)

func TestStringsAreCopiesOfAnyBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	data, other := make([]byte, 5*Size), make([]byte, 5*Size)
	var w Window
	var got, want []string
	for range 3 {
		for i := range data {
			data[i], other[i] = byte(r.Int()), byte(r.Int())
		}
		w.Reset(data[:4*Size])
		for at := 0; at < 4*Size; at += r.IntN(90) - 20 {
			at = max(at, 0)
			b := [][]byte{data, data, other}[r.IntN(3)][at:][:r.IntN(1<<r.IntN(14))]
			got, want = append(got, w.String(b)), append(want, string(b))
		}
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("string %d is %.20q, want %.20q", i, got[i], want[i])
		}
	}
}
