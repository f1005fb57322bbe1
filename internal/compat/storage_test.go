//go:build compat

package compat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/internal/testbed"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startServer runs one of the test bed's servers until the test ends.
func startServer(t *testing.T, name string) {
	t.Helper()
	_, err := testbed.Script(t.Context(), "install", strings.TrimSuffix(name, "-krb"))
	succeed(t, err)
	t.Cleanup(func() {
		_, err := testbed.Script(context.WithoutCancel(t.Context()), "stop", name)
		succeed(t, err)
	})
	reviveServer(t, name)
}

// reviveServer starts those of a server's processes that are not running.
func reviveServer(t *testing.T, name string) {
	t.Helper()
	_, err := testbed.Script(context.WithoutCancel(t.Context()), "start", name)
	succeed(t, err)
}

func runPath(elements ...string) string {
	return filepath.Join(os.Getenv("HFMT_TEST_RUN"), filepath.Join(elements...))
}

// signalServer signals one process of a server, such as "hdfs.dn1".
func signalServer(t *testing.T, name string, signal syscall.Signal) {
	t.Helper()
	succeed(t, syscall.Kill(serverPID(t, name), signal))
}

func serverPID(t *testing.T, name string) (pid int) {
	t.Helper()
	text, err := os.ReadFile(runPath(name + ".pid"))
	succeed(t, err)
	_, err = fmt.Sscan(string(text), &pid)
	succeed(t, err)
	return pid
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// keyedLines returns at least size bytes of lines "NUMBER\tNOISE", which is also how they print from a SequenceFile.
func keyedLines(size int) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(7, 7))
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, "%d\t%s\n", i, strings.Repeat(fmt.Sprintf("%x", random.Uint64()), 1+i%9))
	}
	return text.String()
}

func localCopy(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lines.txt")
	succeed(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func wantCat(t *testing.T, want string, args ...string) {
	t.Helper()
	if got := hfmt(t, append([]string{"cat"}, args...)...); got != want {
		t.Errorf("cat %q printed %d bytes, not the %d expected", args, len(got), len(want))
	}
}

func wantCatAtAnySplit(t *testing.T, want, url string) {
	t.Helper()
	for _, size := range []string{"70001", "1M", "5M", "1G"} {
		wantCat(t, want, url, "--split-size", size)
	}
}

func wantFailure(t *testing.T, message string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, args...)
	if _, err := testbed.Output(cmd); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(err.Error(), message) {
		t.Errorf("%q: got %v, want status 1 and %q", args, err, message)
	}
}

// feeding is a conversion from stdin that waits for more.
type feeding struct {
	*exec.Cmd
	stdin  io.WriteCloser
	stderr bytes.Buffer
}

func startFeeding(t *testing.T, text string, args ...string) *feeding {
	t.Helper()
	f := &feeding{Cmd: exec.CommandContext(t.Context(), binary, append([]string{"convert", "--from", "text", "--to", "text", "-"}, args...)...)}
	f.Stderr = &f.stderr
	var err error
	f.stdin, err = f.StdinPipe()
	succeed(t, errors.Join(err, f.Start()))
	_, err = io.WriteString(f.stdin, text)
	succeed(t, err)
	return f
}

func (f *feeding) finish(text string) error {
	_, _ = io.WriteString(f.stdin, text) // if the command has failed, Wait says so
	_ = f.stdin.Close()
	if err := f.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, &f.stderr)
	}
	return nil
}

// remote is what the tests of every remote file system need, found without hfmt.
type remote struct {
	url     string
	put     func(t *testing.T, path, content string)
	names   func(t *testing.T, dir string) string // every file below, and every unfinished upload
	writing func(t *testing.T, dir string) bool
}

func (r remote) runCommonTests(t *testing.T) {
	t.Run("long listing", r.testLongListing)
	t.Run("overwrite", r.testOverwrite)
	t.Run("interrupted and killed", r.testInterrupted)
	t.Run("attempts", r.testAttempts)
}

func (r remote) wantNames(t *testing.T, dir, want string) {
	t.Helper()
	if got := r.names(t, dir); got != want {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func (r remote) testLongListing(t *testing.T) {
	var want string
	for i := range 1100 {
		line := fmt.Sprintln(i)
		if i > 10 && i < 980 {
			line = "" // quicker to store, and a page ends at 1,000
		}
		r.put(t, fmt.Sprintf("/many/part-%05d", i), line)
		want += line
	}
	for _, name := range []string{"z/x", "z-a", "z.txt", "_hidden/x"} {
		r.put(t, "/many/"+name, name+"\n")
	}
	wantCat(t, want+"z/x\nz-a\nz.txt\n", r.url+"/many")
	wantCat(t, "8\n1099\n7\n", r.url+"/m*/part-0{1099,000[8]},"+r.url+"/many/part-00007")
	wantFailure(t, "matches none", "cat", r.url+"/many/y*")
	wantFailure(t, "/absent: ", "cat", r.url+"/absent")
}

func (r remote) testOverwrite(t *testing.T) {
	out, source := r.url+"/over/a b+é/out", localCopy(t, "a\nb\n")
	hfmt(t, "convert", source, out, "--partitions", "3")
	r.wantNames(t, "/over/a b+é", "out/_SUCCESS out/part-00000 out/part-00001 out/part-00002")
	wantFailure(t, "already exists", "convert", source, out)
	wantFailure(t, "holds the input", "convert", out, out, "--overwrite")
	wantFailure(t, "not a job's output", "convert", source, r.url+"/over", "--overwrite")
	hfmt(t, "convert", localCopy(t, "c\n"), out, "--overwrite")
	hfmt(t, "convert", source, out+".txt")
	hfmt(t, "convert", out+".txt", out, out+".txt", "--overwrite")
	r.wantNames(t, "/over/a b+é", "out.txt out/_SUCCESS out/part-00000")
	wantCat(t, "c\na\nb\nc\n", out, out+".txt")
}

func (r remote) testInterrupted(t *testing.T) {
	out := r.url + "/killed/out"
	hfmt(t, "convert", localCopy(t, "old\n"), out)
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		run := startFeeding(t, keyedLines(20<<20), out, "--overwrite")
		eventually(t, "the first bytes", func() bool { return r.writing(t, "/killed") })
		succeed(t, run.Process.Signal(signal))
		if run.Wait() == nil {
			t.Errorf("status 0 after %v", signal)
		}
		wantCat(t, "old\n", out)
		if signal == os.Kill {
			hfmt(t, "convert", localCopy(t, "new\n"), out, "--overwrite")
			wantCat(t, "new\n", out)
		}
		r.wantNames(t, "/killed", "out/_SUCCESS out/part-00000")
	}
}

func (r remote) testAttempts(t *testing.T) {
	store := storage.New(storage.Options{})
	defer store.Close()
	out, err := store.Begin(t.Context(), r.url+"/shared/out", storage.OutputOptions{Directory: true})
	succeed(t, err)
	defer out.Abort()
	shared, err := out.Share()
	succeed(t, err)
	for i, name := range []string{"part-00000", "part-00000", "part-00001", "part-00001"} {
		worker := storage.New(storage.Options{})
		defer worker.Close()
		attempt, err := worker.Join(t.Context(), shared, fmt.Sprint("attempt", i))
		succeed(t, err)
		w, err := attempt.Create(name)
		succeed(t, err)
		fmt.Fprintln(w, i)
		succeed(t, w.Close())
		parts, err := attempt.Finish()
		if succeed(t, err); i == 1 || i == 2 {
			succeed(t, out.Adopt(parts...))
		}
	}
	wantFailure(t, "/shared/out: ", "cat", r.url+"/shared/out")
	succeed(t, out.Commit())
	wantCat(t, "1\n2\n", r.url+"/shared/out")
	r.wantNames(t, "/shared", "out/_SUCCESS out/part-00000 out/part-00001")
}
