//go:build compat

package compat

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

// binary is the hfmt command under test.
var binary string

func TestMain(m *testing.M) {
	status, err := setUpAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func setUpAndRun(m *testing.M) (int, error) {
	ctx := context.Background()
	if err := testbed.Setup(ctx); err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "hfmt-compat")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if binary, err = testbed.Build(ctx, dir); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// output runs cmd, which must succeed, and returns its stdout.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := testbed.Output(cmd)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// hfmt runs the command under test, which must succeed, and returns its stdout.
func hfmt(t *testing.T, args ...string) string {
	t.Helper()
	return output(t, exec.CommandContext(t.Context(), binary, args...))
}
