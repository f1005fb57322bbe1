package output

import (
	"context"
	"errors"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// Save writes every record of src, and commits.
//
// Where the format needs types that src does not declare, they are guessed from
// the first records. On a surprise, Save surveys them all and starts over. A
// stream cannot start over, so there the survey comes first.
func (d *Destination) Save(ctx context.Context, src *engine.Source) error {
	types := typing{schema: src.Schema}
	if d.Format.Needs != nil {
		types.needs = d.Format.Needs(&d.WriteOptions, src.Schema)
	}
	declared := types.needs == record.Needs{} || src.Schema != nil && src.Schema.Covers(types.needs)
	settled := types.needs == record.Needs{} || declared && src.Uniform
	if !settled || d.Runs > 1 {
		src.Retain()
	}
	ends, err := d.runEnds(ctx, src)
	if err != nil {
		return err
	}
	if !settled && !d.final {
		if !declared {
			types.schema, err = guess(ctx, src, types.needs)
		}
		if err == nil {
			err = d.write(ctx, src, types, ends)
		}
		if _, surprised := errors.AsType[surprise](err); !surprised {
			return err
		}
		if err = d.startOver(); err != nil {
			return err
		}
	}
	if !settled {
		if types.schema, err = Survey(ctx, src, types.needs, d.Jobs, d.Limit); err != nil {
			return err
		}
	}
	return d.write(ctx, src, types, ends)
}

// runEnds returns the record counts at which each part but the last ends.
func (d *Destination) runEnds(ctx context.Context, src *engine.Source) ([]int64, error) {
	if d.Runs <= 1 {
		return nil, nil
	}
	total, err := engine.Count(ctx, src, d.Jobs)
	if d.Limit != nil {
		total = min(total, *d.Limit)
	}
	ends, runs := make([]int64, d.Runs-1), int64(d.Runs)
	for i := range ends {
		n := int64(i + 1)
		ends[i] = total/runs*n + total%runs*n/runs // total*n/runs, without overflow
	}
	return ends, err
}

func (d *Destination) write(ctx context.Context, src *engine.Source, types typing, ends []int64) error {
	target, err := d.Format.Target(&d.WriteOptions, types.schema)
	if err != nil {
		return err
	}
	if err := d.writeParts(ctx, src, target, types, ends); err != nil || d.stored == nil {
		return err
	}
	return d.stored.Commit()
}
