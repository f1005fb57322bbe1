//go:build unix

package cli_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hfmt/hfmt/internal/cli"
)

// Package storage fails and kills each step of a commit. These tests show that every format, mode and codec gets its errors there.

// filesIn returns the content of each file below dir, hidden ones too.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[path[len(dir)+1:]] = string(read(t, path))
		}
		return err
	}))
	return files
}

// destinations returns a variety's DST and flags as one file and as a directory, as far as it can be each.
func (v variety) destinations() [][]string {
	flags := strings.Fields(v.write)
	_, extension, isFile := strings.Cut(v.file, ".")
	if !isFile {
		return [][]string{append([]string{v.file, "--partitions", "2"}, flags...)}
	}
	extension, _, compressed := strings.Cut(extension, ".")
	all := [][]string{append([]string{v.file}, flags...)}
	if !compressed {
		to := strings.NewReplacer("seq", "sequencefile", "txt", "kvtext").Replace(extension)
		all = append(all, append([]string{v.file + "/", "--partitions", "2", "--to", to}, flags...))
	}
	return all
}

// inOwnProcess reports whether the test has a process to itself. If not, it runs it in one.
func inOwnProcess(t *testing.T) bool {
	const mark = "HFMT_TEST_OWN_PROCESS"
	if os.Getenv(mark) != "" {
		return true
	}
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), mark+"=1")
	if printed, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(printed), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, printed)
	}
	return false
}

// withRoomFor runs f while no file of the process can grow past size, as on a disk that fills.
func withRoomFor(t *testing.T, size int, f func()) {
	t.Helper()
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(size), Max: usual.Max}))
	f()
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
}

func TestAFullDiskKeepsTheCommitRuleInEveryFormat(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	pairs := randomPairs(rand.New(rand.NewPCG(7, 8)), 40)
	source := save(t, t.TempDir(), "pairs.jsonl", []byte(pairs))
	for _, v := range append(varieties(), variety{file: "map", write: "--to mapfile"}) {
		for _, dst := range v.destinations() {
			t.Run(dst[0], func(t *testing.T) {
				dir := t.TempDir()
				t.Chdir(dir)
				checkFullDisk(t, dir, append([]string{"convert", source, "--overwrite", "--sync", strings.Repeat("5a", 16)}, dst...))
			})
		}
	}
}

// checkFullDisk has a conversion run out of room for its first byte, in its records, and for its last byte.
func checkFullDisk(t *testing.T, dir string, convert []string) {
	failAt := func(size int, want map[string]string) {
		t.Helper()
		withRoomFor(t, size, func() {
			if status, _, stderr := run(t, nil, convert...); status != 1 || !strings.Contains(stderr, "file too large") {
				t.Errorf("with room for %d bytes: status %d, %s", size, status, stderr)
			}
		})
		if left, _ := os.ReadDir(dir); !maps.Equal(filesIn(t, dir), want) || len(left) != min(len(want), 1) {
			t.Errorf("with room for %d bytes, the output changed; there is %v", size, left)
		}
	}
	failAt(0, nil)
	mustRun(t, nil, convert...)
	old, largest := filesIn(t, dir), 0
	for _, content := range old {
		largest = max(largest, len(content))
	}
	for _, size := range []int{0, largest / 2, largest - 1} {
		failAt(size, old)
	}
	if mustRun(t, nil, convert...); !maps.Equal(filesIn(t, dir), old) {
		t.Error("the next run gave another output")
	}
}

// killWhileWriting feeds a command lines until some are stored below dir, and kills it.
func killWhileWriting(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "hfmt", append(args, "--from", "kvtext")...)
	stdin, err := cmd.StdinPipe()
	must(t, errors.Join(err, cmd.Start()))
	value := strings.Repeat("v", 64<<10)
	for start, i := time.Now(), 0; !isStaging(dir); i++ {
		if _, err := io.WriteString(stdin, strconv.Itoa(i)+"\t"+value+"\n"); err != nil || time.Since(start) > time.Minute {
			t.Fatalf("nothing was written: %v", err)
		}
	}
	must(t, cmd.Process.Kill())
	_ = cmd.Wait() // it says that it was killed
}

func isStaging(dir string) bool {
	file, _ := filepath.Glob(filepath.Join(dir, ".*", "new"))
	parts, _ := filepath.Glob(filepath.Join(dir, ".*", "new", "*"))
	return slices.ContainsFunc(append(file, parts...), func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.IsDir() && info.Size() > 0
	})
}

func TestAKilledRunKeepsTheCommitRule(t *testing.T) {
	for _, c := range []struct{ command, dst string }{{"convert", "out.txt"}, {"convert", "out"}, {"unpack", "."}} {
		t.Run(c.command+" "+c.dst, func(t *testing.T) {
			t.Parallel()
			dir, before := t.TempDir(), map[string]string{}
			args := []string{c.command, "-", filepath.Join(dir, c.dst), "--overwrite"}
			for _, value := range []string{"first", "second"} {
				killWhileWriting(t, dir, args...)
				shown := filesIn(t, dir)
				if maps.DeleteFunc(shown, func(path, _ string) bool { return path[0] == '.' }); !maps.Equal(shown, before) {
					t.Errorf("after the kill there is %.40q, want %q", shown, before)
				}
				mustRun(t, []byte("key\t"+value+"\n"), append(args, "--from", "kvtext")...)
				before = filesIn(t, dir)
				if left, _ := os.ReadDir(dir); len(left) != 1 || !strings.Contains(fmt.Sprint(before), value) {
					t.Fatalf("after the next run there is %v, with %.40q", left, before)
				}
			}
		})
	}
}

func TestAClosedPipeHidesNoVerdict(t *testing.T) {
	dir := t.TempDir()
	sound, damaged := save(t, dir, "sound.jsonl", []byte("1\n2\n")), save(t, dir, "damaged.jsonl", []byte("1\n{\n"))
	other := save(t, dir, "other.jsonl", []byte("1\n3\n"))
	for _, c := range []struct {
		status int
		args   []string
	}{
		{0, []string{"cat", sound}},
		{1, []string{"diff", sound, other}},
		{0, []string{"salvage", sound, filepath.Join(dir, "a.jsonl"), "--json"}},
		{1, []string{"salvage", damaged, filepath.Join(dir, "b.jsonl"), "--json"}},
	} {
		r, w, err := os.Pipe()
		must(t, errors.Join(err, r.Close()))
		if got := cli.Run(t.Context(), c.args, nil, w, io.Discard); got != c.status {
			t.Errorf("%q: status %d, want %d", c.args, got, c.status)
		}
		must(t, w.Close())
	}
}
