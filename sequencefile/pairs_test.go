package sequencefile_test

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

func readPairs[K comparable, V any](path string) (map[K]V, error) {
	r, err := sequencefile.Open(path)
	if err != nil {
		return nil, err
	}
	got := maps.Collect(sequencefile.Pairs[K, V](r))
	return got, errors.Join(r.Err(), r.Close())
}

func TestOwnWritableEqualsHadoops(t *testing.T) {
	want, path := fixture("points.seq"), filepath.Join(t.TempDir(), "points")
	w := must(sequencefile.Create[string, Point](path, &sequencefile.WriterOptions{Sync: must(newFile(want)).Header().Sync}))
	check(t, errors.Join(w.Write("p1", Point{1, -10}), w.Write("p2", Point{2, -20}), w.Close()))
	if got := must(os.ReadFile(path)); !bytes.Equal(got, want) {
		t.Errorf("got  %x\nwant %x", got, want)
	}
}

func TestLayoutFillsAStruct(t *testing.T) {
	f := must(sequencefile.OpenFile(filepath.Join(fixtures, "points.seq"), &sequencefile.ReaderOptions{ValueLayout: "X:int,Y:int"}))
	type xy struct{ X, Y int }
	got := maps.Collect(sequencefile.Pairs[string, xy](f.Split(0, f.Size())))
	if check(t, f.Close()); !maps.Equal(got, map[string]xy{"p1": {1, -10}, "p2": {2, -20}}) {
		t.Errorf("got %v", got)
	}
}

func TestBytesFromPairsMayBeKept(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "bytes"), map[int][]byte{}
	w := must(sequencefile.Create[int, []byte](path, nil))
	for i := range 200 {
		want[i] = bytes.Repeat([]byte{byte(i)}, 5000)
		check(t, w.Write(i, want[i]))
	}
	check(t, w.Close())
	if got := must(readPairs[int, []byte](path)); !reflect.DeepEqual(got, want) {
		t.Error("the values differ")
	}
}

func TestValueThatDoesNotFitEndsTheLoop(t *testing.T) {
	got, err := readPairs[string, int8]("../testdata/fruit.seq")
	if len(got) != 2 || !errors.Is(err, record.ErrLossy) || !strings.Contains(err.Error(), "fruit.seq: byte ") {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := readPairs[string, Point]("../testdata/fruit.seq"); !errors.Is(err, record.ErrUsage) {
		t.Errorf("another class gave %v", err)
	}
}

func TestSidecar(t *testing.T) {
	dir := t.TempDir()
	path, sidecar := filepath.Join(dir, "checked.seq"), filepath.Join(dir, ".checked.seq.crc")
	put := func(data []byte) {
		check(t, errors.Join(os.WriteFile(path, data, 0o600), os.WriteFile(sidecar, fixture(".checked.seq.crc"), 0o600)))
	}
	put(bytes.Replace(fixture("checked.seq"), []byte("row 150"), []byte("row 051"), 1))
	if _, err := readPairs[int, string](path); !errors.Is(err, record.ErrCorrupt) {
		t.Errorf("a changed value gave %v", err)
	}
	for want, open := range map[int]func(string, *sequencefile.WriterOptions) (*sequencefile.PairWriter[int, string], error){
		201: sequencefile.Append[int, string], 1: sequencefile.Create[int, string],
	} {
		put(fixture("checked.seq"))
		if _, err := open(path, &sequencefile.WriterOptions{Compression: "fast"}); err == nil || len(must(readPairs[int, string](path))) != 200 {
			t.Errorf("bad options gave %v, or changed the file", err)
		}
		w := must(open(path, nil))
		check(t, errors.Join(w.Write(-1, "new"), w.Close()))
		_, err := os.Stat(sidecar)
		if got := must(readPairs[int, string](path)); len(got) != want || got[-1] != "new" || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %d records, want %d; the sidecar gave %v", len(got), want, err)
		}
	}
}

func TestAppendedMapsKeepTheFilesClassIDs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "maps")
	for i, value := range []any{1.5, int8(1)} {
		w := must(sequencefile.Append[int, map[string]any](path, nil))
		check(t, errors.Join(w.Write(i, map[string]any{"a": value}), w.Close()))
	}
	data := must(os.ReadFile(path))
	if !bytes.Contains(data, []byte("\x02\x00\x21org.apache.hadoop.io.ByteWritable")) {
		t.Errorf("ByteWritable does not have the id 2: %q", data)
	}
}
