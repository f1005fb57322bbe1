package storage

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tree is files' contents by path. In one that is written, "-> x" makes a link to x.
type tree map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// inTree makes the files in a new working directory.
func inTree(t testing.TB, files tree) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		if to, link := strings.CutPrefix(content, "-> "); link {
			must(t, os.Symlink(to, name))
		} else if !strings.HasSuffix(name, "/") {
			must(t, os.WriteFile(name, []byte(content), 0o666))
		}
	}
}

// onDisk reads the working directory, with "name/" for an empty directory.
func onDisk(t testing.TB) tree {
	t.Helper()
	files := tree{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if to, err := os.Readlink(name); err == nil {
			files[name] = "-> " + to
		} else if content, err := os.ReadFile(name); !d.IsDir() {
			files[name] = string(content)
			return err
		} else if inside, _ := os.ReadDir(name); len(inside) == 0 && name != "." {
			files[name+"/"] = ""
		}
		return nil
	}))
	return files
}

// visible leaves out the stages.
func visible(files tree) tree {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains(name, stageMark) })
	return files
}

func wantTree(t testing.TB, got, want tree) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("got files %.40q, want %.40q", got, want)
	}
}

type creator interface {
	Create(name string) (io.WriteCloser, error)
}

func fill(out creator, files tree) error {
	for name, content := range files {
		w, err := out.Create(name)
		if err != nil {
			return err
		}
		_, _ = io.WriteString(w, content) // the commit must notice a failure even so
		_ = w.Close()
	}
	return nil
}

// save writes files to dst. The name "" makes it one file.
func save(ctx context.Context, s *Store, dst string, opts OutputOptions, files tree) error {
	_, single := files[""]
	opts.Directory = !single
	out, err := s.Begin(ctx, dst, opts)
	if err != nil {
		return err
	}
	defer out.Abort()
	if err := fill(out, files); err != nil {
		return err
	}
	return out.Commit()
}

func readFile(ctx context.Context, s *Store, f File) (string, error) {
	r, err := s.Open(ctx, f)
	if err != nil {
		return "", err
	}
	defer func() { _ = r.Close() }()
	data, err := io.ReadAll(io.NewSectionReader(r, 0, f.Size))
	return string(data), err
}

// place is a file system with some files in it, for the tests that hold for all.
type place struct {
	store *Store
	root  string
	files func() tree
}

func everywhere(t *testing.T, files tree, test func(*testing.T, place)) {
	t.Helper()
	t.Run("local", func(t *testing.T) {
		inTree(t, files)
		test(t, place{store: New(Options{}), files: func() tree { return onDisk(t) }})
	})
	t.Run("s3", func(t *testing.T) {
		fake, store := startFakeS3(t, files)
		test(t, place{store: store, root: "s3://bucket/", files: fake.files})
	})
}
