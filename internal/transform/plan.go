package transform

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/expression"
	"github.com/hfmt/hfmt/internal/partition"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// Stage is the steps that look at one record at a time, and the shuffle that follows them.
type Stage struct {
	// Shuffle is nil in the last stage, and only there. All shuffles but the last have one part.
	Shuffle *shuffle.Op

	narrow []narrowStep
}

// narrowStep adds a step to a source, lazily.
type narrowStep func(*engine.Source) *engine.Source

// Narrow returns src after the stage's steps, ready for its shuffle.
func (s *Stage) Narrow(src *engine.Source) *engine.Source {
	for _, step := range s.narrow {
		src = step(src)
	}
	return src
}

// Plan checks the steps, and cuts them into stages, which can run in different processes.
func Plan(steps []Step, opts Options) ([]Stage, error) {
	rule, err := partition.Named(opts.Partitioner)
	if err != nil {
		return nil, err
	}
	if opts.Partitions < 0 || opts.Memory < 0 || opts.Jobs < 0 {
		return nil, record.Errorf(record.ErrUsage, "--partitions, --memory and --jobs cannot be negative")
	}
	descending, err := findDescending(steps)
	if err != nil {
		return nil, err
	}
	p := planner{Options: opts, stages: []Stage{{}}}
	for i, step := range steps {
		if err := p.add(step, descending[i]); err != nil {
			return nil, record.Errorf(record.ErrUsage, "%s: %w", step, err)
		}
	}
	p.placeLast(rule)
	return p.stages, nil
}

// String returns the step as it is typed, but shortened.
func (s Step) String() string {
	const shown = 60
	switch arg := []rune(s.Arg); {
	case len(arg) == 0:
		return "--" + s.Op
	case len(arg) > shown:
		return fmt.Sprintf("--%s '%s...'", s.Op, string(arg[:shown]))
	default:
		return fmt.Sprintf("--%s '%s'", s.Op, s.Arg)
	}
}

func (s Step) isSort() bool { return s.Op == opSortByKey || s.Op == opSortBy }

// findDescending marks the sort that each --desc is for: the last before it, or else the first after it.
func findDescending(steps []Step) ([]bool, error) {
	descending, sort := make([]bool, len(steps)), slices.IndexFunc(steps, Step.isSort)
	for i, step := range steps {
		switch {
		case step.isSort():
			sort = i
		case step.Op == opDesc && sort < 0:
			return nil, record.Errorf(record.ErrUsage, "--desc needs --sort-by-key or --sort-by")
		case step.Op == opDesc:
			descending[sort] = true
		}
	}
	return descending, nil
}

type planner struct {
	Options
	stages []Stage
	// rekeyed says that a step since the last shuffle may have changed the keys, and byKey that it sorted by them.
	rekeyed, byKey bool
}

func (p *planner) addNarrow(step narrowStep) {
	last := &p.stages[len(p.stages)-1]
	last.narrow = append(last.narrow, step)
}

func (p *planner) addShuffle(op shuffle.Op) {
	op.Partitions = 1
	p.stages[len(p.stages)-1].Shuffle = &op
	p.stages, p.rekeyed, p.byKey = append(p.stages, Stage{}), false, false
}

func (p *planner) add(step Step, descending bool) error {
	switch step.Op {
	case opWhere, opMap, opFlatMap, opKey, opValue, opSortBy:
		return p.addExpression(step, descending)
	case opReduceByKey, opReduce:
		return p.addReduce(step)
	case opCountByValue:
		p.addShuffle(shuffle.Op{Group: shuffle.EachValue, Combiner: shuffle.Count})
	case opDistinct:
		p.addShuffle(shuffle.Op{Group: shuffle.Distinct})
	case opSortByKey:
		p.addShuffle(shuffle.Op{Order: shuffle.ByKey, Descending: descending})
		p.byKey = true
	case opDesc:
	default:
		return errors.New("there is no such transform")
	}
	return nil
}

func (p *planner) addExpression(step Step, descending bool) error {
	program, err := expression.Compile(step.Arg, p.Limits)
	if err != nil {
		return err
	}
	switch e := (expressionStep{step, program, p.Limits}); step.Op {
	case opSortBy:
		p.addShuffle(shuffle.Op{Order: e.newOrder, Descending: descending})
	case opWhere:
		p.addNarrow(e.filter)
	default:
		p.addNarrow(e.derive)
		p.rekeyed = p.rekeyed || step.Op != opValue
	}
	return nil
}

func (p *planner) addReduce(step Step) error {
	combiners := map[string]func() shuffle.Combiner{"sum": shuffle.Sum, "min": shuffle.Min, "max": shuffle.Max, "count": shuffle.Count}
	op := shuffle.Op{Group: shuffle.EachKey, Combiner: combiners[step.Arg]}
	if op.Combiner == nil {
		return errors.New("want sum, min, max or count")
	}
	if step.Op == opReduce {
		op.Group, op.ZeroIfEmpty = shuffle.All, step.Arg == "sum" || step.Arg == "count"
	}
	p.addShuffle(op)
	return nil
}

// placeLast gives the last shuffle the output's parts. It adds one that only places
// the records, if the keys that must be placed are not the ones that the last shuffle sees.
func (p *planner) placeLast(rule partition.Rule) {
	named := p.Partitioner != ""
	if !named && len(p.stages) == 1 {
		return
	}
	if named && (len(p.stages) == 1 || p.rekeyed) {
		p.addShuffle(shuffle.Op{})
	}
	op := p.stages[len(p.stages)-2].Shuffle
	if op.Partitions = p.Partitions; op.Group == shuffle.All {
		op.Partitions = max(p.Partitions, 1)
	}
	if named || op.Group != 0 {
		op.Hash = rule
	}
	if class, err := writable.Lookup(p.KeyClass, ""); err == nil && !class.Opaque() && !p.rekeyed {
		keyClass{class, p.Limits}.applyTo(op, p.byKey)
	}
}
