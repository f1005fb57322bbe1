package archive

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/hfmt/hfmt/internal/storage"
)

// withoutOutsiders drops the files that only a symbolic link brings into their
// directory, so that packing one does not give away what lies elsewhere.
func withoutOutsiders(files []storage.File, leftOut func(name, why string)) []storage.File {
	return slices.DeleteFunc(files, func(f storage.File) bool {
		if f.Direct || f.Path == f.Root || isWithin(realPath(f.Root), realPath(f.Path)) {
			return false
		}
		leftOut(f.Path, "a symbolic link leads outside the directory; --follow-links packs it")
		return true
	})
}

func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && path != "" && filepath.IsLocal(relative)
}

// realPath returns a local file's absolute path without links, or "" if there is none.
func realPath(name string) string {
	if storage.IsRemote(name) {
		return ""
	}
	path := storage.LocalPath(name)
	if wd, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = wd + string(filepath.Separator) + path // not Join, which would take ".." before links
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// without drops the output dst, which an earlier run may have left among the files.
func without(files []storage.File, dst string) []storage.File {
	old := realPath(dst)
	return slices.DeleteFunc(files, func(f storage.File) bool {
		if old == "" {
			return f.Path == dst && storage.IsRemote(dst)
		}
		mayBeOld := !f.Direct || filepath.Base(f.Path) == filepath.Base(old)
		return mayBeOld && realPath(f.Path) == old
	})
}
