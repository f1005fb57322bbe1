package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/crc"
	"github.com/hfmt/hfmt/record"
)

func names(t *testing.T, p place, argument string, opts ListOptions) string {
	t.Helper()
	files, err := p.store.List(t.Context(), strings.ReplaceAll(argument, "@", p.root), opts)
	if errors.Is(err, fs.ErrNotExist) {
		return "missing"
	}
	must(t, err)
	var paths []string
	for _, f := range files {
		if paths = append(paths, strings.TrimPrefix(f.Path, p.root)); f.MapFile {
			paths[len(paths)-1] += "(map)"
		}
	}
	return strings.Join(paths, " ")
}

func TestListing(t *testing.T) {
	files := tree{"map/part-00000/data": "SEQ\x06", "empty/": ""}
	for name := range strings.FieldsSeq(`g/10 g/9 g/B g/a g/b g/c g/_x g/.y _dir/a odd/a,b odd/[x] odd/x odd/* odd/{
		job/part-00001 job/part-00000 job/_SUCCESS job/.part-00000.crc job/_temporary/0/part-00000 job/.x.hfmt-AAAAAAAAAAAA/new
		deep/a/x deep/a-b deep/a.txt deep/b/c/d lzo/a.lzo lzo/a.lzo.index map/part-00000/index plain/data plain/index
		many/part-99999 many/part-100000 many/part-10001`) {
		files[name] = "text"
	}
	everywhere(t, files, func(t *testing.T, p place) {
		for argument, want := range map[string]string{
			"@g":               "g/10 g/9 g/B g/a g/b g/c",
			"@g/*":             "g/10 g/9 g/B g/a g/b g/c",
			"@g/**":            "g/10 g/9 g/B g/a g/b g/c",
			"@g/?":             "g/9 g/B g/a g/b g/c",
			"@g/[a-b]":         "g/a g/b",
			"@g/[!a-b]":        "g/9 g/B g/c",
			"@g/[^a-b]":        "g/9 g/B g/c",
			"@g/{c,a}":         "g/a g/c",
			"@g/{a,{a,b},no}":  "g/a g/b",
			"@{g/c,deep/b/*}":  "deep/b/c/d g/c",
			"@g/c,@g/a,@g/c":   "g/c g/a g/c",
			"@g/{b,c},@g/1*":   "g/b g/c g/10",
			"@g/[a,c]":         "g/a g/c",
			"@g/_x":            "g/_x",
			"@g/_*":            "g/_x",
			"@*/a":             "_dir/a deep/a/x g/a",
			"@deep/*/":         "deep/a/x deep/b/c/d",
			"@job/":            "job/part-00000 job/part-00001",
			"@deep":            "deep/a/x deep/a-b deep/a.txt deep/b/c/d",
			"@odd/a,b":         "odd/a,b",
			"@odd/[x]":         "odd/[x]",
			"@odd/*":           "odd/*",
			`@od?/\*`:          "odd/*",
			"@odd/{":           "odd/{",
			"@lzo":             "lzo/a.lzo",
			"@lzo/*":           "lzo/a.lzo",
			"@lzo/a.lzo.index": "lzo/a.lzo.index",
			"@map":             "map/part-00000/data(map)",
			"@map/part-*":      "map/part-00000/data(map)",
			"@plain":           "plain/data plain/index",
			"@many":            "many/part-10001 many/part-99999 many/part-100000",
			"@empty":           "",
			"@nothing":         "missing",
			"@g/z*":            "missing",
			"@g/a,@g/z":        "missing",
			"@g/a/*":           "missing",
			"@g/[a":            "missing",
			"@job/*/new":       "missing",
			"@**/d":            "missing",
		} {
			if got := names(t, p, argument, ListOptions{}); got != want {
				t.Errorf("%s: got %q, want %q", argument, got, want)
			}
		}
		const all = "job/.part-00000.crc job/_SUCCESS job/_temporary/0/part-00000 job/part-00000 job/part-00001"
		if got := names(t, p, "@job", ListOptions{Hidden: true}); got != all {
			t.Errorf("with hidden files: got %q", got)
		}
	})
}

func TestListingFollowsLinksButNotLoops(t *testing.T) {
	inTree(t, tree{"d/a": "", "d/self": "-> .", "d/sub/up": "-> ../../d", "d/other": "-> ../e", "e/b": "", "e/back": "-> ../d"})
	if got := names(t, place{store: New(Options{})}, "d", ListOptions{}); got != "d/a d/other/b" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyFilesWithNoLinkOnTheWayAreDirect(t *testing.T) {
	inTree(t, tree{"d/a": "", "d/b": "-> a", "d/c": "-> ../e", "d/sub/f": "", "e/sub/f": ""})
	files, err := New(Options{}).List(t.Context(), "d", ListOptions{})
	must(t, err)
	got := tree{}
	for _, f := range files {
		got[f.Relative()] = fmt.Sprint(f.Direct)
	}
	wantTree(t, got, tree{"a": "true", "b": "false", "c/sub/f": "false", "sub/f": "true"})
}

func TestALongListingIsWholeAndInOrder(t *testing.T) {
	const count = 2*namesPerCore + 1
	files := tree{}
	for i := range count {
		files[fmt.Sprintf("d/part-%05d", i)] = strings.Repeat("x", i%7)
	}
	inTree(t, files)
	listed, err := New(Options{}).List(t.Context(), "d", ListOptions{})
	if must(t, err); len(listed) != count {
		t.Fatalf("got %d files", len(listed))
	}
	for i, f := range listed {
		if f.Path != fmt.Sprintf("d/part-%05d", i) || f.Size != int64(i%7) {
			t.Fatalf("file %d is %+v", i, f)
		}
	}
}

func TestABrokenLinkIsNotSkipped(t *testing.T) {
	inTree(t, tree{"d/gone": "-> nowhere"})
	_, err := New(Options{}).List(t.Context(), "d", ListOptions{})
	wantError(t, err, "d/gone: a symbolic link to nothing")
}

func TestFileURLsAndRoots(t *testing.T) {
	inTree(t, tree{"a b/sub/x": "text"})
	dir, err := filepath.Abs("a b")
	must(t, err)
	s := New(Options{})
	for _, argument := range []string{dir + "/", "file://" + dir, "file:" + dir, "FILE://localhost" + dir, "file://" + strings.ReplaceAll(dir, " ", "%20"), "a*"} {
		files, err := s.List(t.Context(), argument, ListOptions{})
		must(t, err)
		if got, err := readFile(t.Context(), s, files[0]); got != "text" || files[0].Relative() != "sub/x" {
			t.Errorf("%s: read %q, %v from %+v", argument, got, err, files[0])
		}
	}
}

func TestBadPathsAreBadUsage(t *testing.T) {
	for argument, want := range map[string]string{
		"":                          "empty",
		"a,":                        "a: ",
		"gs://bucket/x":             "gs:// is not supported",
		"file://tmp/x":              "three slashes",
		"s3:///x":                   "no bucket",
		strings.Repeat("{a,b}", 40): "more than",
	} {
		_, err := New(Options{}).List(t.Context(), argument, ListOptions{})
		if wantError(t, err, want); argument != "a," && !errors.Is(err, record.ErrUsage) {
			t.Errorf("%q: %v is not bad usage", argument, err)
		}
	}
}

func TestCredentialsInAURLAreNeverShown(t *testing.T) {
	s := New(Options{})
	for _, url := range []string{
		"s3a://KEY:hush@bucket/x", "s3a://KEY:hush/hush+1@bucket/x", "s3://KEY:7/hush@bucket", "s3://KEY:123/hush@bucket", "s3://KEY:/hush@bucket",
		"hdfs://me:hush@127.0.0.1:1/x", "ftp://me:hush,hush@127.0.0.1/x", "local,s3://KEY:hush@bucket/x",
	} {
		_, listErr := s.List(t.Context(), url, ListOptions{})
		_, beginErr := s.Begin(t.Context(), url, OutputOptions{})
		for _, err := range []error{listErr, beginErr} {
			if !errors.Is(err, record.ErrUsage) || strings.Contains(err.Error(), "hush") {
				t.Errorf("%s: %v", url, err)
			}
		}
	}
	for _, url := range []string{"hdfs://host:8020/user/me@REALM", "s3://bucket/a@b:c", "hdfs://[::1]:8020/a@b"} {
		if got := Redact(url); got != url {
			t.Errorf("%s became %s", url, got)
		}
	}
}

func TestSidecarsAreChecked(t *testing.T) {
	inTree(t, tree{"d/a": "jello\n", "d/.a.crc": "crc\x00\x00\x00\x02\x00\x36\x3a\x30\x20", "d/b": ""})
	for _, argument := range []string{"d", "d/a", "d/*"} {
		files, err := New(Options{}).List(t.Context(), argument, ListOptions{})
		must(t, err)
		if _, err := readFile(t.Context(), New(Options{}), files[0]); !errors.Is(err, crc.ErrMismatch) {
			t.Errorf("%s: %v", argument, err)
		}
		if got, err := readFile(t.Context(), New(Options{IgnoreChecksums: true}), files[0]); got != "jello\n" {
			t.Errorf("%s, unchecked: %q, %v", argument, got, err)
		}
		if len(files) > 1 && !files[1].NoSidecar {
			t.Errorf("%s: a sidecar that is not there will be looked for", argument)
		}
	}
}

func TestAFileThatShrankIsAnError(t *testing.T) {
	everywhere(t, tree{"a": "long text"}, func(t *testing.T, p place) {
		files, err := p.store.List(t.Context(), p.root+"a", ListOptions{})
		must(t, err)
		must(t, save(t.Context(), p.store, p.root+"a", OutputOptions{Overwrite: true}, tree{"": "short"}))
		_, err = readFile(t.Context(), p.store, files[0])
		wantError(t, err, "changed while it was being read")
	})
}

func TestStdin(t *testing.T) {
	for _, name := range []string{"-", "/dev/stdin"} {
		s := New(Options{Stdin: strings.NewReader("piped")})
		files, err := s.List(t.Context(), name, ListOptions{})
		must(t, err)
		r, err := s.OpenPipe(files[0])
		must(t, err)
		if got, _ := io.ReadAll(r); string(got) != "piped" || files[0].Size != PipeSize {
			t.Errorf("%s: read %q from %+v", name, got, files[0])
		}
	}
}

func BenchmarkList(b *testing.B) {
	dir, s := b.TempDir(), New(Options{})
	for i := range 10000 {
		must(b, os.WriteFile(fmt.Sprintf("%s/part-%05d", dir, i), nil, 0o666))
	}
	for b.Loop() {
		_, err := s.List(b.Context(), dir, ListOptions{})
		must(b, err)
	}
}
