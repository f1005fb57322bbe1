package parquet

import (
	"hash/maphash"
	"math"
	"math/rand/v2"
)

// sample tells cheaply that a dictionary would not pay. The zero value is ready.
type sample struct {
	seed   maphash.Seed
	counts map[uint64]int // by hash
}

// isVaried reports whether nearly all of a column's values differ. It draws about four times
// the root of their number: were each there twice, eight would be expected to turn up twice.
func (s *sample) isVaried(l *leaf, c *column) bool {
	const mostRepeated = 2 // such as an empty string
	if s.counts == nil {
		s.seed, s.counts = maphash.MakeSeed(), map[uint64]int{}
	}
	clear(s.counts)
	var random rand.PCG // with a fixed seed, so that the output is repeatable
	gaps := 1 + uint64(math.Sqrt(float64(len(c.definitions)))/2)
	repeated, newBytes, repeatedBytes := 0, 0, 0
	for values, gap := c.values(), uint64(0); len(values) > 0 && repeated <= mostRepeated; gap-- {
		value := values[:l.sizeOfNext(values)]
		if values = values[len(value):]; gap > 0 {
			continue
		}
		gap = 1 + random.Uint64()%gaps
		hash := maphash.Bytes(s.seed, value)
		if s.counts[hash]++; s.counts[hash] == 1 {
			newBytes += len(value)
			continue
		}
		if repeatedBytes += len(value); s.counts[hash] == 2 {
			repeated++
		}
	}
	return repeated <= mostRepeated && repeatedBytes < newBytes
}
