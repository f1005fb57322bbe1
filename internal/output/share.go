package output

import (
	"context"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// Shared is a Destination as the processes that write its parts know it. It is plain data.
type Shared struct {
	Options Options
	Storage storage.Shared
	Needs   fit.Needs
	Schema  *record.Schema
}

// Share describes the destination for records with the given declared schema.
// If that does not cover the result's Needs, survey the records and replace it.
func (d *Destination) Share(declared *record.Schema) (Shared, error) {
	if d.Limit != nil {
		return Shared{}, record.Errorf(record.ErrUsage, "the first records need no cluster; show them with hfmt cat")
	}
	stored, err := d.stored.Share()
	return Shared{Options: d.Options, Storage: stored, Needs: d.needs(declared), Schema: declared}, err
}

// Commit makes the given parts, from [Shared.Write], the destination.
func (d *Destination) Commit(parts []storage.Part) error {
	if err := d.stored.Adopt(parts...); err != nil {
		return err
	}
	return d.stored.Commit()
}

// Portion is what one process writes: src's partitions as parts from First on
// or, if Take is set, that many records after the first Skip as one part.
type Portion struct {
	First, Jobs int
	Skip        int64
	Take        *int64
}

// Write is one attempt at a portion of the output. Its parts count only if they are committed.
func (s Shared) Write(ctx context.Context, store *storage.Store, attempt string, src *engine.Source, portion Portion) ([]storage.Part, error) {
	s.Options.Jobs, s.Options.Limit = portion.Jobs, portion.Take
	d, err := newDestination(s.Storage.Destination, s.Storage.Directory, s.Options)
	if err != nil {
		return nil, err
	}
	target, err := d.Format.Target(&d.WriteOptions, s.Schema)
	if err != nil {
		return nil, err
	}
	joined, err := store.Join(ctx, s.Storage, attempt)
	if err != nil {
		return nil, err
	}
	defer joined.Abort()
	d.files, d.firstPart, d.skip = joined, portion.First, portion.Skip
	if err := d.writeParts(ctx, src, target, typing{s.Schema, s.Needs}, nil); err != nil {
		return nil, err
	}
	return joined.Finish()
}
