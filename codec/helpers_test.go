package codec

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// logLines returns n bytes that compress as a web server's log does.
func logLines(n int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	paths := []string{"/index.html", "/api/v1/items", "/static/app.js", "/login", "/search"}
	var b []byte
	for i := 0; len(b) < n; i++ {
		b = fmt.Appendf(b, "2024-03-09T10:%02d:%02d INFO 10.0.%d.%d GET %s?id=%d status=200 bytes=%d agent=curl\n",
			i/60%60, i%60, random.IntN(4), random.IntN(256), paths[random.IntN(len(paths))], random.IntN(1e5), random.IntN(9e3))
	}
	return b[:n]
}

func forEachCodec(t *testing.T, test func(*testing.T, *Codec)) {
	for _, c := range All() {
		t.Run(c.Name(), func(t *testing.T) { test(t, c) })
	}
}

// read decodes stored as a stream and in memory, and fails the test if the two disagree.
func read(t *testing.T, c *Codec, stored []byte) ([]byte, error) {
	t.Helper()
	streamed, err := io.ReadAll(c.NewReader(bytes.NewReader(stored), ReaderOptions{}))
	whole, wholeErr := c.Decompress(make([]byte, 0, 512), stored, math.MaxInt)
	if (err == nil) != (wholeErr == nil) || err == nil && !bytes.Equal(streamed, whole) {
		t.Fatalf("Reader gave %d bytes and %v; Decompress gave %d and %v", len(streamed), err, len(whole), wholeErr)
	}
	return streamed, err
}

func mustRead(t *testing.T, c *Codec, stored, want []byte) {
	t.Helper()
	if got, err := read(t, c, stored); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %d bytes and %v, want these %d: %.40q", len(got), err, len(want), want)
	}
}

func write(t *testing.T, c *Codec, plain []byte, concurrency, step int) []byte {
	t.Helper()
	var out bytes.Buffer
	w := c.NewWriter(&out, WriterOptions{Concurrency: concurrency})
	for ; len(plain) > 0; plain = plain[min(step, len(plain)):] {
		if _, err := w.Write(plain[:min(step, len(plain))]); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	b, err := os.ReadFile(filepath.Join("..", "testdata", "codec", name))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func unhex(t *testing.T, digits string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(digits, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}
