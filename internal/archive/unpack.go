package archive

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// UnpackOptions tune [Unpack].
type UnpackOptions struct {
	Overwrite bool
	Jobs      int
	Inputs    []storage.File // the files that are being read
}

// Unpack writes each record's value to the file below dir that its key names.
// No file shows until all are written. A local dir may exist already: the files
// are then moved into it, once it is known that none replaces another unasked.
func Unpack(ctx context.Context, store *storage.Store, src *engine.Source, dir string, opts UnpackOptions) error {
	if storage.IsRemote(dir) {
		return writeTree(ctx, store, src, dir, opts)
	}
	dir = storage.LocalPath(dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return writeTree(ctx, store, src, dir, opts)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is written through it
	staged := ".hfmt-unpacked-" + rand.Text()
	defer root.RemoveAll(staged) //nolint:errcheck // it is hidden, and holds only what was not wanted
	if err := writeTree(ctx, store, src, filepath.Join(dir, staged), opts); err != nil {
		return err
	}
	m := merge{root: root, staged: staged, overwrite: opts.Overwrite}
	return m.run()
}

func writeTree(ctx context.Context, store *storage.Store, src *engine.Source, dir string, opts UnpackOptions) error {
	out, err := store.Begin(ctx, dir, storage.OutputOptions{Directory: true, NoSuccess: true, Overwrite: opts.Overwrite, Inputs: opts.Inputs})
	if err != nil {
		return err
	}
	defer out.Abort()
	write := engine.ProcessFunc(func(b *record.Batch, _ engine.Position) error {
		if err := b.Decode(); err != nil {
			return err
		}
		for i := range b.Rows.Len() {
			if err := writeFile(out, b.Rows.At(i)); err != nil {
				return b.Fail(i, err)
			}
		}
		return nil
	})
	if err := engine.Run(ctx, src, engine.Task{Jobs: opts.Jobs, NewConsumer: func() engine.Consumer { return write }}); err != nil {
		return err
	}
	return out.Commit()
}

func writeFile(out *storage.Output, rec record.Record) error {
	if !hasBytes(rec.Key) || !hasBytes(rec.Value) {
		return fmt.Errorf("a file needs a name and bytes, but this record has %s and %s; make them with --key and --value",
			rec.Key.Kind(), rec.Value.Kind())
	}
	name, err := cleanName(string(rec.Key.Bytes()))
	if err != nil {
		return err
	}
	w, err := out.Create(name)
	if err != nil {
		return err
	}
	_, err = w.Write(rec.Value.Bytes())
	return cmp.Or(err, w.Close())
}

func hasBytes(v record.Value) bool { return v.Kind() == record.String || v.Kind() == record.Bytes }

// cleanName returns a file's name below a directory, and refuses any that could lead elsewhere.
func cleanName(name string) (string, error) {
	clean := path.Clean(name)
	switch {
	case clean == "." || strings.HasSuffix(name, "/") || strings.ContainsRune(name, 0):
		return "", fmt.Errorf("%q is not a name for a file", name)
	case !filepath.IsLocal(clean) || slices.Contains(strings.Split(name, "/"), ".."):
		return "", fmt.Errorf("the name %q is refused: an absolute path or .. could lead outside the directory", name)
	}
	return clean, nil
}
