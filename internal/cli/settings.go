package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/job"
)

// settings are the values of the shared flags.
type settings struct {
	spec            job.Spec
	quiet           bool
	ignoreChecksums bool
	like            string

	inputFormat, outputFormat string
	defines                   []definition
}

func (s *settings) addMetadata(key, value string) {
	if s.spec.Write.Metadata == nil {
		s.spec.Write.Metadata = map[string]string{}
	}
	s.spec.Write.Metadata[key] = value
}

// settle works the flags that stand for others into the job's description.
func (a *app) settle(ctx context.Context) error {
	if err := a.applyHadoopNames(); err != nil {
		return err
	}
	read, write := &a.spec.Read, &a.spec.Write
	if err := settleReading(read); err != nil {
		return err
	}
	write.NoHeader, read.Lossy = read.NoHeader, write.Lossy
	write.KeyLayout, write.ValueLayout = read.KeyLayout, read.ValueLayout
	if a.like != "" {
		return a.applyLike(ctx)
	}
	return nil
}

func settleReading(read *input.Options) (err error) {
	if read.Header && read.NoHeader {
		return usageErrorf("--header and --no-header contradict each other")
	}
	for _, text := range []*string{&read.KeyLayout, &read.ValueLayout, &read.Columns} {
		if *text, err = textOrFile(*text); err != nil {
			return err
		}
	}
	return nil
}

// textOrFile returns an argument, or what the file holds if it is @FILE.
func textOrFile(text string) (string, error) {
	name, found := strings.CutPrefix(text, "@")
	if !found {
		return text, nil
	}
	content, err := os.ReadFile(name)
	return strings.TrimPrefix(string(content), "\ufeff"), err
}

// applyLike fills in the writing options that are not named from a SequenceFile's header.
func (a *app) applyLike(ctx context.Context) error {
	plan, err := input.Open(ctx, a.store(), []string{a.like}, input.Options{ReadOptions: format.ReadOptions{Format: format.SequenceFile.Name}})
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
		return usageErrorf("--like needs a SequenceFile, but %s is empty", a.like)
	}
	write := &a.spec.Write
	header.Inherit(&write.WriteOptions)
	write.KeyClass = cmp.Or(write.KeyClass, header.Schema.Key.Class)
	write.ValueClass = cmp.Or(write.ValueClass, header.Schema.Value.Class)
	write.DefaultFormat = format.SequenceFile.Name
	return nil
}
