package job

import (
	"context"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/record"
)

// Schema returns types that hold every record, as Parquet would be written with. Types that share nothing are an error.
func (j *Job) Schema(ctx context.Context) (*record.Schema, error) {
	src, err := j.Source(ctx)
	if err != nil {
		return nil, err
	}
	if src.Uniform && src.Schema.Covers(record.AllTypes) {
		return src.Schema, nil
	}
	src.Retain()
	schema, err := output.Survey(ctx, src, record.AllTypes, j.Running.Jobs, nil)
	if err != nil {
		return nil, err
	}
	schema = schema.Closed()
	check := engine.ProcessFunc(func(b *record.Batch, _ engine.Position) error { return schema.CheckTypes(b) })
	return schema, engine.Run(ctx, src, engine.Task{Jobs: j.Running.Jobs, NewConsumer: func() engine.Consumer { return check }})
}
