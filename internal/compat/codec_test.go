//go:build compat

package compat

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/testbed"
)

// codecJudges are the Java codecs, each with the sizes at which it or hfmt starts a new chunk or piece.
var codecJudges = []struct {
	class string
	edges []int
}{
	{"org.apache.hadoop.io.compress.DefaultCodec", []int{256, 65535, 512 << 10}},
	{"org.apache.hadoop.io.compress.GzipCodec", []int{256, 65535, 512 << 10}},
	{"org.apache.hadoop.io.compress.BZip2Codec", []int{719_000, 899_981}},
	{"org.apache.hadoop.io.compress.SnappyCodec", []int{218422, 256 << 10, 2 * 218422}},
	{"org.apache.hadoop.io.compress.Lz4Codec", []int{261100, 256 << 10, 2 * 261100}},
	{"io.airlift.compress.zstd.ZstdCodec", []int{128 << 10, 2 << 20}},
	{"io.airlift.compress.lzo.LzoCodec", []int{238, 61373, 64 << 10, 256 << 10, 8 * 61373}},
	{"io.airlift.compress.lzo.LzopCodec", []int{238, 61373, 64 << 10, 256 << 10, 8 * 61373}},
}

// codecSamples returns plain data by name: text and noise around each edge, and some of other kinds.
func codecSamples(edges []int) map[string][]byte {
	size := 2*edges[len(edges)-1] + 1000
	source := rand.NewChaCha8([32]byte{})
	noise := make([]byte, size)
	_, _ = source.Read(noise)
	var text, fours []byte
	for random := rand.New(source); len(text) < size; {
		text = fmt.Appendf(text, "user%d bought %d of item %d\n", random.IntN(500), random.IntN(9), random.IntN(1e4))
	}
	for _, c := range noise[:size/8] { // bzip2's first step grows these the most
		fours = append(fours, c, c, c, c)
	}
	samples := map[string][]byte{
		"text": text, "zeros": make([]byte, size), "fours": fours,
		"periodic": bytes.Repeat([]byte("again and again\n"), 20_000),
	}
	for _, edge := range append([]int{1, 4, 90}, edges...) {
		for n := edge - 1; n <= edge+1; n++ {
			samples[fmt.Sprint("text", n)] = text[:n]
		}
		samples[fmt.Sprint("noise", edge)], samples[fmt.Sprint("noise", edge+1)] = noise[:edge], noise[:edge+1]
	}
	return samples
}

type codecCase struct {
	codec *codec.Codec
	path  string // of the plain data; the other files add an extension to it
	plain []byte
}

func TestCodecsBothWays(t *testing.T) {
	dir := t.TempDir()
	var cases []codecCase
	var jobs strings.Builder
	for _, judge := range codecJudges {
		c, err := codec.Lookup(judge.class)
		if err != nil {
			t.Fatal(err)
		}
		for name, plain := range codecSamples(judge.edges) {
			test := codecCase{c, filepath.Join(dir, c.Name()+"-"+name), plain}
			test.save(t)
			writeSize := math.MaxInt32 / 2
			if name == "text" {
				writeSize = 100_000
			}
			fmt.Fprintf(&jobs, "compress\t%s\t%s\t%[2]s.theirs\t%d\n", judge.class, test.path, writeSize)
			fmt.Fprintf(&jobs, "decompress\t%s\t%s.ours\t%[2]s.back\n", judge.class, test.path)
			cases = append(cases, test)
		}
	}
	java := testbed.Java(t.Context(), filepath.Join(testbed.Root(), "testdata", "generate", "Codecs.java"))
	java.Stdin = strings.NewReader(jobs.String())
	output(t, java)
	for _, test := range cases {
		t.Run(filepath.Base(test.path), test.check)
	}
}

func (c codecCase) save(t *testing.T) {
	var ours bytes.Buffer
	w := c.codec.NewWriter(&ours, codec.WriterOptions{Concurrency: 2})
	_, _ = w.Write(c.plain) // Close repeats an error
	for _, err := range []error{w.Close(), os.WriteFile(c.path, c.plain, 0o600), os.WriteFile(c.path+".ours", ours.Bytes(), 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func (c codecCase) check(t *testing.T) {
	expect := func(what string, got []byte, err error) {
		if err != nil || !bytes.Equal(got, c.plain) {
			t.Errorf("%s: got %d bytes and %v, want the %d that were written", what, len(got), err, len(c.plain))
		}
	}
	got, err := os.ReadFile(c.path + ".back")
	expect("Java reading hfmt's stream", got, err)
	theirs, err := os.ReadFile(c.path + ".theirs")
	if err != nil {
		t.Fatal(err)
	}
	got, err = c.codec.Decompress(make([]byte, 0, 1024), theirs, len(c.plain))
	expect("Decompress of Java's stream", got, err)
	got, err = io.ReadAll(c.codec.NewReader(bytes.NewReader(theirs), codec.ReaderOptions{Concurrency: 2}))
	expect("Reader of Java's stream", got, err)
}
