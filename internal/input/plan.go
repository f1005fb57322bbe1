// Package input turns PATH arguments into an engine source: it lists the files,
// finds their formats, and cuts them into splits and pieces.
package input

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/hfmt/hfmt/internal/dircolumns"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// Options say how to read the inputs. They are plain data.
type Options struct {
	format.ReadOptions
	SplitSize int64 // 0: DefaultSplitSize
}

// Plan is a job's inputs. Close it when its sources have been run.
type Plan struct {
	Files []*File
	// First is the first file that has a record or, failing that, the first file. It may be nil.
	First *File
	// Empty is the paths that have no files.
	Empty []string

	ctx         context.Context // bounds reads of stored files, which outlive one pass
	store       *storage.Store
	opts        Options
	named       *format.Format     // nil: detect
	directories dircolumns.Columns // of a partitioned table
	read        atomic.Int64       // stored bytes, in the current pass

	mu   sync.Mutex
	idle []*File // open, and perhaps about to be read again
}

// Open lists the paths, and reads the header of each one's first file. A fault
// in a file is left for whoever reads that file to report.
func Open(ctx context.Context, store *storage.Store, paths []string, opts Options) (*Plan, error) {
	p, err := newPlan(ctx, store, opts)
	if err != nil {
		return nil, err
	}
	listings := make([][]storage.File, len(paths))
	var below []string
	for i, path := range paths {
		if listings[i], err = store.List(ctx, path, storage.ListOptions{}); err != nil {
			return nil, err
		}
		if len(listings[i]) == 0 {
			p.Empty = append(p.Empty, path)
		}
		for _, f := range listings[i] {
			below = append(below, belowRoot(f))
		}
	}
	p.directories = dircolumns.Discover(below)
	for _, listed := range listings {
		if err := p.add(ctx, listed); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

func belowRoot(f storage.File) string { return filepath.ToSlash(f.Relative()) }

func newPlan(ctx context.Context, store *storage.Store, opts Options) (*Plan, error) {
	opts.Jobs = engine.Jobs(opts.Jobs)
	opts.SplitSize = cmp.Or(opts.SplitSize, DefaultSplitSize)
	p := &Plan{ctx: ctx, store: store, opts: opts}
	if opts.Format == "" {
		return p, nil
	}
	named, err := format.Named(opts.Format)
	if err == nil && named.Open == nil {
		err = record.Errorf(record.ErrUsage, "the format %s can be written but not read", named.Name)
	}
	p.named = named
	return p, err
}

// add takes the files of one PATH, and finds the one that stands for them.
func (p *Plan) add(ctx context.Context, listed []storage.File) error {
	files := make([]*File, len(listed))
	for i, stored := range listed {
		files[i] = &File{File: stored, plan: p}
		if stored.Size < 0 {
			if stored.Path == "-" && p.readsStdin() {
				return record.Errorf(record.ErrUsage, "stdin (-) can be named only once")
			}
			source, err := p.store.OpenPipe(stored)
			if err != nil {
				return err
			}
			files[i].pipe = newPipe(source)
		}
		p.Files = append(p.Files, files[i])
	}
	lead, err := findLead(ctx, files)
	if lead == nil {
		return err
	}
	for _, f := range files {
		f.lead = lead
	}
	if p.First == nil || p.First.rank < lead.rank {
		p.First = lead
	}
	return nil
}

func (p *Plan) readsStdin() bool {
	for _, f := range p.Files {
		if f.Path == "-" {
			return true
		}
	}
	return false
}

// findLead returns the first file that has a record, since an empty pickle part looks like any SequenceFile.
func findLead(ctx context.Context, files []*File) (*File, error) {
	var lead *File
	for _, f := range files {
		if err := f.inspect(ctx); errors.Is(err, record.ErrUsage) || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		if lead == nil || lead.rank < f.rank {
			lead = f
		}
		if lead.rank == hasRecords {
			break
		}
	}
	return lead, nil
}

// Format returns the format of the first file.
func (p *Plan) Format() *format.Format {
	if p.First != nil {
		return p.First.Format
	}
	return cmp.Or(p.named, format.Text)
}

// Header returns what the first file's header says. It is empty if there is none.
func (p *Plan) Header() *format.File {
	if p.First != nil && p.First.Header != nil {
		return p.First.Header
	}
	return &format.File{}
}

// Stored returns the files as they were listed.
func (p *Plan) Stored() []storage.File {
	stored := make([]storage.File, len(p.Files))
	for i, f := range p.Files {
		stored[i] = f.File
	}
	return stored
}

// Size returns the stored bytes of all files, or -1 if one is a pipe.
func (p *Plan) Size() (size int64) {
	for _, f := range p.Files {
		if f.Size < 0 {
			return -1
		}
		size += f.Size
	}
	return size
}

// Progress returns about how many stored bytes the current pass has read.
func (p *Plan) Progress() int64 { return p.read.Load() }

// Close closes the files and removes any copy of a pipe.
func (p *Plan) Close() {
	for _, f := range p.Files {
		f.closeIfUnused()
		if f.pipe != nil {
			f.pipe.close()
		}
	}
}
