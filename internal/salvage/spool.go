package salvage

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/storage"
)

// spool holds copies of the inputs that are pipes, since a salvage looks back and ahead.
type spool struct {
	dir   string
	names map[string]string // of each copy's pipe
}

// spoolPipes replaces the pipes among spec's inputs with copies.
func spoolPipes(ctx context.Context, store *storage.Store, spec *job.Spec) (s spool, err error) {
	spec.Inputs, s.names = slices.Clone(spec.Inputs), map[string]string{}
	for i, path := range spec.Inputs {
		if storage.IsRemote(path) {
			continue
		}
		files, err := store.List(ctx, path, storage.ListOptions{})
		if err != nil {
			return s, err
		}
		if len(files) == 1 && files[0].Size == storage.PipeSize {
			if spec.Inputs[i], err = s.add(ctx, store, files[0]); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

func (s *spool) add(ctx context.Context, store *storage.Store, f storage.File) (path string, err error) {
	if s.dir == "" {
		if s.dir, err = os.MkdirTemp("", "hfmt-salvage-"); err != nil {
			return "", err
		}
	}
	path = filepath.ToSlash(filepath.Join(s.dir, strconv.Itoa(len(s.names))+filepath.Base(f.Path)))
	if s.names[path] = f.Path; f.Path == storage.Stdio {
		s.names[path] = "stdin"
	}
	copied, err := os.Create(path)
	if err != nil {
		return "", err
	}
	done := make(chan error, 1)
	go func() { done <- copyPipe(copied, store, f) }() // a silent pipe must not hold up a cancellation
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	return path, cmp.Or(err, copied.Close())
}

func copyPipe(dst io.Writer, store *storage.Store, f storage.File) error {
	pipe, err := store.OpenPipe(f)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, pipe)
	return cmp.Or(err, pipe.Close())
}

func (s spool) remove() {
	if s.dir != "" {
		os.RemoveAll(s.dir)
	}
}
