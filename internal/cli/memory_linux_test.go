//go:build !race

// The race detector needs terabytes of address space.

package cli_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/codec"
)

func TestJobsFitUnderACapOnAddressSpace(t *testing.T) {
	const megabytes = 600 // more than the cap leaves
	dir := t.TempDir()
	repeated := func(name, text string) string {
		megabyte := codec.Zstd.Compress(nil, []byte(strings.Repeat(text, 1e6/len(text))))
		return save(t, dir, name, bytes.Repeat(megabyte, megabytes))
	}
	oneLine, lines := repeated("line.zst", "["), repeated("lines.zst", strings.Repeat("x", 999)+"\n")
	table := "t=" + save(t, dir, "t.csv", []byte("n\n20\n22\n"))
	const joinsTooMuch = "with r(n) as (select 1 union all select n + 1 from r limit 600) select length(group_concat(hex(zeroblob(500000)))) from r"
	for name, c := range map[string]struct {
		args   []string
		status int
		says   string
	}{
		"a sort spills":            {[]string{"count", lines, "--sort-by", "len(value)"}, 0, "600000\n"},
		"a long line is refused":   {[]string{"verify", oneLine}, 1, "'ulimit -v'"},
		"a query runs":             {[]string{"sql", "select sum(n) from t", "--table", table}, 0, "42"},
		"a large query is refused": {[]string{"sql", joinsTooMuch, "--table", table}, 1, "more memory than SQLite can hold"},
	} {
		cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -v 1750000 && exec hfmt "$@"`, "sh"}, c.args...)...)
		// A test's build may have cgo, where each thread takes address space.
		cmd.Env = append(os.Environ(), "MALLOC_ARENA_MAX=1", "GOMAXPROCS=2", "TMPDIR="+dir)
		out, _ := cmd.CombinedOutput()
		if status := cmd.ProcessState.ExitCode(); status != c.status || !strings.Contains(string(out), c.says) {
			t.Errorf("%s: status %d: %.500s", name, status, out)
		}
	}
}
