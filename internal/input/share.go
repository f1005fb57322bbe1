package input

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/hfmt/hfmt/internal/dircolumns"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// Whole is what a plan has found out about all its inputs together. It is plain data.
type Whole struct {
	Schema      *record.Schema
	Directories dircolumns.Columns
}

// Share is some of a plan's splits, with their files, for another process to read. It is plain data.
type Share struct {
	Files  []SharedFile
	Splits []Split
}

// SharedFile is a file, and the one that stands for those of its PATH.
type SharedFile struct {
	File                 storage.File
	LeadPath, LeadFormat string // empty if none has any bytes
}

// Whole returns what every Share of the plan needs beside it.
func (p *Plan) Whole() Whole { return Whole{p.Header().Schema, p.directories} }

// Share describes the given splits, with absolute paths.
func (p *Plan) Share(splits []Split) (share Share, err error) {
	for i, split := range splits {
		if i == 0 || split.File != splits[i-1].File {
			shared, err := p.Files[split.File].share()
			if err != nil {
				return share, err
			}
			share.Files = append(share.Files, shared)
		}
		share.Splits = append(share.Splits, Split{len(share.Files) - 1, split.Start, split.End})
	}
	return share, nil
}

func (f *File) share() (shared SharedFile, err error) {
	if f.pipe != nil {
		return shared, f.locate(record.Errorf(record.ErrUsage, "a cluster cannot read this machine's pipe; save it where the workers can reach it"))
	}
	if shared.File = f.File; f.lead.rank != hasNoBytes {
		shared.LeadPath, shared.LeadFormat = f.lead.Path, f.lead.Format.Name
	}
	if storage.IsRemote(f.Path) || strings.HasPrefix(f.Path, "file:") {
		return shared, nil
	}
	if shared.File.Path, err = filepath.Abs(f.Path); err == nil {
		shared.File.Root, err = filepath.Abs(f.Root)
	}
	return shared, err
}

// OpenShare returns a plan of a share's files, to be read by [Plan.SourceOf] its splits.
func OpenShare(ctx context.Context, store *storage.Store, whole Whole, share Share, opts Options) (*Plan, error) {
	p, err := newPlan(ctx, store, opts)
	if err != nil {
		return nil, err
	}
	p.directories, p.First = whole.Directories, &File{Header: &format.File{Schema: whole.Schema}}
	for _, shared := range share.Files {
		f := &File{File: shared.File, plan: p}
		if shared.LeadFormat != "" {
			f.lead = &File{File: storage.File{Path: shared.LeadPath}, rank: hasRecords}
			if f.lead.Format, err = format.Named(shared.LeadFormat); err != nil {
				return nil, err
			}
		}
		p.Files = append(p.Files, f)
	}
	return p, nil
}
