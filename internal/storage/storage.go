// Package storage lists, reads and commits files on the local disk, HDFS and S3.
// It knows nothing of what is in them.
//
// Listing, globbing and the rules of a commit are written once, over the
// interfaces in filesystem.go.
package storage

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/hfmt/hfmt/record"
)

// Stdio is the path of stdin and stdout.
const Stdio = "-"

// PipeSize is the Size of a [File] that can be read only once, from its start.
const PipeSize = -1

// File is one input. It is plain data, so another process can open it.
type File struct {
	Path      string // as the user would write it
	Size      int64  // PipeSize for stdin, a FIFO, a device or a file that the kernel makes up
	Version   string // of a remote file; reading any other version is an error
	Root      string // the directory or file that the argument named
	MapFile   bool   // this is a MapFile's data
	NoSidecar bool   // the listing showed that there is no .crc file to look for
	Direct    bool   // the listing showed that it is below Root, and met no symbolic link on the way
}

// Relative returns the file's path below its Root, or its name if it is the Root.
func (f File) Relative() string {
	if below, ok := strings.CutPrefix(f.Path, join(f.Root, "")); ok && f.Root != "" {
		return below
	}
	return path.Base(filepath.ToSlash(f.Path))
}

// Reader reads a file at any offset. It is safe for concurrent use.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// Options tunes a Store.
type Options struct {
	Stdin           io.Reader // nil: the process's own
	Stdout          io.Writer // nil: the process's own
	IgnoreChecksums bool      // do not check .crc sidecars
}

// Store reaches every file system. It makes a remote client when a path first
// needs it, and is safe for concurrent use.
type Store struct {
	opts  Options
	local fileSystem

	mu      sync.Mutex
	remotes map[string]remoteSystem // by scheme and authority
	cache   *cache
}

// New returns a Store. It does no I/O.
func New(opts Options) *Store {
	if opts.Stdin == nil {
		opts.Stdin = os.Stdin
	}
	if opts.Stdout == nil {
		opts.Stdout = os.Stdout
	}
	return &Store{opts: opts, local: localDisk{}}
}

// Close drops the connections. Commit or abort every Output first.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cache != nil {
		s.cache.close()
	}
	for _, remote := range s.remotes {
		remote.close()
	}
	s.remotes, s.cache = nil, nil
}

func (s *Store) connect(ctx context.Context, scheme, authority string) (remoteSystem, error) {
	var dial func(context.Context, string, *cache) (remoteSystem, error)
	switch scheme {
	case "hdfs":
		dial = dialHDFS
	case "s3", "s3a", "s3n":
		scheme, dial = "s3", dialS3
	default:
		return nil, record.Errorf(record.ErrUsage, "%s:// is not supported: use a local path, file://, hdfs://, s3:// or s3a://", scheme)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.remotes == nil {
		s.remotes, s.cache = map[string]remoteSystem{}, newCache(runtime.GOMAXPROCS(0))
	}
	key := scheme + "://" + authority
	if s.remotes[key] == nil {
		remote, err := dial(ctx, authority, s.cache)
		if err != nil {
			return nil, err
		}
		s.remotes[key] = remote
	}
	return s.remotes[key], nil
}

// Open opens a listed file that is not a pipe. A local file is checked against
// its sidecar. Reads of a remote file end when ctx does.
func (s *Store) Open(ctx context.Context, f File) (Reader, error) {
	at, err := s.locate(ctx, f.Path)
	if err != nil {
		return nil, err
	}
	f.NoSidecar = f.NoSidecar || s.opts.IgnoreChecksums
	r, err := at.fs.open(ctx, at.path, f)
	return r, at.fail(err)
}

// OpenPipe opens a file whose Size is PipeSize. Closing the result leaves stdin open.
func (s *Store) OpenPipe(f File) (io.ReadCloser, error) {
	if isStdin(f.Path) {
		return io.NopCloser(s.opts.Stdin), nil
	}
	at, err := s.locate(context.Background(), f.Path)
	if err != nil {
		return nil, err
	}
	r, err := os.Open(at.path)
	if err != nil {
		return nil, at.fail(err)
	}
	return r, nil
}

func isStdin(name string) bool { return name == Stdio || name == "/dev/stdin" }
