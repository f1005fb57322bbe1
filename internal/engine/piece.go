package engine

import (
	"cmp"
	"context"
	"io"

	"github.com/hfmt/hfmt/record"
)

// Each reads the piece into scratch on the caller's goroutine, and gives f each batch after
// the piece's steps. The record that an error names is counted from the start of its batch.
func (p Piece) Each(ctx context.Context, scratch *record.Batch, f func(*record.Batch) error) error {
	s, own := stream{Piece: p}, steps{}
	for {
		if err := s.read(ctx, scratch); err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return nil
		} else if err != nil {
			return err
		}
		b, err := own.apply(p.stage, scratch)
		if b != nil {
			err = cmp.Or(f(b), err)
		}
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			_ = s.close() // abandoned; err says why
			return err
		}
	}
}
