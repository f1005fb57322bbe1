package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// app is one run of the command: its streams, its flags' values and what it has opened.
type app struct {
	stdin  io.Reader
	stdout *stdout
	stderr io.Writer

	settings
	mayComplete bool // a shell may be asking for completions
	started     bool // the command line was accepted
	cramped     bool // "ulimit -v" lowered a limit on size
	storage     *storage.Store
	progress    *progress
	jobs        []*job.Job
}

// store returns the file systems, which connect only when a path needs them.
func (a *app) store() *storage.Store {
	if a.storage == nil {
		a.storage = storage.New(a.storageOptions())
	}
	return a.storage
}

func (a *app) storageOptions() storage.Options {
	return storage.Options{Stdin: a.stdin, Stdout: a.stdout, IgnoreChecksums: a.ignoreChecksums}
}

// open opens a job on paths with the flags' settings. It is closed when the command ends.
func (a *app) open(ctx context.Context, paths []string) (*job.Job, error) {
	spec := a.spec
	if len(paths) > 0 {
		spec.Inputs = paths
	}
	if len(spec.Inputs) == 0 {
		return nil, usageErrorf("name a PATH to read, or - for stdin")
	}
	return a.openJob(ctx, spec)
}

// records opens a job on paths, and returns its records after the transforms, with a bar for their progress.
func (a *app) records(ctx context.Context, paths []string) (*job.Job, *engine.Source, error) {
	j, err := a.open(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	a.showProgress(j.Plan)
	src, err := j.Source(ctx)
	return j, src, err
}

func (a *app) openJob(ctx context.Context, spec job.Spec) (*job.Job, error) {
	j, err := job.Open(ctx, a.store(), spec)
	if err == nil {
		a.jobs = append(a.jobs, j)
	}
	return j, err
}

func (a *app) close() {
	a.stopProgress()
	for _, j := range a.jobs {
		j.Close()
	}
	if a.storage != nil {
		a.storage.Close()
	}
}

// say prints a message. Names in it come from files, so they get no control of the terminal.
func (a *app) say(format string, args ...any) {
	message := appendEscaped(nil, []byte(storage.Redact("hfmt: "+fmt.Sprintf(format, args...)+"\n")))
	if !a.progress.print(message) {
		_, _ = a.stderr.Write(message) // there is nowhere else to say it
	}
}

// note is say for what --quiet leaves out.
func (a *app) note(format string, args ...any) {
	if !a.quiet {
		a.say(format, args...)
	}
}

// report prints a fault, and any advice on it.
func (a *app) report(err error) {
	a.say("%v", err)
	a.advise(err)
}

// advise says what the faults' own messages cannot.
func (a *app) advise(faults ...error) {
	if slices.ContainsFunc(faults, a.isDamage) {
		a.say("'hfmt salvage PATH DST' copies the records that are still sound")
	}
	if a.cramped && errors.Is(errors.Join(faults...), record.ErrLimit) {
		a.say("the limits on size are lowered to the memory that 'ulimit -v' leaves")
	}
}

// isDamage reports whether salvage can help with err. It cannot with a file that
// may be of another kind, or with records that a layout fails to describe.
func (a *app) isDamage(err error) bool {
	located, ok := errors.AsType[*record.Error](err)
	described := a.spec.Read.KeyLayout+a.spec.Read.ValueLayout+a.spec.Read.Encoding != ""
	if !ok || errors.Is(err, record.ErrUnsupported) || located.Record > 0 && described {
		return false
	}
	return errors.Is(err, record.ErrCorrupt) || errors.Is(err, record.ErrTruncated)
}
