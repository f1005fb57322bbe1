package fuzz

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/crc"
	"github.com/hfmt/hfmt/internal/storage"
)

// FuzzSidecar checks that any sidecar gives the file's own bytes, or a mismatch.
func FuzzSidecar(f *testing.F) {
	f.Add([]byte("hello\n"), []byte("crc\x00\x00\x00\x02\x00\x36\x3a\x30\x20"))
	f.Add([]byte{}, []byte("crc\x00\x00\x00\x02\x00"))
	path := filepath.Join(f.TempDir(), "data")
	f.Fuzz(func(t *testing.T, data, sidecar []byte) {
		if err := errors.Join(os.WriteFile(path, data, 0o666), os.WriteFile(crc.Sidecar(path), sidecar, 0o666)); err != nil {
			t.Fatal(err)
		}
		var got []byte
		file, err := crc.Open(path)
		if err == nil {
			got, err = io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
			_ = file.Close()
		}
		if !bytes.HasPrefix(data, got) || !errors.Is(err, crc.ErrMismatch) && (err != nil || len(got) < len(data)) {
			t.Fatalf("read %q of %q: %v", got, data, err)
		}
	})
}

// FuzzGlob checks that any pattern gives files that exist, or an error.
func FuzzGlob(f *testing.F) {
	for _, pattern := range []string{"*", "{a,b/{c,d}}", "[!a]/?", `\a`, "{a,[,]", "**/"} {
		f.Add(pattern)
	}
	dir := f.TempDir()
	for _, name := range []string{"a", "b/c", "b/_d"} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		// With no dots or colons, and dir after each comma, nothing leaves dir.
		if strings.ContainsAny(pattern, ".:") || strings.Count(pattern, "{") > 8 {
			return
		}
		argument := dir + "/" + strings.ReplaceAll(pattern, ",", ","+dir+"/")
		files, _ := storage.New(storage.Options{}).List(t.Context(), argument, storage.ListOptions{})
		for _, file := range files {
			if _, err := os.Stat(file.Path); err != nil || !strings.HasPrefix(file.Path, dir) {
				t.Fatalf("%q lists %q: %v", argument, file.Path, err)
			}
		}
	})
}
