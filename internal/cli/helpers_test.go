package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hfmt/hfmt/internal/cli"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs a command in this process. Stdin arrives a few bytes at a time, as from a slow pipe.
func run(t *testing.T, stdin []byte, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	status = cli.Run(t.Context(), args, iotest.HalfReader(bytes.NewReader(stdin)), &out, &messages)
	return status, out.String(), messages.String()
}

func mustRun(t *testing.T, stdin []byte, args ...string) {
	t.Helper()
	if status, _, stderr := run(t, stdin, args...); status != 0 {
		t.Fatalf("%q: status %d, %s", args, status, stderr)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	_ = os.Remove(path) // ext4 waits for the disk when a file is truncated and written again
	must(t, os.WriteFile(path, data, 0o644))
}

// save writes a file in dir, and returns its path.
func save(t *testing.T, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	write(t, path, data)
	return path
}
