package lazy

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// Action is one run of a plan, and owns all that the run opens. One goroutine
// prepares it; Ctx and Cancel are for any.
type Action struct {
	Options // with the defaults filled in
	Ctx     context.Context
	Cancel  context.CancelCauseFunc
	Store   *storage.Store
	// KeepsGroups says that groups outlive the action, and so must be in memory.
	KeepsGroups bool

	inputs  map[*Input]*listing
	held    []Held
	closers []func()
	cushion cushion
}

// Held is something that an action keeps for as long as its records are needed.
type Held interface {
	// Beside returns opts with the memory that is left.
	Beside(opts shuffle.Options) shuffle.Options
	Close() error
}

// Run lists the files of node, calls do, and then frees all that it opened.
// A cancellation whose cause is [engine.ErrStop] is no error.
func Run(ctx context.Context, node *Node, do func(*Action) error) error {
	opts := node.Options
	if opts.Jobs < 0 || opts.Memory < 0 {
		return record.Errorf(record.ErrUsage, "neither Jobs nor Memory can be negative")
	}
	opts.Jobs, opts.Memory = engine.Jobs(opts.Jobs), cmp.Or(opts.Memory, shuffle.DefaultMemory)
	a := &Action{Options: opts, Store: storage.New(storage.Options{}), inputs: map[*Input]*listing{}}
	a.Ctx, a.Cancel = context.WithCancelCause(ctx)
	defer a.close()
	err := context.Cause(a.Ctx)
	if err == nil {
		err = node.List(a)
	}
	if err == nil {
		err = do(a)
	}
	if errors.Is(err, engine.ErrStop) {
		return nil
	}
	if located, ok := errors.AsType[*record.Error](err); ok && located.Path == "" {
		located.Record = 0 // it counts in no file
	}
	return err
}

func (a *Action) close() {
	a.Cancel(nil)
	a.Release(0)
	for _, f := range slices.Backward(a.closers) {
		f()
	}
	a.Store.Close()
}

// Defer has f called when the action ends.
func (a *Action) Defer(f func()) { a.closers = append(a.closers, f) }

// Hold keeps h until the action ends, or until Release.
func (a *Action) Hold(h Held) { a.held = append(a.held, h) }

// Mark returns a value for Release.
func (a *Action) Mark() int { return len(a.held) }

// Release closes what has been held since the mark.
func (a *Action) Release(mark int) {
	for _, h := range slices.Backward(a.held[mark:]) {
		_ = h.Close() // only temporary data is lost
	}
	a.held = slices.Delete(a.held, mark, len(a.held))
}

// Budget returns what a shuffle may use beside all that is held.
func (a *Action) Budget() shuffle.Options {
	opts := shuffle.Options{Jobs: a.Jobs, Memory: a.Memory, TempDir: a.TempDir}
	for _, h := range a.held {
		opts = h.Beside(opts)
	}
	return opts
}

// Input is files to read.
type Input struct {
	Path            string
	Options         input.Options
	IgnoreChecksums bool
}

type listing struct {
	plan *input.Plan
	uses int
}

// Node returns the node that reads the files.
func (in *Input) Node() *Node {
	return &Node{
		List: func(a *Action) error {
			l, err := a.list(in)
			if err == nil {
				l.uses++
			}
			return err
		},
		Records: func(a *Action) (*engine.Source, error) {
			l, err := a.list(in)
			if err != nil {
				return nil, err
			}
			src, err := l.plan.Source(a.Ctx)
			if l.uses > 1 {
				src.Retain()
			}
			return src, err
		},
	}
}

// list lists an input once, so that every step of the action sees the same files.
func (a *Action) list(in *Input) (*listing, error) {
	if known := a.inputs[in]; known != nil {
		return known, nil
	}
	store, opts := a.Store, in.Options
	if in.IgnoreChecksums {
		store = storage.New(storage.Options{IgnoreChecksums: true})
		a.Defer(store.Close)
	}
	opts.Jobs = a.Jobs
	plan, err := input.Open(a.Ctx, store, []string{in.Path}, opts)
	if err != nil {
		return nil, err
	}
	a.Defer(plan.Close)
	a.inputs[in] = &listing{plan: plan}
	return a.inputs[in], nil
}

// Files returns the files that the action reads.
func (a *Action) Files() (files []storage.File) {
	for _, l := range a.inputs {
		files = append(files, l.plan.Stored()...)
	}
	return files
}
