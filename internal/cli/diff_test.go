package cli_test

import (
	"path/filepath"
	"strings"
	"testing"
)

// From 1 MiB on, diff leaves a string out of its line. An ObjectWritable's line has more around it.
func TestALongWrappedStringEqualsItsText(t *testing.T) {
	dir := t.TempDir()
	objects, text := filepath.Join(dir, "objects.seq"), filepath.Join(dir, "objects.txt")
	long := []byte(`"` + strings.Repeat("x", 2<<20) + `"`)
	mustRun(t, long, "convert", "-", objects, "--from", "jsonl", "--value-class", "ObjectWritable")
	mustRun(t, nil, "convert", objects, text)
	mustRun(t, nil, "diff", objects, text)
}
