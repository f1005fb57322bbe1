package cli_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// A string of 1 MiB or more is written from where it lies, and must come out as a short one does.
func TestLongStringsAsText(t *testing.T) {
	long := strings.Repeat("fox ", 1<<19)
	for name, c := range map[string]struct {
		key, value any
		flags      []string
		want       string // empty: it is refused
	}{
		"a pair":             {"xx", long, nil, "xx\t" + long + "\n"},
		"no key":             {nil, long, nil, long + "\n"},
		"a separator":        {7, long, []string{"--output-separator", "x"}, "7x" + long + "\n"},
		"a delimiter":        {7, long, []string{"--output-delimiter", "x;"}, "7\t" + long + "x;"},
		"a byte order mark":  {nil, "\ufeff" + long, nil, "\ufeff\ufeff" + long + "\n"},
		"a character set":    {nil, long + "é", []string{"--output-encoding", "latin1"}, long + "\xe9\n"},
		"a lossy line break": {7, long + "\n!", []string{"--lossy"}, "7\t" + long + "\n!\n"},
		"an LF":              {7, long + "\n!", nil, ""},
		"a CR":               {7, long + "\r!", nil, ""},
		"a tab in the key":   {"a\tb", long, nil, ""},
	} {
		line, err := json.Marshal(map[string]any{"key": c.key, "value": c.value})
		must(t, err)
		stored := filepath.Join(t.TempDir(), "long.seq")
		mustRun(t, line, "convert", "-", stored, "--from", "jsonl")
		status, got, stderr := run(t, nil, append([]string{"cat", stored, "--to", "text"}, c.flags...)...)
		if refused := status == 1 && strings.Contains(stderr, "record 1"); got != c.want || refused != (c.want == "") {
			t.Errorf("%s: status %d, %d bytes that start with %.20q: %s", name, status, len(got), got, stderr)
		}
	}
}
