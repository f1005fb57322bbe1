package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hfmt/hfmt/record"
)

// successName is the empty file that marks a job's directory as complete.
const successName = "_SUCCESS"

// OutputOptions says what an Output is, and what it may replace.
type OutputOptions struct {
	Directory bool   // a directory of files, not one file
	NoSuccess bool   // a directory gets no _SUCCESS
	Overwrite bool   // replace a file, or a job's output directory
	Inputs    []File // a directory that holds one of these is never replaced
}

// Part is a file that is written but not yet visible. It is plain data.
type Part struct {
	Name    string
	Attempt string   `json:",omitempty"` // empty if the Output's own process wrote it
	Upload  string   `json:",omitempty"` // on S3, the multipart upload
	ETags   []string `json:",omitempty"` // and its pieces
}

// Output is a destination being written. Nothing of it shows until Commit.
type Output struct {
	files
	stage  stage
	caller context.Context // tidying up outlasts the files' context, and this one by a little
	finish sync.Mutex
	ended  bool
}

// Begin starts writing dst. The caller must end with Commit or Abort. A stream,
// as [IsStream] finds it, is written at once and cannot be taken back.
func (s *Store) Begin(ctx context.Context, dst string, opts OutputOptions) (*Output, error) {
	if dst == "" {
		return nil, record.Errorf(record.ErrUsage, "the destination is empty")
	}
	at, err := s.locate(ctx, dst)
	if err != nil {
		return nil, err
	}
	t := &target{store: s, shown: at, opts: opts}
	caller := ctx
	ctx, cancel := context.WithCancelCause(ctx)
	var st stage
	if IsStream(dst) {
		st, err = s.beginStream(t)
	} else if err = t.prepare(ctx); err == nil {
		st, err = at.fs.begin(ctx, t)
	}
	if err != nil {
		cancel(err)
		return nil, at.fail(err)
	}
	return &Output{files: files{ctx: ctx, cancel: cancel, target: t, space: st}, stage: st, caller: caller}, nil
}

// Commit makes the files the destination. Every writer must have been closed
// without an error. If Commit fails, the Output is aborted.
func (o *Output) Commit() error {
	return o.commit(func(parts []*Part) error { return o.target.shown.fail(o.stage.publish(o.ctx, parts)) })
}

// CommitBy ends a local Output another way: move is given the hidden directory
// that holds the complete files, and takes those that it wants. The destination is not made.
func (o *Output) CommitBy(move func(staged string) error) error {
	return o.commit(func(parts []*Part) error {
		s, ok := o.stage.(*treeStage)
		if !ok || o.target.at.remote {
			return o.target.shown.fail(errors.ErrUnsupported)
		}
		if err := s.complete(o.ctx, parts); err != nil {
			return o.target.shown.fail(err)
		}
		return move(s.root)
	})
}

func (o *Output) commit(publish func([]*Part) error) error {
	o.finish.Lock()
	defer o.finish.Unlock()
	if o.ended {
		return o.target.shown.fail(errEnded)
	}
	defer o.end()
	if _, inPlace := o.stage.(stream); !inPlace && !o.target.opts.Directory && len(o.names) == 0 {
		_ = closed(o.Create("")) // a failure shows in seal
	}
	parts, err := o.seal()
	if err != nil {
		return o.target.shown.fail(err)
	}
	return publish(parts)
}

// Abort drops what was written and leaves the destination as it was. After Commit it does nothing.
func (o *Output) Abort() {
	o.finish.Lock()
	defer o.finish.Unlock()
	if !o.ended {
		o.end()
	}
}

func (o *Output) end() {
	o.ended = true
	o.drop()
	ctx, cancel := withGrace(o.caller)
	defer cancel()
	o.stage.discard(ctx)
}

// closed leaves a new file empty.
func closed(w io.WriteCloser, err error) error {
	if err != nil {
		return err
	}
	return w.Close()
}

var errEnded = errors.New("the output is already committed or aborted")

// files keeps account of what is written to a workspace.
type files struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	target *target
	space  workspace

	mu      sync.Mutex
	names   map[string]bool
	parts   []*Part // those that publishing needs to hear of
	writing map[*partWriter]struct{}
	err     error // the first failure; it rules out a commit
}

// Create starts a file: "" for the one file, or a path within a directory, such
// as "part-00000". It may be called concurrently. The writer has no buffer.
func (f *files) Create(name string) (io.WriteCloser, error) {
	at := f.target.shown
	if name != "" {
		at = at.child(name)
	}
	part := &Part{Name: name}
	if err := f.claim(part); err != nil {
		return nil, at.fail(err)
	}
	inner, err := f.space.create(f.ctx, part)
	if err != nil {
		return nil, f.note(at.fail(err))
	}
	w := &partWriter{inner: inner, files: f, at: at}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writing[w] = struct{}{}
	return w, nil
}

func (f *files) claim(part *Part) error {
	valid := part.Name == ""
	if f.target.opts.Directory {
		valid = isRelative(part.Name)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.err != nil:
		return f.err
	case !valid:
		return fmt.Errorf("%q is not a name for a file of this output", part.Name)
	case f.names[part.Name]:
		return record.Errorf(fs.ErrExist, "%q is written twice", part.Name)
	case f.names == nil:
		f.names, f.writing = map[string]bool{}, map[*partWriter]struct{}{}
	}
	f.names[part.Name] = true
	if _, inTree := f.space.(*treeStage); !inTree || part.Attempt != "" { // a tree's own files go with its root
		f.parts = append(f.parts, part)
	}
	return context.Cause(f.ctx)
}

func (f *files) note(err error) error {
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.err = cmp.Or(f.err, err)
	}
	return err
}

// seal returns the parts by name, if all of them are whole.
func (f *files) seal() ([]*Part, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := cmp.Or(f.err, context.Cause(f.ctx)); err != nil {
		return nil, err
	}
	f.err = errEnded
	if len(f.writing) > 0 {
		return nil, errors.New("a file is still being written")
	}
	if err := f.space.flush(); err != nil {
		return nil, err
	}
	slices.SortFunc(f.parts, func(a, b *Part) int { return strings.Compare(a.Name, b.Name) })
	return f.parts, nil
}

// drop gives up the files that are still open.
func (f *files) drop() {
	f.mu.Lock()
	f.err = errEnded
	open := slices.Collect(maps.Keys(f.writing))
	f.mu.Unlock()
	f.cancel(errEnded) // so that closing waits for nothing
	for _, w := range open {
		_ = w.Close()
	}
}

// partWriter names its file in errors, and tells its files how it ended.
type partWriter struct {
	inner io.WriteCloser
	files *files
	at    location
	once  sync.Once
	err   error
}

func (w *partWriter) Write(p []byte) (int, error) {
	n, err := w.inner.Write(p)
	return n, w.files.note(w.at.fail(err))
}

func (w *partWriter) Close() error {
	w.once.Do(func() {
		w.err = w.files.note(w.at.fail(w.inner.Close()))
		w.files.mu.Lock()
		defer w.files.mu.Unlock()
		delete(w.files.writing, w)
	})
	return w.err
}
