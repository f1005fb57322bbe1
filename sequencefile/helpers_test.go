package sequencefile_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/sequencefile"
)

const (
	intClass   = "org.apache.hadoop.io.IntWritable"
	textClass  = "org.apache.hadoop.io.Text"
	nullClass  = "org.apache.hadoop.io.NullWritable"
	otherClass = "com.example.Other"
	fixtures   = "../testdata/sequencefile"
)

var someSync = [16]byte([]byte("0123456789abcdef"))

// modes has one set of options for each kind of framing, with marks close together.
var modes = map[string]sequencefile.WriterOptions{
	"none":   {Sync: someSync, SyncInterval: 200},
	"record": {Sync: someSync, SyncInterval: 200, Codec: codec.Snappy, Compression: sequencefile.RecordCompression},
	"block":  {Sync: someSync, BlockSize: 150, Codec: codec.Snappy},
}

// pair is a record's stored bytes.
type pair struct{ key, value string }

// rows returns what the fixtures hold: (i, "row i") as an IntWritable and a Text.
func rows(n int) (pairs []pair) {
	for i := range n {
		text := fmt.Sprint("row ", i)
		pairs = append(pairs, pair{intBytes(i), string(rune(len(text))) + text})
	}
	return pairs
}

func intBytes(i int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(i))) }

func randomPairs(random *rand.Rand, n, maxSize int) []pair {
	text := func() string {
		b := make([]byte, random.IntN(1+random.IntN(maxSize)))
		for i := range b {
			b[i] = "\x00\xffSEQ\x06"[random.IntN(6)]
		}
		return string(b)
	}
	pairs := make([]pair, n)
	for i := range pairs {
		pairs[i] = pair{text(), text()}
	}
	return pairs
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join(fixtures, name))) }

func writeAll(t testing.TB, w *sequencefile.Writer, pairs []pair) {
	t.Helper()
	for _, p := range pairs {
		check(t, w.Write([]byte(p.key), []byte(p.value)))
	}
	check(t, w.Close())
}

func encode(t testing.TB, pairs []pair, opts sequencefile.WriterOptions) []byte {
	t.Helper()
	var file bytes.Buffer
	writeAll(t, must(sequencefile.NewWriter(&file, nullClass, otherClass, &opts)), pairs)
	return file.Bytes()
}

func newFile(data []byte) (*sequencefile.File, error) {
	return sequencefile.NewFile(bytes.NewReader(data), int64(len(data)), nil)
}

func collect(r *sequencefile.Reader) (pairs []pair, err error) {
	for rec, err := range r.All() {
		if err != nil {
			return pairs, err
		}
		pairs = append(pairs, pair{string(rec.Key), string(rec.Value)})
	}
	return pairs, nil
}

// read reads data as splits of the given size up to the first error, or as a stream if the size is 0.
func read(data []byte, splitSize int) (pairs []pair, err error) {
	if splitSize == 0 {
		r, err := sequencefile.NewReader(bytes.NewReader(data), nil)
		if err != nil {
			return nil, err
		}
		return collect(r)
	}
	f, err := newFile(data)
	for start := 0; start < len(data) && err == nil; start += splitSize {
		var more []pair
		more, err = collect(f.Split(int64(start), int64(start+splitSize)))
		pairs = append(pairs, more...)
	}
	return pairs, err
}

func wantRecords(t testing.TB, data []byte, splitSize int, want []pair) {
	t.Helper()
	if got, err := read(data, splitSize); err != nil || !slices.Equal(got, want) {
		t.Fatalf("split size %d: got %d records and error %v; want the %d that were written", splitSize, len(got), err, len(want))
	}
}

func markOffsets(data []byte) (offsets []int) {
	sync := must(newFile(data)).Header().Sync
	mark := append([]byte{0xff, 0xff, 0xff, 0xff}, sync[:]...)
	for at := range data {
		if bytes.HasPrefix(data[at:], mark) {
			offsets = append(offsets, at)
		}
	}
	return offsets
}
