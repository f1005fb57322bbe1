package job

import (
	"cmp"
	"context"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/output"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// Like fills in the writing options that are not named from a SequenceFile's header.
func Like(ctx context.Context, store *storage.Store, path string, write *output.Options) error {
	plan, err := input.Open(ctx, store, []string{path}, input.Options{ReadOptions: format.ReadOptions{Format: format.SequenceFile.Name}})
	if err != nil {
		return err
	}
	defer plan.Close()
	var header *format.File
	if plan.First != nil {
		if _, header, err = plan.First.Describe(ctx); err != nil {
			return err
		}
	}
	if header == nil {
		return record.Errorf(record.ErrUsage, "--like needs a SequenceFile, but %s is empty", path)
	}
	header.Inherit(&write.WriteOptions)
	write.KeyClass = cmp.Or(write.KeyClass, header.Schema.Key.Class)
	write.ValueClass = cmp.Or(write.ValueClass, header.Schema.Value.Class)
	write.DefaultFormat = format.SequenceFile.Name
	return nil
}
