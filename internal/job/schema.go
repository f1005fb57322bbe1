package job

import (
	"context"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/record"
)

// Schema returns types that hold every record, as Parquet would be written with. Types that share nothing are an error.
func (j *Job) Schema(ctx context.Context) (*record.Schema, error) {
	src, err := j.Source(ctx)
	if err != nil {
		return nil, err
	}
	if src.Uniform && fit.Covers(src.Schema, fit.AllTypes) {
		return src.Schema, nil
	}
	src.Retain()
	schema, err := output.Survey(ctx, src, fit.AllTypes, j.Running.Jobs, nil)
	if err != nil {
		return nil, err
	}
	schema = fit.Closed(schema)
	check := engine.ProcessFunc(func(b *record.Batch, _ engine.Position) error { return fit.CheckTypes(schema, b) })
	return schema, engine.Run(ctx, src, engine.Task{Jobs: j.Running.Jobs, NewConsumer: func() engine.Consumer { return check }})
}
