package archive

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// tarOf makes a tar file in which each regular file holds its own name.
func tarOf(t *testing.T, entries ...tar.Header) []byte {
	var file bytes.Buffer
	w := tar.NewWriter(&file)
	for _, entry := range entries {
		content := ""
		if entry.Typeflag == tar.TypeReg {
			content, entry.Size = entry.Name, int64(len(entry.Name))
		}
		if err := w.WriteHeader(&entry); err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(w, content) // Close has the error
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// packTar returns "name=content" for each record, and "-name" for each entry left out.
func packTar(t *testing.T, name string, data []byte, opts PackOptions) (got []string, err error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	opts.LeftOut = func(name, _ string) { got = append(got, "-"+name) }
	src, _, err := Pack(t.Context(), storage.New(storage.Options{}), path, opts)
	if err != nil {
		t.Fatal(err)
	}
	list := engine.ProcessFunc(func(b *record.Batch, _ engine.Position) error {
		err := b.Decode()
		for i := range b.Rows.Len() {
			got = append(got, string(b.Rows.At(i).Key.Bytes())+"="+string(b.Rows.At(i).Value.Bytes()))
		}
		return err
	})
	err = engine.Run(t.Context(), src, engine.Task{Jobs: 1, NewConsumer: func() engine.Consumer { return list }})
	return got, err
}

func regular(name string) tar.Header { return tar.Header{Typeflag: tar.TypeReg, Name: name} }

func TestTarGivesItsRegularFiles(t *testing.T) {
	data := tarOf(t, tar.Header{Typeflag: tar.TypeDir, Name: "./"}, regular("./b"), regular("a/c"),
		tar.Header{Typeflag: tar.TypeSymlink, Name: "soft", Linkname: "b"}, tar.Header{Typeflag: tar.TypeLink, Name: "hard", Linkname: "b"})
	for name, c := range map[string]*codec.Codec{"x.tar": nil, "x.tgz": codec.Gzip, "x.tar.zst": codec.Zstd} {
		got, err := packTar(t, name, c.Compress(nil, data), PackOptions{Lossy: true})
		if want := []string{"-soft", "-hard", "b=./b", "a/c=a/c"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestBadTarsAreRefused(t *testing.T) {
	sound := tarOf(t, regular("a"), regular(strings.Repeat("b", 90)))
	gzipped := codec.Gzip.Compress(nil, sound)
	for _, c := range []struct {
		name, words string
		data        []byte
	}{
		{"x.tar", "is refused", tarOf(t, regular("../up"))},
		{"x.tar", "is refused", tarOf(t, regular("/absolute"))},
		{"x.tar", "--hard-dereference", tarOf(t, tar.Header{Typeflag: tar.TypeLink, Name: "hard", Linkname: "b"})},
		{"x.tar", "truncated", sound[:3*512+10]},
		{"x.tar", "truncated", sound[:2*512]},
		{"x.tar", "truncated", sound[:600]},
		{"x.tgz", "truncated", gzipped[:len(gzipped)-2]},
		{"x.txt", "neither a directory nor a tar", []byte("plain text")},
		{"x.txt", "neither a directory nor a tar", nil},
		{"x.tar", "--max-record-size", tarOf(t, regular(strings.Repeat("c", 100)))},
	} {
		_, err := packTar(t, c.name, c.data, PackOptions{Limits: record.Limits{RecordSize: 200}})
		if err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("got %v, want %q", err, c.words)
		}
	}
}
