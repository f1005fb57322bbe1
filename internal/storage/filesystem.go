package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"syscall"
	"time"
)

// entry is what a file system says of one name. Symbolic links are followed.
type entry struct {
	name      string
	size      int64
	mode      fs.FileMode // without permissions where the system has none
	link      bool
	noSidecar bool
	version   string
	modified  time.Time
	err       error       // why there is only a name: a broken link, say
	info      fs.FileInfo // the system's own account; a listing may leave out a file's, to save memory
}

// fileSystem is a place that files are read from and written to. Paths have forward slashes.
type fileSystem interface {
	stat(ctx context.Context, path string) (entry, error)
	// readDir returns the entries whose names are wanted, in any order.
	readDir(ctx context.Context, dir string, want func(name string) bool) ([]entry, error)
	open(ctx context.Context, path string, f File) (Reader, error)

	// sweep clears what killed runs left while writing dst. It never fails a run.
	sweep(ctx context.Context, dst string)
	// begin makes the stage on which t's new contents are gathered.
	begin(ctx context.Context, t *target) (stage, error)
	// attach joins, as the named attempt, a stage that another process began.
	attach(ctx context.Context, t *target, home, attempt string) (workspace, error)
}

// remoteSystem is a file system behind a network.
type remoteSystem interface {
	fileSystem
	rangeSource
	// checkEmpty fails if a file that was listed as empty cannot be taken for that.
	checkEmpty(ctx context.Context, f remoteFile) error
	pages() *cache
	close()
}

// workspace takes files that nobody sees yet.
type workspace interface {
	// create starts a file. After its Close and a flush, part holds what publishing it takes.
	create(ctx context.Context, part *Part) (io.WriteCloser, error)
	// flush waits for what closed files are still sending.
	flush() error
}

// stage is a workspace whose files can be made the destination.
type stage interface {
	workspace
	// home is the hidden directory that other processes attach to.
	home() string
	// publish makes these parts the destination, with those that a tree stage wrote itself, and no others.
	publish(ctx context.Context, parts []*Part) error
	// discard removes all that is not published.
	discard(ctx context.Context)
}

// treeSystem is a file system that has real directories, and can rename them.
type treeSystem interface {
	fileSystem
	mkdir(ctx context.Context, dir string, perm fs.FileMode) error
	// create makes a new file. With durable, closing it waits for the disk.
	create(ctx context.Context, path string, like access, durable bool) (io.WriteCloser, error)
	grant(ctx context.Context, path string, like access) error
	// rename fails with fs.ErrExist if to exists.
	rename(ctx context.Context, from, to string) error
	// replace puts a file in the place of another.
	replace(ctx context.Context, from, to string) error
	// exchange swaps two names in one step, or fails with errors.ErrUnsupported.
	exchange(ctx context.Context, a, b string) error
	// remove removes a file or an empty directory.
	remove(ctx context.Context, path string) error
	removeAll(ctx context.Context, path string) error
	// sync waits until the names in dir are on the disk and, with all, every file under it.
	sync(ctx context.Context, dir string, all bool) error
	// hold marks a stage as live until release. It fails with errHeld if it is live already.
	hold(ctx context.Context, home string, fresh bool) (release func(), err error)
}

// access is who may use a file. The zero value is the system's default.
type access struct {
	perm  fs.FileMode
	owner fs.FileInfo // the file whose owner and group to keep, or nil
}

// forOtherGroup gives the group no more than everyone had.
func (a access) forOtherGroup() access {
	a.perm &^= 0o070 &^ (a.perm << 3)
	return a
}

var errHeld = errors.New("another run is using it")

// isMissing reports whether err says that a path names nothing.
func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
