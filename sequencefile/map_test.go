package sequencefile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// halves returns the values that the MapFile fixtures have under key.
func halves(key int) []int {
	switch {
	case key == 400:
		return slices.Repeat([]int{200}, 200)
	case key%2 == 0 && -100 <= key && key < 700:
		return []int{key / 2}
	default:
		return nil
	}
}

func TestLookupInHadoopsMapFiles(t *testing.T) {
	for _, name := range []string{"mapfile-none", "mapfile-block"} {
		m := must(sequencefile.OpenMap(filepath.Join(fixtures, name)))
		for key := -105; key < 705; key++ {
			if got, err := sequencefile.Get[int](m, key); err != nil || !slices.Equal(got, halves(key)) {
				t.Fatalf("%s: key %d gave %v, %v", name, key, got, err)
			}
		}
		check(t, m.Close())
	}
}

func TestMapFileEqualsHadoops(t *testing.T) {
	for name, c := range map[string]*codec.Codec{"mapfile-none": nil, "mapfile-block": codec.Deflate} {
		theirs := fixture(name + "/data")
		h := must(newFile(theirs)).Header()
		var data, index bytes.Buffer
		opts := &sequencefile.MapOptions{WriterOptions: sequencefile.WriterOptions{Sync: h.Sync, Codec: c, BlockSize: 500, Concurrency: 2}}
		w := must(sequencefile.NewPairWriter[int, int](must(sequencefile.NewMapWriter(&data, &index, h.KeyClass, h.ValueClass, opts))))
		for key := -100; key < 700; key++ {
			for _, value := range halves(key) {
				check(t, w.Write(key, value))
			}
		}
		check(t, w.Close())
		got, want := must(read(index.Bytes(), 0)), must(read(fixture(name+"/index"), 0))
		if c != nil { // compressed bytes, and so offsets, vary with the library
			if !slices.EqualFunc(got, want, func(a, b pair) bool { return a.key == b.key }) || !slices.Equal(blockCounts(data.Bytes()), blockCounts(theirs)) {
				t.Errorf("%s: the index is %x, want the keys of %x", name, got, want)
			}
		} else if !slices.Equal(got, want) || !bytes.Equal(data.Bytes(), theirs) {
			t.Errorf("%s: the data differs, or the index: %x, want %x", name, got, want)
		}
	}
}

func TestLookupSearchesEveryPart(t *testing.T) {
	for name, opts := range modes {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "_SUCCESS"), nil, 0o600))
		for part := range 3 {
			w := must(sequencefile.CreateMap[string, int](filepath.Join(dir, fmt.Sprint("part-0000", part)), &sequencefile.MapOptions{WriterOptions: opts, IndexInterval: 5}))
			for i := range 100 * part {
				check(t, w.Write(fmt.Sprintf("%03d", i/2), part))
			}
			check(t, w.Close())
		}
		m := must(sequencefile.OpenMap(dir))
		for key, want := range map[string][]int{"000": {1, 1, 2, 2}, "049": {1, 1, 2, 2}, "099": {2, 2}, "0": nil, "1": nil} {
			if got, err := sequencefile.Get[int](m, key); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: key %s gave %v, %v", name, key, got, err)
			}
		}
		check(t, m.Close())
	}
}

func TestKeysInTheWritersOwnOrderAreFound(t *testing.T) {
	for _, count := range []int{50, 500} {
		dir := t.TempDir()
		w := must(sequencefile.CreateMap[int32, struct{}](dir, &sequencefile.MapOptions{Compare: func(a, b []byte) int { return bytes.Compare(b, a) }}))
		for i := range count {
			check(t, w.Write(int32(count-i), struct{}{}))
		}
		check(t, w.Close())
		m := must(sequencefile.OpenMap(dir))
		if got, err := sequencefile.Get[struct{}](m, 7); err != nil || len(got) != 1 {
			t.Errorf("among %d: got %v, %v", count, got, err)
		}
		check(t, m.Close())
	}
}

func TestLookupReadsLittle(t *testing.T) {
	var data, index bytes.Buffer
	w := must(sequencefile.NewMapWriter(&data, &index, intClass, textClass, nil))
	for _, p := range rows(50_000) {
		check(t, w.Write([]byte(p.key), []byte(p.value)))
	}
	check(t, w.Close())
	// All but the header and the neighbourhood of the key is zeroed.
	at := bytes.Index(data.Bytes(), []byte("row 25000"))
	clear(data.Bytes()[100 : at-5000])
	clear(data.Bytes()[at+100:])
	m := sequencefile.NewMap(must(newFile(data.Bytes())), must(newFile(index.Bytes())), nil)
	if got, err := sequencefile.Get[string](m, 25000); err != nil || !slices.Equal(got, []string{"row 25000"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestMapWriterNeedsOrder(t *testing.T) {
	if _, err := sequencefile.NewMapWriter(io.Discard, io.Discard, otherClass, textClass, nil); !errors.Is(err, record.ErrUsage) {
		t.Errorf("an unknown key class gave %v", err)
	}
	w := must(sequencefile.NewMapWriter(io.Discard, io.Discard, intClass, nullClass, nil))
	check(t, errors.Join(w.Write([]byte(intBytes(-1)), nil), w.Write([]byte(intBytes(1)), nil)))
	if err := w.Write([]byte(intBytes(0)), nil); !errors.Is(err, record.ErrUsage) {
		t.Errorf("a lesser key gave %v", err)
	}
}
