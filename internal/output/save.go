package output

import (
	"context"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/record"
)

// Save writes every record of src, and commits.
//
// Where the format needs types that src does not declare, they are guessed from
// the first records. On a surprise, Save surveys them all and starts over. A
// stream cannot start over, so there the survey comes first.
func (d *Destination) Save(ctx context.Context, src *engine.Source) error {
	types := typing{src.Schema, d.needs(src.Schema)}
	declared := Suffices(src.Schema, types.needs)
	settled := types.needs == fit.Needs{} || declared && src.Uniform
	if !settled || d.Runs > 1 {
		src.Retain()
	}
	ends, err := d.runEnds(ctx, src)
	if err != nil {
		return err
	}
	if !settled && !d.final {
		if !declared {
			types.schema, err = guess(ctx, src, types.needs, d.Limit)
		}
		if err == nil {
			err = d.write(ctx, src, types, ends)
		}
		if !IsSurprise(err) {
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
	ends := make([]int64, d.Runs-1)
	for i := range ends {
		ends[i] = RunEnd(total, i, d.Runs)
	}
	return ends, err
}

// RunEnd returns where run i ends, when total records are cut into runs as Spark's parallelize cuts them.
func RunEnd(total int64, i, runs int) int64 {
	n, all := int64(i+1), int64(runs)
	return total/all*n + total%all*n/all // total*n/all, without overflow
}

func (d *Destination) needs(declared *record.Schema) fit.Needs {
	if d.Format.Needs == nil {
		return fit.Needs{}
	}
	return d.Format.Needs(&d.WriteOptions, declared)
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
