package digits

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAppendEqualsStrconv(t *testing.T) {
	numbers, random := []int64{math.MinInt64, math.MaxInt64}, rand.New(rand.NewPCG(1, 1))
	for n := range int64(10_000) {
		numbers = append(numbers, n, n*10_001, random.Int64()>>random.IntN(64))
	}
	for power := int64(1); power <= 1e18 && power > 0; power *= 10 {
		numbers = append(numbers, power-1, power, power+1)
	}
	for i, n := range numbers {
		for _, n := range []int64{n, -n} {
			if got, want := Append(append(make([]byte, 0, i%32), 'x'), n), "x"+strconv.FormatInt(n, 10); string(got) != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
}
