package archive

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hfmt/hfmt/internal/storage"
)

// withoutOutsiders drops the files that only a symbolic link brings into their
// directory, so that packing one does not give away what lies elsewhere.
func withoutOutsiders(files []storage.File, leftOut func(name, why string)) (kept []storage.File) {
	dirs := realDirs{}
	for _, f := range files {
		if storage.IsRemote(f.Path) || f.Path == f.Root {
			kept = append(kept, f)
			continue
		}
		root := dirs.resolve(storage.LocalPath(f.Root)).path
		switch target := dirs.resolveFile(storage.LocalPath(f.Path)); {
		case target == "":
			leftOut(f.Path, "a symbolic link to nothing")
		case !isWithin(root, target):
			leftOut(f.Path, "a symbolic link leads outside the directory; --follow-links packs it")
		default:
			kept = append(kept, f)
		}
	}
	return kept
}

func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// realDirs remembers where directories really are, and which of their entries are links.
type realDirs map[string]realDir

type realDir struct {
	path  string
	links map[string]bool // nil: any entry may be one
}

func (d realDirs) resolve(path string) realDir {
	dir, known := d[path]
	if !known {
		dir = realDir{realPath(path), findLinks(path)}
		d[path] = dir
	}
	return dir
}

// findLinks costs one listing, where asking about each file would cost a system call.
func findLinks(dir string) map[string]bool {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil
	}
	links := map[string]bool{}
	for _, entry := range entries {
		if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			links[entry.Name()] = true
		}
	}
	return links
}

func (d realDirs) resolveFile(path string) string {
	parent, name := filepath.Split(path)
	if dir := d.resolve(parent + "."); dir.links != nil && !dir.links[name] {
		return filepath.Join(dir.path, name)
	}
	return realPath(path)
}

// realPath returns an absolute path without links, or "" if there is none.
func realPath(path string) string {
	if wd, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = wd + string(filepath.Separator) + path // not Join, which would take ".." before links
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// without returns files but for the output dst, which an earlier run may have left among them.
func without(files []storage.File, dst string) (kept []storage.File) {
	old := ""
	if !storage.IsRemote(dst) {
		if old = realPath(storage.LocalPath(dst)); old == "" {
			return files
		}
	}
	dirs := realDirs{}
	for _, f := range files {
		if f.Path != dst && (old == "" || storage.IsRemote(f.Path) || old != dirs.resolveFile(storage.LocalPath(f.Path))) {
			kept = append(kept, f)
		}
	}
	return kept
}
