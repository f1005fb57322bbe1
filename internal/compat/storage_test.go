//go:build compat

package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/storage"
)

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
	t.Run("salvage", r.testSalvage)
	t.Run("get", r.testGet)
	t.Run("pack and unpack", r.testPack)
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
		wantSameRecords(t, "old\n", out)
		if signal == os.Kill {
			hfmt(t, "convert", localCopy(t, "new\n"), out, "--overwrite")
			wantSameRecords(t, "new\n", out)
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

func (r remote) testSalvage(t *testing.T) {
	// By the format, each of these records takes 8 + 7 + 2 bytes.
	const records, recordSize, lost = 30_000, 17, 10
	var text strings.Builder
	for i := range records {
		fmt.Fprintf(&text, "%06d\tx\n", i)
	}
	whole := hfmt(t, "cat", localCopy(t, text.String()), "--from", "kvtext", "--to", "sequencefile")
	r.put(t, "/salvage/in/part-00000", whole[:len(whole)-(lost-1)*recordSize-5])
	r.put(t, "/salvage/in/part-00001", whole)
	wantFailure(t, "truncated", "verify", r.url+"/salvage/in")
	wantFailure(t, fmt.Sprintf("lost %d bytes in 1 of 2 files", recordSize-5), "salvage", r.url+"/salvage/in", r.url+"/salvage/out")
	kept := text.String()[:(records-lost)*len("000000\tx\n")]
	wantSameRecords(t, kept+text.String(), r.url+"/salvage/out", "--from", "kvtext", "--only", "A")
	r.wantNames(t, "/salvage", "in/part-00000 in/part-00001 out/_SUCCESS out/part-00000 out/part-00001")
}

func (r remote) testGet(t *testing.T) {
	text, out := keyedLines(2<<20), r.url+"/get/map"
	hfmt(t, "convert", localCopy(t, text), out, "--from", "kvtext", "--to", "mapfile", "--partitions", "2")
	lines := strings.SplitAfter(text, "\n")
	for _, key := range []int{0, 12345, len(lines) - 2} {
		if got := hfmt(t, "get", out, fmt.Sprint(key)); got != lines[key] {
			t.Errorf("got %q, want %q", got, lines[key])
		}
	}
	wantFailure(t, "no record with the key", "get", out, "absent")
}

func (r remote) testPack(t *testing.T) {
	files := map[string]string{".hidden": "h", "_empty": "", "sub/a b+é": keyedLines(600 << 10)}
	for name, content := range files {
		r.put(t, "/pack/in/"+name, content)
	}
	hfmt(t, "pack", r.url+"/pack/in", r.url+"/pack/all.seq")
	hfmt(t, "unpack", r.url+"/pack/all.seq", r.url+"/pack/copy")
	r.wantNames(t, "/pack/copy", ".hidden _empty sub/a b+é")

	again, dir := filepath.Join(t.TempDir(), "again.seq"), t.TempDir()
	hfmt(t, "pack", r.url+"/pack/copy", again)
	hfmt(t, "unpack", again, dir)
	for name, content := range files {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != content {
			t.Errorf("%s came back as %d bytes of %d, %v", name, len(got), len(content), err)
		}
	}

	r.put(t, "/pack/job/part-00000", "precious")
	wantFailure(t, "already exists", "unpack", again, r.url+"/pack/job", "--overwrite")
	r.wantNames(t, "/pack/job", "part-00000")
}
