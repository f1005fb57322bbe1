package salvage

import (
	"bytes"
	"context"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// identify finds each input's format. A SequenceFile that has lost its header
// must not pass for text: its neighbours give it away, or its runs of zero bytes.
func identify(ctx context.Context, store *storage.Store, j *job.Job, useSidecars bool) ([]*file, error) {
	files := make([]*file, len(j.Plan.Files))
	directories := j.Plan.Whole().Directories
	err := inParallel(ctx, j, len(files), func(ctx context.Context, i int) error {
		in := j.Plan.Files[i]
		f := &file{File: in.File, store: store, opts: &j.Read.ReadOptions, report: &Report{Size: in.Size}, directories: directories}
		f.format, _, _ = in.Describe(ctx) // examine meets any fault again
		if f.isTextByDefault() && f.startsBinary(ctx) {
			f.format = format.SequenceFile
		}
		files[i], f.NoSidecar = f, f.NoSidecar || !useSidecars
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	framedIn := map[string]*format.Format{}
	for _, f := range files {
		if isFramed(f.format) {
			framedIn[f.Root] = f.format
		}
	}
	for _, f := range files {
		if beside := framedIn[f.Root]; beside != nil && f.isTextByDefault() {
			f.format = beside
		}
	}
	return files, nil
}

// isTextByDefault reports whether the file is taken for text only because nothing says otherwise.
func (f *file) isTextByDefault() bool {
	byExtension, compression := format.ForPath(f.Path)
	return f.format == format.Text && f.opts.Format == "" && f.opts.Encoding == "" && byExtension == nil && compression == nil
}

func (f *file) startsBinary(ctx context.Context) bool {
	at, err := f.store.Open(ctx, f.File)
	if err != nil {
		return false
	}
	defer at.Close() //nolint:errcheck // it was only read
	return bytes.Contains(view{at, f.Size, &err}.peek(0, format.HeadSize), []byte{0, 0, 0})
}

// isFramed reports whether a format is stored as a SequenceFile.
func isFramed(f *format.Format) bool {
	return f == format.SequenceFile || f == format.MapFile || packedEncoding(f.Name, record.Limits{}) != nil
}

// defaultFormat is the input's, except that pickles and Java objects are copied as the SequenceFiles that they are.
func defaultFormat(files []*file, dst string) string {
	for _, f := range files {
		switch {
		case f.Size == 0:
		case isFramed(f.format) && (f.format != format.MapFile || dst == storage.Stdio):
			return format.SequenceFile.Name
		default:
			return f.format.Name
		}
	}
	return ""
}
