package crc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
)

func sums(data []byte, chunk int) []byte {
	out := binary.BigEndian.AppendUint32([]byte(magic), uint32(chunk))
	for piece := range slices.Chunk(data, chunk) {
		out = binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(piece))
	}
	return out
}

func write(t testing.TB, dir string, data, sidecar []byte) string {
	t.Helper()
	path := filepath.Join(dir, "data")
	if err := errors.Join(os.WriteFile(path, data, 0o666), os.WriteFile(Sidecar(path), sidecar, 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t testing.TB, data, sidecar []byte) *File {
	t.Helper()
	f, err := Open(write(t, t.TempDir(), data, sidecar))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func readAll(path string) ([]byte, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.NewSectionReader(f, 0, f.Size()))
}

func TestSidecars(t *testing.T) {
	const hello = "crc\x00\x00\x00\x02\x00\x36\x3a\x30\x20" // as Hadoop writes it for "hello\n"
	for _, c := range []struct{ name, data, sidecar, fault string }{
		{"sound", "hello\n", hello, ""},
		{"empty file", "", hello[:8], ""},
		{"no magic", "hello\n", "something else", ""},
		{"empty sidecar", "hello\n", "", ""},
		{"changed", "jello\n", hello, "byte 0: checksum mismatch"},
		{"was empty", "hello\n", hello[:8], "byte 0: checksum mismatch: the file goes on"},
		{"grew", strings.Repeat("x", 513), hello, "byte 512: checksum mismatch: the file goes on"},
		{"cut", "", hello, "truncated"},
		{"cut sidecar", "hello\n", hello[:10], "checksum file is damaged"},
		{"no chunk size", "hello\n", "crc\x00\x00\x00\x00\x00", "checksum file is damaged"},
		{"negative chunk size", "hello\n", "crc\x00\xff\x00\x00\x00abcd", "checksum file is damaged"},
	} {
		path := write(t, t.TempDir(), []byte(c.data), []byte(c.sidecar))
		got, err := readAll(path)
		if c.fault == "" && (err != nil || string(got) != c.data) {
			t.Errorf("%s: read %q, %v", c.name, got, err)
		}
		if c.fault != "" && (!errors.Is(err, ErrMismatch) || !errors.Is(err, record.ErrCorrupt) ||
			!strings.Contains(err.Error(), c.fault) || !strings.HasSuffix(err.Error(), "delete "+Sidecar(path))) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.fault)
		}
	}
}

func TestReadsStopExactlyAtTheBadChunk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, chunk := range []int{1, 7, 512, 40000} {
		data := testkit.Noise(100001)
		damaged := bytes.Clone(data)
		flipped := random.IntN(len(data))
		damaged[flipped] ^= 1
		f, bad := open(t, damaged, sums(data, chunk)), flipped/chunk*chunk
		for range 500 {
			off, p := random.IntN(len(data)+10), make([]byte, 1+random.IntN(1<<random.IntN(18)))
			n, err := f.ReadAt(p, int64(off))
			want := data[min(off, len(data)):min(off+len(p), len(data))]
			if located, ok := errors.AsType[*record.Error](err); len(want) > 0 && off < bad+chunk && off+len(p) > bad {
				if want = want[:max(0, bad-off)]; !ok || located.Offset != int64(bad) {
					t.Fatalf("chunk %d: %d bytes at %d: got %v, want a fault at %d", chunk, len(p), off, err, bad)
				}
			} else if ok || errors.Is(err, io.EOF) != (len(want) < len(p)) {
				t.Fatalf("chunk %d: %d bytes at %d: %v", chunk, len(p), off, err)
			}
			if !bytes.Equal(p[:n], want) {
				t.Fatalf("chunk %d: %d bytes at %d: got %d bytes, want %d", chunk, len(p), off, n, len(want))
			}
		}
	}
}

func TestEveryCutIsAFault(t *testing.T) {
	data, dir := testkit.Noise(100), t.TempDir()
	for n := range data {
		if _, err := readAll(write(t, dir, data[:n], sums(data, 16))); !errors.Is(err, ErrMismatch) {
			t.Fatalf("cut at %d: %v", n, err)
		}
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	data, p := testkit.Noise(1<<20), make([]byte, 100000)
	f := open(t, data, sums(data, 512))
	if n := testkit.AllocsPerRun(t, 200, func() { _, _ = f.ReadAt(p, 12345) }); n > 1 {
		t.Errorf("%v allocations for a read", n)
	}
}

func BenchmarkReadAt(b *testing.B) {
	data, p := testkit.Noise(1<<20), make([]byte, 256<<10)
	f := open(b, data, sums(data, 512))
	b.SetBytes(int64(len(p)))
	for b.Loop() {
		if _, err := f.ReadAt(p, 12345); err != nil {
			b.Fatal(err)
		}
	}
}
