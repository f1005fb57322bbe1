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
		root := dirs.resolve(storage.LocalPath(f.Root))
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

// realDirs remembers where directories really are.
type realDirs map[string]string

func (d realDirs) resolve(dir string) string {
	if _, known := d[dir]; !known {
		d[dir] = realPath(dir)
	}
	return d[dir]
}

func (d realDirs) resolveFile(path string) string {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return realPath(path)
	}
	dir, name := filepath.Split(path)
	return filepath.Join(d.resolve(dir+"."), name)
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
		dir, name := filepath.Split(storage.LocalPath(f.Path))
		if old == "" && f.Path != dst || old != "" && old != filepath.Join(dirs.resolve(dir+"."), name) {
			kept = append(kept, f)
		}
	}
	return kept
}
