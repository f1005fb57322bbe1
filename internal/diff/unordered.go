package diff

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

const (
	buckets = 1 << 15
	// mostTracked bounds the records that are told apart to find examples.
	mostTracked = 250_000
)

// fingerprint is 128 bits of hash of a record's comparable form.
type fingerprint [2]uint64

func fingerprintOf(key []byte, second *xxhash.Digest) fingerprint {
	second.ResetWithSeed(1)
	_, _ = second.Write(key) // it cannot fail
	return fingerprint{xxhash.Sum64(key), second.Sum64()}
}

func (f fingerprint) bucket() int { return int(f[0] >> 49) }

// tally sums up the records of one bucket, in any order.
type tally struct {
	count int64
	sum   fingerprint
}

func (t *tally) add(count int64, sum fingerprint) {
	t.count += count
	t.sum[0] += sum[0]
	t.sum[1] += sum[1]
}

// multisets compares sums of fingerprints, bucket by bucket. Only if some differ
// does it read the sides again, to find examples among the records of those buckets.
func (c *comparison) multisets(ctx context.Context) (r Result, err error) {
	var tallies [2][]tally
	for side := range tallies {
		c.sides[side].Source.Retain()
		if tallies[side], err = c.tally(ctx, side); err != nil {
			return r, err
		}
	}
	suspect, tracked, found := make([]bool, buckets), int64(0), 0
	for i, a := range tallies[0] {
		r.Records += a.count
		b := tallies[1][i]
		switch {
		case a == b:
		case found < c.Most || tracked+a.count+b.count <= mostTracked:
			suspect[i], tracked, found = true, tracked+a.count+b.count, found+1
		default:
			r.More = true
		}
	}
	if found == 0 {
		return r, nil
	}
	return r, c.findExamples(ctx, suspect, &r)
}

func (c *comparison) tally(ctx context.Context, side int) ([]tally, error) {
	var shares [][]tally
	err := c.run(ctx, side, engine.Unordered, func() func(*chunk) error {
		share, digest := make([]tally, buckets), xxhash.New()
		shares = append(shares, share)
		return func(ch *chunk) error {
			for i := range ch.ends {
				f := fingerprintOf(ch.key(i), digest)
				share[f.bucket()].add(1, f)
			}
			return nil
		}
	})
	total := make([]tally, buckets)
	for _, share := range shares {
		for i, t := range share {
			total[i].add(t.count, t.sum)
		}
	}
	return total, err
}

// census is how often each side has a record, and where it first has it.
type census struct{ counts, first [2]int64 }

// surplus returns the side that has more of the record.
func (c census) surplus() int {
	if c.counts[0] > c.counts[1] {
		return 0
	}
	return 1
}

func (c *comparison) findExamples(ctx context.Context, suspect []bool, r *Result) error {
	seen, digest := map[fingerprint]census{}, xxhash.New()
	for side := range c.sides {
		err := c.each(ctx, side, math.MaxInt64, func(ch *chunk, i int, number int64) {
			if f := fingerprintOf(ch.key(i), digest); suspect[f.bucket()] {
				entry := seen[f]
				entry.counts[side]++
				entry.first[side] = cmp.Or(entry.first[side], number)
				seen[f] = entry
			}
		})
		if err != nil {
			return err
		}
	}
	maps.DeleteFunc(seen, func(_ fingerprint, e census) bool { return e.counts[0] == e.counts[1] })
	examples := slices.SortedFunc(maps.Values(seen), func(a, b census) int {
		return cmp.Or(cmp.Compare(a.first[a.surplus()], b.first[b.surplus()]), a.surplus()-b.surplus())
	})
	r.More = r.More || len(examples) > c.Most
	return c.describe(ctx, examples[:min(len(examples), c.Most)], r)
}

// describe fetches the examples' records, which were too many to keep while counting.
func (c *comparison) describe(ctx context.Context, examples []census, r *Result) error {
	r.Differences = make([]Difference, len(examples))
	for side := range c.sides {
		wanted, last := map[int64]*Difference{}, int64(0)
		for i, e := range examples {
			if r.Differences[i].Counts = e.counts; e.surplus() == side {
				last = e.first[side]
				wanted[last] = &r.Differences[i]
			}
		}
		err := c.each(ctx, side, last, func(ch *chunk, i int, number int64) {
			if d := wanted[number]; d != nil {
				var records [2]*record.Batch
				records[side] = ch.record(i)
				d.describe(number, records)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// each visits a side's records in order, at least up to the one numbered last.
func (c *comparison) each(ctx context.Context, side int, last int64, visit func(ch *chunk, i int, number int64)) error {
	number := int64(0)
	deliver := func(ch *chunk) error {
		for i := range ch.ends {
			number++
			visit(ch, i, number)
		}
		if number >= last {
			return engine.ErrStop
		}
		return nil
	}
	return c.run(ctx, side, engine.Total, func() func(*chunk) error { return deliver })
}
