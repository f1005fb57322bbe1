package storage

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"sync/atomic"
)

// A stage lives in a hidden directory beside its destination, .NAME.hfmt-ID, which holds:
const (
	lockName     = "lock"     // the sign that its run is alive
	newName      = "new"      // the file or directory being written
	oldName      = "old"      // the destination, while it is moved aside
	attemptsName = "attempts" // what other processes write
)

const (
	stageMark   = ".hfmt-"
	stageIDSize = 12
	goneSuffix  = "-gone" // on a stage that is being removed
	// syncedSingly is how many files wait for the disk one by one. The rest do so together.
	syncedSingly = 16
)

// stagePrefix is how the names of dst's stages start.
func stagePrefix(dst string) string {
	const longest = 200 // a name has 255 bytes
	name := path.Base(dst)
	if len(name) > longest || name == "/" {
		name = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	}
	return "." + name + stageMark
}

func newHome(dst string) string {
	return join(parent(dst), stagePrefix(dst)+rand.Text()[:stageIDSize])
}

// parent keeps a root's slash, also after a drive letter.
func parent(name string) string {
	dir, _ := path.Split(strings.TrimSuffix(name, "/"))
	if dir == "" {
		return name
	}
	return dir
}

func isStageName(name string) bool {
	if !strings.HasPrefix(name, ".") {
		return false
	}
	name = strings.TrimSuffix(name, goneSuffix)
	return len(name) > stageIDSize && strings.HasSuffix(name[:len(name)-stageIDSize], stageMark)
}

// stagesOf returns the homes of dst's stages, live or dead.
func stagesOf(ctx context.Context, system dirReader, dst string) []string {
	dir, prefix := parent(dst), stagePrefix(dst)
	if keyed, ok := system.(prefixer); ok {
		system = keyed.withPrefix(prefix)
	}
	entries, _ := system.readDir(ctx, dir, func(name string) bool {
		id, ok := strings.CutPrefix(name, prefix)
		return ok && len(strings.TrimSuffix(id, goneSuffix)) == stageIDSize
	})
	var homes []string
	for _, e := range entries {
		if e.mode.IsDir() {
			homes = append(homes, join(dir, e.name))
		}
	}
	return homes
}

// treeSpace is a file or directory being written on a treeSystem.
type treeSpace struct {
	system  treeSystem
	root    string
	access  access
	joined  bool
	created atomic.Int64

	mu   sync.Mutex
	dirs map[string]bool
}

func (w *treeSpace) create(ctx context.Context, part *Part) (io.WriteCloser, error) {
	name, err := w.place(ctx, part.Name)
	if err != nil {
		return nil, err
	}
	return w.system.create(ctx, name, w.access, w.created.Add(1) <= syncedSingly || w.joined)
}

func (w *treeSpace) flush() error { return nil }

// place makes the directories between the root and a file, and returns the file's
// path. It never makes the root, so a stage that was removed stays removed.
func (w *treeSpace) place(ctx context.Context, name string) (string, error) {
	if name == "" {
		return w.root, nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range len(name) {
		if name[i] != '/' || w.dirs[name[:i]] {
			continue
		}
		if err := w.system.mkdir(ctx, join(w.root, name[:i]), fs.ModePerm); err != nil {
			return "", err
		}
		w.dirs[name[:i]] = true
	}
	return join(w.root, name), nil
}

// treeStage publishes by renaming.
type treeStage struct {
	treeSpace
	target  *target
	dir     string
	release func()
	made    []string // the destination's parents that were missing, outermost first
}

func beginTree(ctx context.Context, system treeSystem, t *target) (stage, error) {
	s := &treeStage{target: t, treeSpace: treeSpace{system: system, access: t.fileAccess, dirs: map[string]bool{}}}
	err := s.makeHome(ctx)
	// Another run may sweep a stage that is not held yet, or remove the parents that it made.
	for try := 0; try < 5 && (errors.Is(err, errHeld) || errors.Is(err, fs.ErrNotExist)); try++ {
		err = s.makeHome(ctx)
	}
	s.root = join(s.dir, newName)
	if err == nil && t.opts.Directory {
		err = system.mkdir(ctx, s.root, fs.ModePerm)
	}
	if err != nil {
		late, cancel := withGrace(ctx)
		defer cancel()
		s.discard(late)
		return nil, err
	}
	return s, nil
}

func (s *treeStage) makeHome(ctx context.Context) (err error) {
	s.dir, s.release = newHome(s.target.at.path), func() {}
	if err := s.mkdirAll(ctx, s.dir, 0o700); err != nil {
		return err
	}
	release, err := s.system.hold(ctx, s.dir, true)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil // where nobody can lock, nobody sweeps
	} else if err == nil {
		s.release = release
	}
	return err
}

func (s *treeStage) mkdirAll(ctx context.Context, dir string, perm fs.FileMode) error {
	err := s.system.mkdir(ctx, dir, perm)
	if above := parent(dir); errors.Is(err, fs.ErrNotExist) && above != dir {
		if err := s.mkdirAll(ctx, above, fs.ModePerm); err == nil {
			s.made = append(s.made, above)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
		err = s.system.mkdir(ctx, dir, perm)
	}
	return err
}

func (s *treeStage) home() string { return s.dir }

func (s *treeStage) discard(ctx context.Context) {
	s.release()
	// A full disk may refuse even a rename, and then the space is needed most.
	if putBack(ctx, s.system, s.dir, s.target.at.path) && !removeStage(ctx, s.system, s.dir) {
		_ = s.system.removeAll(ctx, s.dir)
	}
	for i := len(s.made) - 1; i >= 0; i-- {
		_ = s.system.remove(ctx, s.made[i]) // only if it is empty
	}
}

func attachTree(ctx context.Context, system treeSystem, t *target, home, attempt string) (workspace, error) {
	attempts := join(home, attemptsName)
	if err := system.mkdir(ctx, attempts, fs.ModePerm); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	w := &treeSpace{system: system, root: join(attempts, attempt), access: t.fileAccess, joined: true, dirs: map[string]bool{}}
	if t.opts.Directory {
		return w, system.mkdir(ctx, w.root, fs.ModePerm)
	}
	return w, nil
}

func sweepTree(ctx context.Context, system treeSystem, dst string) {
	for _, home := range stagesOf(ctx, system, dst) {
		if strings.HasSuffix(home, goneSuffix) {
			_ = system.removeAll(ctx, home)
			continue
		}
		// It can take minutes to tell that a remote run is dead, and the old data must not
		// wait. A live run caught between its two renames fails, and loses nothing.
		if !putBack(ctx, system, home, dst) {
			continue
		}
		if release, err := system.hold(ctx, home, false); err == nil {
			release()
			removeStage(ctx, system, home)
		}
	}
}

// putBack undoes a swap that was cut short, and reports whether the stage holds nothing of value.
func putBack(ctx context.Context, system treeSystem, home, dst string) bool {
	for _, name := range []string{oldName, newName} {
		if _, err := system.stat(ctx, join(home, name)); err != nil {
			return isMissing(err)
		}
	}
	err := system.rename(ctx, join(home, oldName), dst)
	return err == nil || errors.Is(err, fs.ErrExist)
}

// removeStage renames first, so that nobody can publish or restore a half-removed stage.
func removeStage(ctx context.Context, system treeSystem, home string) bool {
	return system.rename(ctx, home, home+goneSuffix) == nil && system.removeAll(ctx, home+goneSuffix) == nil
}
