package storage

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// Shared describes an Output to the processes that help to write it. It is plain data, with no secret.
type Shared struct {
	Destination string // absolute
	Home        string // the stage's path within the same file system
	Directory   bool
	Perm        fs.FileMode // of new files; 0 for the default
}

// Share returns what [Store.Join] needs. A local destination must be at the same path for every process.
func (o *Output) Share() (Shared, error) {
	t := o.target
	if _, ok := o.stage.(stream); ok {
		return Shared{}, t.shown.fail(record.Errorf(record.ErrUsage, "other processes cannot write to this one's pipe or device"))
	}
	return Shared{Destination: t.at.String(), Home: o.stage.home(), Directory: t.opts.Directory, Perm: t.fileAccess.forOtherGroup().perm}, nil
}

// Attempt is one try at writing some of a shared Output's files. They count
// only if the Output adopts them, so tries may repeat and overlap.
type Attempt struct {
	files
	name string
}

// Join starts an attempt. Its name must differ from every other attempt's, and be fit for a file.
func (s *Store) Join(ctx context.Context, shared Shared, attempt string) (*Attempt, error) {
	if !isAttemptName(attempt) {
		return nil, fmt.Errorf("%q is not a name for an attempt", attempt)
	}
	at, err := s.locate(ctx, shared.Destination)
	if err != nil {
		return nil, err
	}
	t := &target{store: s, shown: at, at: at, opts: OutputOptions{Directory: shared.Directory}, fileAccess: access{perm: shared.Perm}}
	ctx, cancel := context.WithCancelCause(ctx)
	space, err := at.fs.attach(ctx, t, shared.Home, attempt)
	if isMissing(err) {
		err = record.Errorf(fs.ErrNotExist, "the run that writes it has ended, or its storage is not shared with this machine")
	}
	if err != nil {
		cancel(err)
		return nil, at.fail(err)
	}
	return &Attempt{files: files{ctx: ctx, cancel: cancel, target: t, space: space}, name: attempt}, nil
}

func isAttemptName(name string) bool { return isRelative(name) && !strings.ContainsAny(name, `/\:`) }

// Finish waits until the attempt's files are stored, and returns them for [Output.Adopt].
func (a *Attempt) Finish() ([]Part, error) {
	defer a.Abort()
	sealed, err := a.seal()
	if err != nil {
		return nil, a.target.shown.fail(err)
	}
	parts := make([]Part, len(sealed))
	for i, part := range sealed {
		parts[i] = *part
		parts[i].Attempt = a.name
	}
	return parts, nil
}

// Abort stops writing. What was written goes when the Output ends. After Finish it does nothing.
func (a *Attempt) Abort() { a.drop() }

// Adopt makes finished files of an attempt part of the output. A name can be
// adopted or created only once. At Commit, all that was not adopted is dropped.
func (o *Output) Adopt(parts ...Part) error {
	for _, part := range parts {
		if !isAttemptName(part.Attempt) {
			return o.note(o.target.shown.fail(fmt.Errorf("%q is not from a finished attempt", part.Name)))
		}
		if err := o.claim(&part); err != nil {
			return o.note(o.target.shown.fail(err))
		}
	}
	return nil
}
