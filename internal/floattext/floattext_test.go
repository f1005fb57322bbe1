package floattext

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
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
		if got := string(AppendPython(nil, f, 64)); got != want && math.Abs(f) >= 1e-4 {
			t.Fatalf("%s, want %s", got, want)
		}
	}
}

func TestAppendJava(t *testing.T) {
	for bits, cases := range map[int]map[float64]string{
		64: {
			1.0: "1.0", 0.001: "0.001", 9999999.0: "9999999.0", 1e7: "1.0E7", 1e-4: "1.0E-4", 123456789.0: "1.23456789E8", math.Copysign(0, -1): "-0.0",
			2e23: "2.0E23", -1e100: "-1.0E100", 5e-324: "4.9E-324", 1e-323: "9.9E-324", math.Inf(-1): "-Infinity",
		},
		32: {0.1: "0.1", 0.001: "0.001", 1e-45: "1.4E-45", 1 << 31: "2.1474836E9", 33554448: "3.355445E7"},
	} {
		for f, want := range cases {
			if bits == 32 {
				f = float64(float32(f))
			}
			if got := string(AppendJava(nil, f, bits)); got != want {
				t.Errorf("%v at %d bits: %s, want %s", f, bits, got, want)
			}
		}
	}
	buf := make([]byte, 0, 64)
	if allocations := testing.AllocsPerRun(10, func() { AppendJava(buf, 1e100, 64) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
