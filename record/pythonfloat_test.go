package record_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/record"
)

func TestShortFloatsHaveTheDigitsOfTheGeneralPath(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		f := float64((r.Int64N(2e15)-1e15)>>r.IntN(50)) / math.Pow10(r.IntN(8))
		if r.IntN(4) == 0 {
			f = math.Nextafter(f, 0)
		}
		want := strconv.FormatFloat(f, 'f', -1, 64)
		if !strings.Contains(want, ".") {
			want += ".0"
		}
		if got := string(record.AppendPythonFloat(nil, f, 64)); got != want && math.Abs(f) >= 1e-4 {
			t.Fatalf("%s, want %s", got, want)
		}
	}
}
