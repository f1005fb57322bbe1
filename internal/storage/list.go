package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// ListOptions tunes a listing.
type ListOptions struct {
	// Hidden lists every file: names that start with _ or a dot, and indexes too.
	Hidden bool
	// BrokenLink, if set, hears of each symbolic link to nothing, which is otherwise an error.
	BrokenLink func(path string)
}

// List returns the files that one PATH argument stands for: a file, a directory,
// a Hadoop glob, a comma list of those, or [Stdio]. A path that exists wins over
// its reading as a glob or a list. A piece that matches nothing is an error.
func (s *Store) List(ctx context.Context, path string, opts ListOptions) ([]File, error) {
	l := lister{store: s, opts: opts}
	if err := l.addArgument(ctx, path); err != nil {
		return nil, err
	}
	return l.files, nil
}

type lister struct {
	store *Store
	opts  ListOptions
	files []File
}

func (l *lister) addArgument(ctx context.Context, name string) error {
	if name == "" {
		return record.Errorf(record.ErrUsage, "a path is empty")
	}
	if isStdin(name) {
		l.files = append(l.files, File{Path: name, Size: PipeSize, Root: name})
		return nil
	}
	at, err := l.store.locate(ctx, name)
	if err != nil {
		return err
	}
	literal, err := at.fs.stat(ctx, at.path)
	if err == nil {
		return l.addRoot(ctx, at, literal)
	}
	if pieces := splitOutsideBraces(name); len(pieces) > 1 {
		return l.addList(ctx, pieces)
	}
	if !isGlob(at.path) {
		return at.fail(err)
	}
	return l.addGlob(ctx, at)
}

func (l *lister) addList(ctx context.Context, pieces []string) error {
	for _, piece := range pieces {
		if err := l.addArgument(ctx, piece); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) addGlob(ctx context.Context, pattern location) error {
	matches, err := glob(ctx, pattern, l.wants)
	if err != nil {
		return pattern.fail(err)
	}
	if len(matches) == 0 {
		return pattern.fail(record.Errorf(fs.ErrNotExist, "no such file, and as a pattern it matches none"))
	}
	for _, m := range matches {
		if err := l.addRoot(ctx, pattern.with(m.path), m.entry); err != nil {
			return err
		}
	}
	return nil
}

// wants reports whether a name that the user did not spell out is input.
func (l *lister) wants(name string) bool {
	if l.opts.Hidden {
		return !isStageName(name)
	}
	return !isHidden(name) && !strings.HasSuffix(name, lzoIndex) && !strings.HasSuffix(name, folderMarker)
}

const (
	lzoIndex     = ".lzo.index"
	folderMarker = "_$folder$" // how EMR and s3n mark a directory
)

func isHidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

func (l *lister) addRoot(ctx context.Context, root location, e entry) error {
	if e.err != nil {
		return l.unreadable(root, e.err)
	} else if !e.mode.IsDir() {
		return l.add(ctx, root, listed(root, root.String(), e))
	}
	tree, err := treeUnder(ctx, root)
	if err != nil {
		return root.fail(err)
	}
	w := walker{lister: l, tree: tree, root: root.String()}
	return w.addDir(ctx, root, e, true)
}

func (l *lister) unreadable(at location, err error) error {
	if l.opts.BrokenLink == nil || !errors.Is(err, errBrokenLink) {
		return at.fail(err)
	}
	l.opts.BrokenLink(at.String())
	return nil
}

func (l *lister) add(ctx context.Context, at location, f File) error {
	l.files = append(l.files, f)
	remote, ok := at.fs.(remoteSystem)
	if !ok {
		return nil
	}
	file := remoteFile{source: remote, path: at.path, version: f.Version, size: f.Size}
	if f.Size == 0 {
		return at.fail(remote.checkEmpty(ctx, file)) // nobody is going to read it
	}
	remote.pages().expect(file)
	return nil
}

func listed(at location, root string, e entry) File {
	return File{Path: at.String(), Size: e.size, Version: e.version, Root: root, NoSidecar: e.noSidecar}
}

// dirReader is the part of a fileSystem that a walk needs.
type dirReader interface {
	readDir(ctx context.Context, dir string, want func(name string) bool) ([]entry, error)
}

// snapshotter is a file system that lists a whole tree faster than its directories one by one.
type snapshotter interface {
	snapshot(ctx context.Context, dir string) (dirReader, error)
}

func treeUnder(ctx context.Context, root location) (dirReader, error) {
	if flat, ok := root.fs.(snapshotter); ok {
		return flat.snapshot(ctx, root.path)
	}
	return root.fs, nil
}

// walker lists the files under one directory.
type walker struct {
	*lister
	tree    dirReader
	root    string
	parents []fs.FileInfo
}

func (w *walker) addDir(ctx context.Context, dir location, self entry, direct bool) error {
	if slices.ContainsFunc(w.parents, func(p fs.FileInfo) bool { return os.SameFile(p, self.info) }) {
		return nil // a link back up, to files that are being listed already
	}
	w.parents = append(w.parents, self.info)
	defer func() { w.parents = w.parents[:len(w.parents)-1] }()

	entries, err := w.tree.readDir(ctx, dir.path, w.wants)
	if err != nil {
		return dir.fail(err)
	}
	slices.SortFunc(entries, func(a, b entry) int { return compareNames(a.name, b.name) })
	mapFile := isMapFile(ctx, dir, entries)
	w.files = slices.Grow(w.files, len(entries))
	for _, e := range entries {
		switch at := dir.child(e.name); {
		case e.err != nil:
			err = w.unreadable(at, e.err)
		case e.mode.IsDir():
			err = w.addDir(ctx, at, e, direct && !e.link)
		case !e.mode.IsRegular(): // a FIFO or a device is read only when it is named
		case mapFile && !w.opts.Hidden && (e.name == "index" || e.name == "bloom"):
		default:
			f := listed(at, w.root, e)
			f.MapFile, f.Direct = mapFile && e.name == "data", direct && !e.link
			err = w.add(ctx, at, f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isMapFile looks inside data, since other files may be called data and index too.
func isMapFile(ctx context.Context, dir location, entries []entry) bool {
	find := func(name string) int {
		return slices.IndexFunc(entries, func(e entry) bool { return e.name == name && e.mode.IsRegular() })
	}
	i := find("data")
	if i < 0 || find("index") < 0 {
		return false
	}
	data := dir.child("data")
	f := listed(data, "", entries[i])
	f.NoSidecar = true
	r, err := data.fs.open(ctx, data.path, f)
	if err != nil {
		return false // reading it will say why
	}
	defer func() { _ = r.Close() }()
	var magic [3]byte
	_, err = r.ReadAt(magic[:], 0)
	return (err == nil || errors.Is(err, io.EOF)) && string(magic[:]) == "SEQ"
}

// compareNames orders names by their bytes, except that part-100000 follows part-99999.
func compareNames(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) }

func sortKey(name string) string {
	start, digits := partNumber(name)
	if digits <= partDigits {
		return name
	}
	return name[:start] + strings.Repeat(":", digits-partDigits) + name[start:] // ':' follows '9'
}

// partDigits is the width to which Hadoop pads a part's number.
const partDigits = 5

// partNumber finds the number in a name that starts like part-00000 or part-r-00000.
func partNumber(name string) (start, digits int) {
	rest, ok := strings.CutPrefix(name, "part-")
	if !ok {
		return 0, 0
	}
	if strings.HasPrefix(rest, "r-") || strings.HasPrefix(rest, "m-") {
		rest = rest[2:]
	}
	for digits < len(rest) && '0' <= rest[digits] && rest[digits] <= '9' {
		digits++
	}
	return len(name) - len(rest), digits
}
