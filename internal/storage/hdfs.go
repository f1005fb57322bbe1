package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"github.com/colinmarc/hdfs/v2"
)

// hdfsCluster is one HDFS name space.
type hdfsCluster struct {
	nodes       *nameNodes
	cache       *cache
	umask       fs.FileMode
	replication int
	blockSize   int64
	chunkSize   int // bytes under one checksum
}

func dialHDFS(ctx context.Context, authority string, pages *cache) (remoteSystem, error) {
	config, err := loadHadoopConfig()
	if err != nil {
		return nil, err
	}
	nodes, defaults, err := dialNameNodes(ctx, config, authority)
	if err != nil {
		return nil, err
	}
	return &hdfsCluster{
		nodes:       nodes,
		cache:       pages,
		umask:       config.umask(),
		replication: int(config.number("dfs.replication", int64(defaults.Replication))),
		blockSize:   config.number("dfs.blocksize", defaults.BlockSize),
		chunkSize:   min(defaults.BytesPerChecksum, 512),
	}, nil
}

func (h *hdfsCluster) pages() *cache { return h.cache }
func (h *hdfsCluster) close()        { h.nodes.close() }

func hdfsEntry(info fs.FileInfo) entry {
	status := info.Sys().(*hdfs.FileStatus)
	e := entry{name: info.Name(), size: info.Size(), mode: info.Mode() & (fs.ModeDir | fs.ModePerm), modified: info.ModTime(), info: info}
	e.version = fmt.Sprintf("%d-%d", status.GetFileId(), status.GetModificationTime())
	return e
}

func (h *hdfsCluster) stat(ctx context.Context, name string) (entry, error) {
	info, err := ask(ctx, h.nodes, func(c *hdfs.Client) (fs.FileInfo, error) { return c.Stat(path.Clean(name)) })
	if err != nil {
		return entry{}, err
	}
	return hdfsEntry(info), nil
}

func (h *hdfsCluster) readDir(ctx context.Context, dir string, want func(string) bool) ([]entry, error) {
	infos, err := ask(ctx, h.nodes, func(c *hdfs.Client) ([]fs.FileInfo, error) {
		f, err := c.Open(path.Clean(dir))
		if err != nil {
			return nil, err
		} else if !f.Stat().IsDir() {
			return nil, syscall.ENOTDIR
		}
		return f.Readdir(0)
	})
	var entries []entry
	for _, info := range infos {
		if want(info.Name()) {
			entries = append(entries, hdfsEntry(info))
		}
	}
	return entries, err
}

func (h *hdfsCluster) sweep(ctx context.Context, dst string) { sweepTree(ctx, h, dst) }

func (h *hdfsCluster) begin(ctx context.Context, t *target) (stage, error) {
	return beginTree(ctx, h, t)
}

func (h *hdfsCluster) attach(ctx context.Context, t *target, home, attempt string) (workspace, error) {
	return attachTree(ctx, h, t, home, attempt)
}

func (h *hdfsCluster) mkdir(ctx context.Context, dir string, perm fs.FileMode) error {
	return tell(ctx, h.nodes, func(c *hdfs.Client) error { return c.Mkdir(dir, perm&^h.umask) })
}

func (h *hdfsCluster) grant(ctx context.Context, name string, like access) error {
	if like.perm == 0 {
		return nil
	}
	return tell(ctx, h.nodes, func(c *hdfs.Client) error { return grantHDFS(c, name, like) })
}

func grantHDFS(c *hdfs.Client, name string, like access) error {
	if old, ok := like.owner.(*hdfs.FileInfo); ok {
		if c.Chown(name, old.Owner(), old.OwnerGroup()) != nil && c.Chown(name, c.User(), old.OwnerGroup()) != nil {
			like = like.forOtherGroup()
		}
	}
	return c.Chmod(name, like.perm.Perm())
}

func (h *hdfsCluster) rename(ctx context.Context, from, to string) error {
	return h.move(ctx, from, to, false)
}

func (h *hdfsCluster) replace(ctx context.Context, from, to string) error {
	return h.move(ctx, from, to, true)
}

// move does not use the library's Rename, which always overwrites.
func (h *hdfsCluster) move(ctx context.Context, from, to string, overwrite bool) error {
	tries := 0
	return tell(ctx, h.nodes, func(c *hdfs.Client) error {
		if tries++; tries > 1 {
			if _, err := c.Stat(from); isMissing(err) {
				_, err = c.Stat(to) // the rename was done, and only its reply was lost
				return err
			}
		}
		_, err := callNameNode[struct{}](c, "rename2", map[string]any{"src": path.Clean(from), "dst": path.Clean(to), "overwriteDest": overwrite})
		if _, refused := errors.AsType[javaException](err); refused && !overwrite {
			if _, statErr := c.Stat(to); statErr == nil {
				return fs.ErrExist // between a file and a directory, it is a bare IOException
			}
		}
		return err
	})
}

func (h *hdfsCluster) exchange(context.Context, string, string) error { return errors.ErrUnsupported }

func (h *hdfsCluster) remove(ctx context.Context, name string) error {
	return tell(ctx, h.nodes, func(c *hdfs.Client) error { return c.Remove(path.Clean(name)) })
}

func (h *hdfsCluster) removeAll(ctx context.Context, name string) error {
	return tell(ctx, h.nodes, func(c *hdfs.Client) error { return c.RemoveAll(name) })
}

// sync has nothing to do: the NameNode logs a change before it answers.
func (h *hdfsCluster) sync(context.Context, string, bool) error { return nil }

func (h *hdfsCluster) hold(ctx context.Context, home string, fresh bool) (func(), error) {
	if fresh {
		return takeLease(ctx, home, h.touch)
	}
	leases, err := readLeases(ctx, h, home)
	if err == nil && len(leases) == 0 { // its run is about to take one, or died first
		leases = make([]entry, 1)
		leases[0], err = h.stat(ctx, home)
	}
	if err != nil || !slices.ContainsFunc(leases, hasLapsed) {
		return nil, errHeld
	}
	return func() {}, nil
}

// touch changes a directory's contents, since some clusters do not let clients set times.
func (h *hdfsCluster) touch(ctx context.Context, lease string) error {
	if err := h.mkdir(ctx, lease, fs.ModePerm); !errors.Is(err, fs.ErrExist) {
		return err
	}
	beat := join(lease, "beat")
	return errors.Join(h.mkdir(ctx, beat, fs.ModePerm), h.remove(ctx, beat))
}
