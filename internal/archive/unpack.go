package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	Overwrite bool // replace files of the same names
	Jobs      int
}

// Unpack writes each record's value to the file below dir that its key names.
// No file shows until all are written. A local dir may exist already: the files
// are then moved into it, once it is known that none replaces another unasked.
func Unpack(ctx context.Context, store *storage.Store, src *engine.Source, dir string, opts UnpackOptions) error {
	if info, err := os.Stat(storage.LocalPath(dir)); err == nil && info.IsDir() && !storage.IsRemote(dir) {
		return unpackInto(ctx, store, src, storage.LocalPath(dir), opts)
	}
	out, err := store.Begin(ctx, dir, newTree)
	if errors.Is(err, fs.ErrExist) {
		return record.Errorf(fs.ErrExist, "%s: already exists, and is not a local directory to add files to; unpack somewhere else", dir)
	} else if err != nil {
		return err
	}
	defer out.Abort()
	if err := writeFiles(ctx, out, src, opts.Jobs); err != nil {
		return err
	}
	return out.Commit()
}

// newTree never overwrites, which would also remove the files of other names.
var newTree = storage.OutputOptions{Directory: true, NoSuccess: true}

// unpackInto stages under the same name each time, so that the next run clears what a killed one left.
func unpackInto(ctx context.Context, store *storage.Store, src *engine.Source, dir string, opts UnpackOptions) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // no file is written through it
	out, err := store.Begin(ctx, dir+"/.hfmt-unpacked", newTree)
	if err != nil {
		return err
	}
	defer out.Abort()
	if err := writeFiles(ctx, out, src, opts.Jobs); err != nil {
		return err
	}
	return out.CommitBy(func(staged string) (err error) {
		m := merge{root: root, overwrite: opts.Overwrite}
		if m.staged, err = filepath.Rel(realPath(dir), staged); err != nil {
			return err
		}
		return m.run()
	})
}

func writeFiles(ctx context.Context, out *storage.Output, src *engine.Source, jobs int) error {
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
	return engine.Run(ctx, src, engine.Task{Jobs: jobs, NewConsumer: func() engine.Consumer { return write }})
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
