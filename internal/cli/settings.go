package cli

import (
	"context"
	"os"
	"strings"

	"github.com/hfmt/hfmt/codec"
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
	if c, _ := codec.Lookup(write.Compression); c != nil {
		return usageErrorf("%s is a codec, and --compression takes none, record or block; use --codec %[1]s", write.Compression)
	}
	write.NoHeader, read.Lossy = read.NoHeader, write.Lossy
	write.KeyLayout, write.ValueLayout = read.KeyLayout, read.ValueLayout
	if a.like != "" {
		return job.Like(ctx, a.store(), a.like, write)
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
	if text = strings.TrimPrefix(string(content), "\ufeff"); err == nil && strings.TrimSpace(text) == "" {
		err = usageErrorf("the file %s is empty", name)
	}
	return text, err
}
