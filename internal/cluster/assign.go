package cluster

import (
	"cmp"
	"context"

	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/output"
)

// fileCost is the bytes that opening a file is taken to be worth, as in Spark SQL, so that a task has not too many.
const fileCost = 4 << 20

// assignSplits gives each task about one split size of input, or one task all of it.
func (c *coordinator) assignSplits(ctx context.Context, toOneTask bool) error {
	splits, err := c.job.Plan.Splits(ctx)
	if err != nil {
		return err
	}
	var assignments []assignment
	size, first, filled := cmp.Or(c.Read.SplitSize, input.DefaultSplitSize), 0, int64(0)
	for i, split := range splits {
		if filled += split.End - split.Start + fileCost; filled >= size && !toOneTask || i == len(splits)-1 {
			c.shares, assignments = append(c.shares, splits[first:i+1]), append(assignments, assignment{First: first})
			first, filled = i+1, 0
		}
	}
	if len(assignments) == 0 {
		c.shares, assignments = [][]input.Split{nil}, []assignment{{}}
	}
	return c.assign(assignments, c.shares)
}

// assignRuns counts the records, and then gives each task the splits that hold one run of them.
func (c *coordinator) assignRuns(ctx context.Context, runs int) error {
	reports, err := c.run(ctx, count, 0)
	if err != nil {
		return err
	}
	total := int64(0)
	for _, r := range reports {
		total += r.Count
	}
	assignments, shares := make([]assignment, runs), make([][]input.Split, runs)
	first, before := 0, int64(0) // the first share that is still needed, and the records ahead of it
	for i := range assignments {
		start, end := output.RunEnd(total, i-1, runs), output.RunEnd(total, i, runs)
		for ; first < len(reports) && before+reports[first].Count <= start; first++ {
			before += reports[first].Count
		}
		assignments[i] = assignment{First: i, Run: true, Skip: start - before, Take: end - start}
		for s, reached := first, before; reached < end; s++ {
			shares[i], reached = append(shares[i], c.shares[s]...), reached+reports[s].Count
		}
	}
	return c.assign(assignments, shares)
}

func (c *coordinator) assign(assignments []assignment, shares [][]input.Split) (err error) {
	c.next.Assignments, c.tasks = make([][]byte, len(assignments)), len(assignments)
	for i, a := range assignments {
		if a.Share, err = c.job.Plan.Share(shares[i]); err != nil {
			return err
		}
		if c.next.Assignments[i], err = encode(&a); err != nil {
			return err
		}
	}
	return nil
}
