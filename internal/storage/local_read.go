package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/hfmt/hfmt/internal/crc"
	"github.com/hfmt/hfmt/record"
)

// namesPerCore is how many names of a directory are worth looking up on another core.
const namesPerCore = 1024

var (
	errChanged    = errors.New("the file changed while it was being read: run the command again")
	errBrokenLink = record.Errorf(fs.ErrNotExist, "a symbolic link to nothing")
)

func (localDisk) stat(_ context.Context, path string) (entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return entry{}, err
	}
	return localEntry(path, info), nil
}

func localEntry(path string, info fs.FileInfo) entry {
	e := entry{name: info.Name(), size: info.Size(), mode: info.Mode(), info: info}
	if !e.mode.IsDir() && (!e.mode.IsRegular() || isKernelFile(path)) {
		e.size = PipeSize
	}
	return e
}

// isKernelFile reports whether a path's size and offsets are not to be trusted.
func isKernelFile(path string) bool {
	return strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/sys/") || strings.HasPrefix(path, "/dev/fd/")
}

func (localDisk) readDir(ctx context.Context, dir string, want func(string) bool) ([]entry, error) {
	names, err := readNames(cmp.Or(dir, "."))
	if err != nil {
		return nil, err
	}
	checksummed := map[string]bool{}
	for _, name := range names {
		if base, ok := strings.CutSuffix(name, ".crc"); ok && strings.HasPrefix(base, ".") {
			checksummed[base[1:]] = true
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !want(name) })
	entries := make([]entry, len(names))
	for i, name := range names {
		entries[i] = entry{name: name, noSidecar: !checksummed[name]}
	}
	var cores sync.WaitGroup
	for share := range slices.Chunk(entries, max(namesPerCore, len(entries)/runtime.GOMAXPROCS(0)+1)) {
		cores.Go(func() {
			for i := 0; i < len(share) && ctx.Err() == nil; i++ {
				share[i].lookUp(join(dir, share[i].name))
			}
		})
	}
	cores.Wait()
	removedSince := func(e entry) bool { return isMissing(e.err) && !e.link }
	return slices.DeleteFunc(entries, removedSince), ctx.Err()
}

func readNames(dir string) ([]string, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|openDirectory, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return f.Readdirnames(0)
}

// lookUp fills in an entry of a local directory, with one system call unless it is a link.
func (e *entry) lookUp(path string) {
	info, err := os.Lstat(path)
	if e.link = err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0; e.link {
		if info, err = os.Stat(path); isMissing(err) {
			err = errBrokenLink
		}
	}
	if e.err = err; err != nil {
		return
	}
	found := localEntry(path, info)
	if e.size, e.mode = found.size, found.mode; e.mode.IsDir() {
		e.info = info
	}
}

func (localDisk) open(_ context.Context, path string, f File) (Reader, error) {
	if !f.NoSidecar {
		r, err := crc.Open(path)
		if err != nil {
			return nil, err
		}
		return listedFile{r, f.Size}, nil
	}
	// O_NONBLOCK means nothing to a regular file, but spares package os four system calls.
	r, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return listedFile{r, f.Size}, nil
}

// listedFile keeps a file that has shrunk since it was listed from passing for one that ends.
type listedFile struct {
	Reader
	size int64
}

func (f listedFile) ReadAt(p []byte, off int64) (int, error) {
	n, err := f.Reader.ReadAt(p, off)
	if err == io.EOF && off+int64(n) < f.size { //nolint:errorlint // as io.ReaderAt returns it
		err = errChanged
	}
	return n, err
}
