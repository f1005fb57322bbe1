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
	stopAtEnd(t, name)
	reviveServer(t, name)
}

func stopAtEnd(t *testing.T, name string) {
	t.Cleanup(func() {
		_, err := testbed.Script(context.WithoutCancel(t.Context()), "stop", name)
		succeed(t, err)
	})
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

// wantSameRecords has hfmt diff compare a path with text on the local disk, so that a failure names the record.
func wantSameRecords(t *testing.T, text, path string, flags ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary, append([]string{"diff", localCopy(t, text), path}, flags...)...)
	if differences, err := testbed.Output(cmd); err != nil {
		t.Errorf("%v%s", err, differences)
	}
}

func wantPairsAtAnySplit(t *testing.T, want, url string) {
	t.Helper()
	for _, size := range []string{"70001", "1M", "5M", "1G"} {
		wantSameRecords(t, want, url, "--from", "kvtext", "--only", "A", "--split-size", size)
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
