//go:build unix

package storage

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

func TestLinksAreWrittenThrough(t *testing.T) {
	inTree(t, tree{
		"file": "-> real/a", ".file.crc": "stale", "real/a": "old", "real/.a.crc": "stale",
		"dangling": "-> real/b", "dir": "-> real/job", "real/job/part-00005": "old", "loop": "-> loop",
	})
	s := New(Options{})
	must(t, save(t.Context(), s, "file", overwrite, newFile))
	must(t, save(t.Context(), s, "dangling", OutputOptions{}, newFile))
	must(t, save(t.Context(), s, "dir/", overwrite, tree{"part-00000": "new"}))
	must(t, save(t.Context(), s, "dir/../c", OutputOptions{}, newFile))
	wantError(t, save(t.Context(), s, "loop", overwrite, newFile), "links")
	wantError(t, save(t.Context(), s, "file/below", overwrite, newFile), "not a directory")
	wantTree(t, onDisk(t), tree{
		"file": "-> real/a", "real/a": "new", "dangling": "-> real/b", "real/b": "new", "real/c": "new",
		"dir": "-> real/job", "real/job/part-00000": "new", "real/job/_SUCCESS": "", "loop": "-> loop",
	})
}

func TestTheInputIsFoundUnderAnySpelling(t *testing.T) {
	files := maps.Clone(oldJob)
	maps.Copy(files, tree{"alias": "-> out", "in/link": "-> ../out/part-00000", "in/data": "", "out/part-00009": "-> ../in/data"})
	inTree(t, files)
	wd, err := os.Getwd()
	must(t, err)
	for _, input := range []string{"alias/part-00000", "in/link", "in/../out/part-00000", "out/part-00009", "file://" + wd + "/out/part-00000"} {
		for _, dst := range []string{"out", "alias", wd + "/out/"} {
			opts := OutputOptions{Overwrite: true, Inputs: []File{{Path: "in/data"}, {Path: input}}}
			wantError(t, save(t.Context(), New(Options{}), dst, opts, newParts), "holds the input "+input)
		}
	}
	wantTree(t, onDisk(t), files)
}

func TestWhatWasPrivateStaysPrivate(t *testing.T) {
	defer unix.Umask(unix.Umask(0o022))
	inTree(t, tree{"file": "", "dir/part-00000": "", "swapped": ""})
	must(t, errors.Join(os.Chmod("file", 0o600), os.Chmod("dir", 0o750), os.Chmod("dir/part-00000", 0o640), os.Chmod("swapped", 0o600)))
	s := New(Options{})
	for dst, files := range map[string]tree{"file": newFile, "dir": newParts, "swapped": newParts, "fresh": newParts} {
		must(t, save(t.Context(), s, dst, overwrite, files))
	}
	for name, want := range map[string]fs.FileMode{
		"file": 0o600, "dir": 0o750, "dir/part-00001": 0o640, "swapped": 0o700, "swapped/part-00000": 0o600, "fresh": 0o755, "fresh/part-00000": 0o644,
	} {
		info, err := os.Stat(name)
		if must(t, err); info.Mode().Perm() != want {
			t.Errorf("%s has mode %o, want %o", name, info.Mode().Perm(), want)
		}
	}
}

func TestAFIFOIsReadAndWrittenInPlace(t *testing.T) {
	inTree(t, tree{"d/": ""})
	must(t, unix.Mkfifo("d/fifo", 0o666))
	s := New(Options{})
	if got := names(t, place{store: s}, "d", ListOptions{}); got != "" {
		t.Errorf("its directory lists %q", got)
	}
	wantError(t, save(t.Context(), s, "d/fifo", overwrite, newParts), "cannot hold a directory")
	var group errgroup.Group
	group.Go(func() error { return save(t.Context(), s, "d/fifo", OutputOptions{}, newFile) })
	files, err := s.List(t.Context(), "d/fifo", ListOptions{})
	must(t, err)
	r, err := s.OpenPipe(files[0])
	must(t, err)
	if got, _ := io.ReadAll(r); string(got) != "new" || files[0].Size != PipeSize {
		t.Errorf("read %q from %+v", got, files[0])
	}
	must(t, errors.Join(r.Close(), group.Wait()))
}

func TestDevices(t *testing.T) {
	var stdout strings.Builder
	s := New(Options{Stdout: &stdout})
	for _, dst := range []string{"-", "/dev/stdout", os.DevNull} {
		must(t, save(t.Context(), s, dst, OutputOptions{}, newFile))
	}
	if stdout.String() != "newnew" {
		t.Errorf("stdout has %q", stdout.String())
	}
	if runtime.GOOS == "linux" {
		wantError(t, save(t.Context(), s, "/dev/full", OutputOptions{}, newFile), "/dev/full: no space left")
		if files, err := s.List(t.Context(), "/proc/self/status", ListOptions{}); err != nil || files[0].Size != PipeSize {
			t.Errorf("got %+v, %v", files, err)
		}
	}
}
