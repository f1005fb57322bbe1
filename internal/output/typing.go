package output

import (
	"context"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/record"
)

// guessedRecords is how many records the first guess at the types rests on.
const guessedRecords = 1000

// typing is the schema that an output is written with, and how much of it the format relies on.
type typing struct {
	schema *record.Schema
	needs  record.Needs
}

// surprise is a record that the schema does not hold.
type surprise struct{ error }

func (s surprise) Unwrap() error { return s.error }

func (t typing) check(b *record.Batch) error {
	if t.needs == (record.Needs{}) {
		return nil
	}
	if err := t.schema.Check(b, t.needs); err != nil {
		return surprise{err}
	}
	return nil
}

func guess(ctx context.Context, src *engine.Source, needs record.Needs) (*record.Schema, error) {
	return Survey(ctx, src, needs, 1, new(int64(guessedRecords)))
}

// Survey reads src, or its first limit records, and returns the types that hold for them all.
func Survey(ctx context.Context, src *engine.Source, needs record.Needs, jobs int, limit *int64) (*record.Schema, error) {
	var total surveyTotal
	flow := flow{jobs: jobs, limit: limit, newSink: func() sink { return &surveySink{total: &total, needs: needs} }}
	if err := flow.run(ctx, src); err != nil {
		return nil, err
	}
	switch {
	case total.sawRecords:
		return total.Schema(), nil
	case src.Schema != nil && src.Schema.Covers(needs):
		return src.Schema, nil
	default:
		return src.Schema.Closed(), nil
	}
}

type surveyTotal struct {
	record.Survey
	sawRecords bool
}

type surveySink struct {
	total      *surveyTotal
	needs      record.Needs
	batch      record.Survey
	hasRecords bool
}

func (s *surveySink) take(b *record.Batch) error {
	s.batch.Reset()
	err := s.batch.Add(b, s.needs)
	s.hasRecords = b.Len() > 0 || b.Packed // a declared schema spares it the decoding that would count it
	return err
}

func (s *surveySink) pass(int) error {
	s.total.Merge(&s.batch)
	s.total.sawRecords = s.total.sawRecords || s.hasRecords
	return nil
}
