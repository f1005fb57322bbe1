package storage

import (
	"context"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// IsStream reports whether dst is stdout, a FIFO or a device: one file that is written in place.
func IsStream(dst string) bool {
	if IsRemote(dst) {
		return false
	}
	_, _, path := splitURL(dst)
	if isStdout(path) || path == "/dev/stderr" {
		return true
	}
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

func isStdout(name string) bool { return name == Stdio || name == "/dev/stdout" }

// stream is the stage of a destination that has no commit.
type stream struct {
	path   string
	stdout io.Writer
}

func (s *Store) beginStream(t *target) (stage, error) {
	if t.opts.Directory {
		return nil, record.Errorf(record.ErrUsage, "a pipe or a device cannot hold a directory of files")
	}
	if info, err := os.Stat(t.shown.path); err == nil && info.Mode().Type() == fs.ModeDevice && !t.opts.Overwrite {
		return nil, errExists // a disk has contents to lose
	}
	return stream{path: t.shown.path, stdout: s.opts.Stdout}, nil
}

func (s stream) create(context.Context, *Part) (io.WriteCloser, error) {
	if isStdout(s.path) {
		return Unclosed{s.stdout}, nil
	}
	return os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND, 0)
}

func (stream) flush() error                           { return nil }
func (stream) home() string                           { return "" }
func (stream) publish(context.Context, []*Part) error { return nil }
func (stream) discard(context.Context)                {}

// Unclosed is a writer that stays open, such as stdout.
type Unclosed struct{ io.Writer }

// Close does nothing.
func (Unclosed) Close() error { return nil }
