package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// Request is one round of tasks.
type Request struct {
	Round []byte `json:"round"`
	// The tasks are those of the round before, unless there are Assignments, one for
	// each, or Advance makes them the receivers of that round's blocks.
	Assignments [][]byte `json:"assignments"`
	Advance     bool     `json:"advance"`
	// Receivers is how many the tasks' blocks go to; 0 if they send none.
	Receivers int `json:"receivers"`
}

// Scheduler runs a round, and returns one report from each task, in order. A task's own error is a *Failure.
type Scheduler func(context.Context, Request) ([][]byte, error)

// Options tunes a conversion.
type Options struct {
	Version         string // of this build, which the workers must share
	IgnoreChecksums bool
}

type coordinator struct {
	round
	job      *job.Job
	schedule Scheduler

	shares [][]input.Split // of the first leg's tasks
	next   Request
	tasks  int
}

// Convert runs j through schedule, and commits its output here.
func Convert(ctx context.Context, j *job.Job, opts Options, schedule Scheduler) error {
	if storage.IsStream(j.Output) {
		return record.Errorf(record.ErrUsage, "a cluster cannot write to %s; name a DST that the workers can reach", j.Output)
	}
	dst, err := j.Begin(ctx, nil)
	if err != nil {
		return err
	}
	defer dst.Abort()
	c := &coordinator{job: j, schedule: schedule, round: round{
		Version: opts.Version, IgnoreChecksums: opts.IgnoreChecksums,
		Read: j.Read, Inputs: j.Plan.Whole(), Steps: j.Steps, Running: j.ShuffleOptions(),
	}}
	legs, err := c.legs()
	if err != nil {
		return err
	}
	if len(legs) > 1 && legs[len(legs)-2].exchange.Partitions == 0 {
		c.Running.Partitions = max(1, len(j.Plan.Files))
		if legs, err = c.legs(); err != nil {
			return err
		}
	}
	if err := c.assignSplits(ctx, len(legs) == 1 && !dst.Directory); err != nil {
		return err
	}
	for ; c.Leg < len(legs)-1; c.Leg++ {
		if err := c.exchange(ctx, *legs[c.Leg].exchange, c.Leg == len(legs)-2); err != nil {
			return err
		}
	}
	return c.write(ctx, dst)
}

func (c *coordinator) run(ctx context.Context, do action, receivers int) ([]report, error) {
	c.Action = do
	description, err := encode(&c.round)
	if err != nil {
		return nil, err
	}
	request := c.next
	request.Round, request.Receivers, c.next = description, receivers, Request{}
	results, err := c.schedule(ctx, request)
	if err != nil {
		return nil, err
	}
	if len(results) != c.tasks {
		return nil, errors.New("the driver did not return one report for each task")
	}
	reports := make([]report, len(results))
	for i, result := range results {
		if reports[i], err = decode[report](result); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// exchange sends the current leg's records to the tasks of the next.
func (c *coordinator) exchange(ctx context.Context, op shuffle.Op, isLast bool) (err error) {
	receivers := c.tasks
	if isLast {
		receivers = op.Partitions
	} else if op.Group == shuffle.All {
		receivers = 1
	}
	if receivers > 1 && !op.Placed() {
		if c.Route.Bounds, err = c.findBounds(ctx, receivers); err != nil {
			return err
		}
	}
	sent, err := c.send(ctx, receivers)
	if as := op.Hash.Settle(sent.Numbers); err == nil && as != 0 {
		c.Route.As = as
		sent, err = c.send(ctx, receivers)
	}
	c.Received, c.Route, c.next.Advance, c.tasks = sent, shuffle.Routing{}, true, receivers
	return err
}

func (c *coordinator) send(ctx context.Context, receivers int) (sent shuffle.Sent, err error) {
	reports, err := c.run(ctx, send, receivers)
	for _, r := range reports {
		sent.Add(r.Sent)
	}
	return sent, err
}

// findBounds returns keys that cut the leg's records into ranges of about the same size.
func (c *coordinator) findBounds(ctx context.Context, ranges int) (bounds [][]byte, err error) {
	const samplesPerRange, leastPerTask = 50, 4
	c.Samples = max(leastPerTask, samplesPerRange*ranges/c.tasks)
	reports, err := c.run(ctx, sample, 0)
	var samples []sampled
	total, passed := 0.0, 0.0
	for _, r := range reports {
		samples = append(samples, r.Samples...)
	}
	for _, s := range samples {
		total += float64(s.Weight)
	}
	slices.SortStableFunc(samples, func(a, b sampled) int { return bytes.Compare(a.Key, b.Key) })
	for _, s := range samples {
		if len(bounds) < ranges-1 && passed >= total*float64(len(bounds)+1)/float64(ranges) {
			bounds = append(bounds, s.Key)
		}
		passed += float64(s.Weight)
	}
	return bounds, err
}

// write has the last leg's tasks write their parts, under types that hold for them all.
func (c *coordinator) write(ctx context.Context, dst *output.Destination) error {
	declared, err := c.declaredSchema(ctx)
	if err != nil {
		return err
	}
	if c.Output, err = dst.Share(declared); err != nil {
		return err
	}
	if c.Leg == 0 && dst.Directory && c.job.Running.Partitions > 0 {
		if err := c.assignRuns(ctx, c.job.Running.Partitions); err != nil {
			return err
		}
	}
	var reports []report
	covered := output.Suffices(declared, c.Output.Needs)
	if covered {
		reports, err = c.run(ctx, write, 0)
	}
	if failure, _ := errors.AsType[*Failure](err); !covered || failure != nil && failure.Surprise {
		if err := c.settleTypes(ctx); err != nil {
			return err
		}
		reports, err = c.run(ctx, write, 0)
	}
	var parts []storage.Part
	for _, r := range reports {
		parts = append(parts, r.Parts...)
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	return dst.Commit(parts)
}

// declaredSchema returns the types that the current leg's records declare, by opening it with no input.
func (c *coordinator) declaredSchema(ctx context.Context) (*record.Schema, error) {
	w := worker{round: c.round}
	defer w.close()
	src, _, err := w.open(ctx, func(func([]byte, error) bool) {})
	if err != nil {
		return nil, err
	}
	return src.Schema, nil
}

func (c *coordinator) settleTypes(ctx context.Context) error {
	reports, err := c.run(ctx, survey, 0)
	var total output.Findings
	for i := range reports {
		total.Merge(&reports[i].Survey)
	}
	c.Output.Schema = total.Schema(c.Output.Schema, c.Output.Needs)
	return err
}
