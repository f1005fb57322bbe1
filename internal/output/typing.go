package output

import (
	"context"
	"errors"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/record"
)

// guessedRecords is how many records the first guess at the types rests on.
const guessedRecords = 1000

// typing is the schema that an output is written with, and how much of it the format relies on.
type typing struct {
	schema *record.Schema
	needs  fit.Needs
}

// Suffices reports whether writing can start with the declared schema, which may be nil, and no look at the records.
func Suffices(declared *record.Schema, needs fit.Needs) bool {
	return needs == fit.Needs{} || declared != nil && fit.Covers(declared, needs)
}

// surprise is a record that the schema does not hold.
type surprise struct{ error }

func (s surprise) Unwrap() error { return s.error }

func (t typing) check(b *record.Batch) error {
	if t.needs == (fit.Needs{}) {
		return nil
	}
	if err := fit.Check(t.schema, b, t.needs); err != nil {
		return surprise{err}
	}
	return nil
}

// IsSurprise reports whether writing failed at a record that a wider schema may hold.
func IsSurprise(err error) bool {
	_, surprised := errors.AsType[surprise](err)
	return surprised
}

func guess(ctx context.Context, src *engine.Source, needs fit.Needs, limit *int64) (*record.Schema, error) {
	if limit == nil || *limit > guessedRecords {
		limit = new(int64(guessedRecords))
	}
	return Survey(ctx, src, needs, 1, limit)
}

// Survey reads src, or its first limit records, and returns the types that hold for them all.
func Survey(ctx context.Context, src *engine.Source, needs fit.Needs, jobs int, limit *int64) (*record.Schema, error) {
	found, err := Find(ctx, src, needs, jobs, limit)
	if err != nil {
		return nil, err
	}
	return found.Schema(src.Schema, needs), nil
}

// Find is Survey for records that are only a part of the whole.
func Find(ctx context.Context, src *engine.Source, needs fit.Needs, jobs int, limit *int64) (total Findings, err error) {
	flow := flow{jobs: jobs, limit: limit, newSink: func() sink { return &surveySink{total: &total, needs: needs} }}
	err = flow.run(ctx, src)
	return total, err
}

// Findings is what a survey has learned so far.
type Findings struct {
	Types      fit.Survey
	HasRecords bool
}

// Merge adds the findings from later records.
func (f *Findings) Merge(later *Findings) {
	f.Types.Merge(&later.Types)
	f.HasRecords = f.HasRecords || later.HasRecords
}

// Schema returns the types that hold for all the records or, if there were none, the declared ones.
func (f *Findings) Schema(declared *record.Schema, needs fit.Needs) *record.Schema {
	switch {
	case f.HasRecords:
		return f.Types.Schema()
	case declared != nil && fit.Covers(declared, needs):
		return declared
	default:
		return fit.Closed(declared)
	}
}

type surveySink struct {
	total *Findings
	needs fit.Needs
	batch Findings
}

func (s *surveySink) take(b *record.Batch) error {
	s.batch.Types.Reset()
	err := s.batch.Types.Add(b, s.needs)
	s.batch.HasRecords = b.Len() > 0 || b.Packed // a declared schema spares it the decoding that would count it
	return err
}

func (s *surveySink) pass(int) error {
	s.total.Merge(&s.batch)
	return nil
}
