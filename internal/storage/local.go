package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hfmt/hfmt/record"
)

// localDisk is the operating system's own files.
type localDisk struct{}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (d localDisk) sweep(ctx context.Context, dst string) { sweepTree(ctx, d, dst) }

func (d localDisk) begin(ctx context.Context, t *target) (stage, error) { return beginTree(ctx, d, t) }

func (d localDisk) attach(ctx context.Context, t *target, home, attempt string) (workspace, error) {
	return attachTree(ctx, d, t, home, attempt)
}

func (localDisk) mkdir(_ context.Context, dir string, perm fs.FileMode) error {
	return os.Mkdir(dir, perm)
}

func (d localDisk) create(ctx context.Context, path string, like access, durable bool) (io.WriteCloser, error) {
	// O_NONBLOCK saves system calls, as in open.
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, err
	}
	if like.perm != 0 && !hasAccess(f, like) {
		if err := d.grant(ctx, path, like); err != nil {
			_ = f.Close()
			return nil, err
		}
	}
	if durable || !syncsAll {
		return durableFile{File: f, ctx: ctx}, nil
	}
	return f, nil
}

// hasAccess reports whether a new file needs no grant, as is usual when a job is run again.
func hasAccess(f *os.File, like access) bool {
	info, err := f.Stat()
	return err == nil && info.Mode() == like.perm && (like.owner == nil || haveOneOwner(info, like.owner))
}

type durableFile struct {
	*os.File
	ctx context.Context
}

func (f durableFile) Close() error {
	err := context.Cause(f.ctx)
	if err == nil {
		err = syncFile(f.File)
	}
	return cmp.Or(err, f.File.Close())
}

func (localDisk) grant(_ context.Context, path string, like access) error {
	if like.perm == 0 {
		return nil
	}
	if like.owner != nil && !keepOwner(path, like.owner) {
		like = like.forOtherGroup()
	}
	err := os.Chmod(path, like.perm)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return nil // the file is ours, so this is a disk without permissions
	}
	return err
}

func (localDisk) rename(_ context.Context, from, to string) error {
	if err := renameNoReplace(from, to); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if os.Link(from, to) == nil {
		return os.Remove(from)
	}
	if exists(to) {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

func (localDisk) replace(_ context.Context, from, to string) error { return os.Rename(from, to) }
func (localDisk) exchange(_ context.Context, a, b string) error    { return renameExchange(a, b) }
func (localDisk) remove(_ context.Context, path string) error      { return os.Remove(path) }
func (localDisk) removeAll(_ context.Context, path string) error   { return os.RemoveAll(path) }
func (localDisk) sync(_ context.Context, dir string, all bool) error {
	return syncDir(dir, all)
}

func (localDisk) hold(_ context.Context, home string, _ bool) (func(), error) {
	return lockFile(join(home, lockName))
}

// realPath returns the absolute path that writing to path would reach, through
// every symbolic link, even one to a file that is not there yet.
func realPath(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return absolute(resolved)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		dir, name := filepath.Split(strings.TrimRight(path, "/"))
		if dir == path || name == "" {
			return "", fs.ErrNotExist
		}
		dir, err := realPath(cmp.Or(dir, "."))
		if err != nil {
			return "", err
		}
		link, err := os.Readlink(filepath.Join(dir, name))
		if err != nil {
			return filepath.ToSlash(filepath.Join(dir, name)), nil
		}
		if path = link; !filepath.IsAbs(link) {
			path = join(dir, link)
		}
	}
	return "", record.Errorf(record.ErrUsage, "too many levels of symbolic links")
}

// absolute is filepath.Abs, but for a working directory that was entered through a link.
func absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.ToSlash(path), nil
	}
	wd, err := os.Getwd()
	if err == nil {
		wd, err = filepath.EvalSymlinks(wd)
	}
	return filepath.ToSlash(filepath.Join(wd, path)), err
}
