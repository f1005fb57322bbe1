package sequencefile_test

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// matrix returns the names of the fixtures that hold rows(30).
func matrix() []string {
	names := []string{"none.seq"}
	for _, path := range must(filepath.Glob(filepath.Join(fixtures, "*-*.seq"))) {
		names = append(names, filepath.Base(path))
	}
	return names
}

func TestReadsWhatHadoopWrote(t *testing.T) {
	if len(matrix()) != 15 {
		t.Fatalf("the fixtures are %v", matrix())
	}
	for _, name := range matrix() {
		t.Run(name, func(t *testing.T) {
			data := fixture(name)
			for _, splitSize := range []int{0, 1, 7, 100, len(data)} {
				wantRecords(t, data, splitSize, rows(30))
			}
			h := must(newFile(data)).Header()
			mode, codecName, _ := strings.Cut(strings.TrimSuffix(name, ".seq"), "-")
			if h.Version != 6 || h.KeyClass != intClass || h.ValueClass != textClass || string(h.Compression) != mode ||
				h.Codec != must(codec.Lookup(codecName)).Class() || !maps.Equal(h.Metadata, map[string]string{"source": "fixture", "Größe": "30"}) {
				t.Errorf("header is %+v", h)
			}
		})
	}
}

func TestOldVersions(t *testing.T) {
	sync := string(someSync[:])
	const short, text = "\x00\x04long\x00\x04UTF8", "\x04long\x04UTF8"
	body := func(mode sequencefile.Compression, c *codec.Codec) string {
		data := encode(t, rows(30), sequencefile.WriterOptions{Sync: someSync, Compression: mode, Codec: c, SyncInterval: 200, BlockSize: 100})
		return string(data[must(newFile(data)).Header().Size:])
	}
	plain := body("none", nil)
	for name, data := range map[string]string{
		"0":        "SEQ\x00" + short + strings.ReplaceAll(plain, "\xff\xff\xff\xff"+sync, ""),
		"1":        "SEQ\x01" + short + strings.ReplaceAll(plain, "\xff\xff\xff\xff"+sync, ""),
		"2":        "SEQ\x02" + short + sync + plain,
		"3":        "SEQ\x03" + short + "\x00" + sync + plain,
		"3 record": "SEQ\x03" + short + "\x01" + sync + body("record", codec.Deflate),
		"4 block":  "SEQ\x04" + text + "\x01\x01" + sync + body("block", codec.Deflate),
		"5":        "SEQ\x05" + text + "\x00\x00" + sync + plain,
		"5 block":  "SEQ\x05" + text + "\x01\x01\x27org.apache.hadoop.io.compress.GzipCodec" + sync + body("block", codec.Gzip),
	} {
		t.Run(name, func(t *testing.T) {
			for _, splitSize := range []int{0, 1, 50} {
				wantRecords(t, []byte(data), splitSize, rows(30))
			}
		})
	}
}

func TestSplitOwnsTheRunsWhoseMarksItHas(t *testing.T) {
	data := fixture("none.seq")
	f := must(newFile(data))
	header, marks := int(f.Header().Size), markOffsets(data)
	for _, c := range []struct{ start, end, first, last int }{
		{0, header, 0, 0},
		{0, header + 1, 0, 10},
		{header, header + 1, 0, 10},
		{header + 1, marks[0], 0, 0},
		{header + 1, marks[0] + 1, 10, 20},
		{marks[0], marks[1] + 1, 10, 30},
		{marks[1] + 1, len(data) + 100, 0, 0},
		{len(data) + 1, len(data) + 100, 0, 0},
	} {
		got, err := collect(f.Split(int64(c.start), int64(c.end)))
		if err != nil || !slices.Equal(got, rows(30)[c.first:c.last]) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestRecordsDoNotDependOnTheSplitSize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, opts := range modes {
		t.Run(name, func(t *testing.T) {
			for _, size := range []struct{ count, bytes int }{{0, 1}, {60, 1}, {60, 40}, {3000, 500}, {6, 700_000}} {
				pairs := randomPairs(random, size.count, size.bytes)
				data := encode(t, pairs, opts)
				for _, splitSize := range []int{0, 1 + len(data)/300, 1 + random.IntN(len(data)), len(data)} {
					wantRecords(t, data, splitSize, pairs)
				}
			}
		})
	}
}

func TestMarksMayStandAnywhere(t *testing.T) {
	data := fixture("none.seq")
	at, header := markOffsets(data)[0], must(newFile(data)).Header().Size
	mark := data[at : at+20]
	// Hadoop would stop at the second of two marks.
	data = slices.Concat(data[:header], mark, data[header:at], mark, data[at:], mark)
	for splitSize := range 50 {
		wantRecords(t, data, splitSize, rows(30))
	}
}

func TestBlockOfManyTinyRecordsComesInBoundedBatches(t *testing.T) {
	pairs := randomPairs(rand.New(rand.NewPCG(3, 4)), 100_000, 3)
	data := encode(t, pairs, sequencefile.WriterOptions{Codec: codec.LZ4})
	wantRecords(t, data, len(data), pairs)
	var b record.Batch
	check(t, must(sequencefile.NewReader(bytes.NewReader(data), nil)).ReadBatch(&b))
	if len(b.Values) > 32<<10 {
		t.Errorf("a batch has %d records", len(b.Values))
	}
}

func TestBatchesOutliveLaterReads(t *testing.T) {
	want := randomPairs(rand.New(rand.NewPCG(5, 6)), 4000, 600)
	for name, opts := range modes {
		r := must(sequencefile.NewReader(bytes.NewReader(encode(t, want, opts)), nil))
		first := must(r.Next())
		got := []pair{{string(first.Key), string(first.Value)}}
		var batches []*record.Batch
		for b := new(record.Batch); r.ReadBatch(b) == nil; b = new(record.Batch) {
			batches = append(batches, b)
		}
		for _, b := range batches {
			for i := range b.Values {
				got = append(got, pair{string(b.Key(i)), string(b.Value(i))})
			}
		}
		if r.Err() != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %d records, %v", name, len(got), r.Err())
		}
	}
}

func TestStreamsOfAnyHabit(t *testing.T) {
	for _, name := range []string{"none.seq", "record-gzip.seq", "block-lz4.seq"} {
		for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader, iotest.HalfReader} {
			got, err := collect(must(sequencefile.NewReader(wrap(bytes.NewReader(fixture(name))), nil)))
			if err != nil || !slices.Equal(got, rows(30)) {
				t.Errorf("%s: got %d records, %v", name, len(got), err)
			}
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestStreamHandsOverWhatItHasBeforeItWaits(t *testing.T) {
	for name, opts := range modes {
		waited, broken := false, errors.New("connection reset")
		more := readerFunc(func([]byte) (int, error) {
			waited = true
			return 0, broken
		})
		r := must(sequencefile.NewReader(io.MultiReader(bytes.NewReader(encode(t, rows(30), opts)), more), nil))
		for range 30 {
			must(r.Next())
		}
		if waited {
			t.Errorf("%s: the reader waited while it had a record", name)
		}
		if _, err := r.Next(); !errors.Is(err, broken) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSeekAndSync(t *testing.T) {
	for _, name := range []string{"none.seq", "record-snappy.seq", "block-snappy.seq"} {
		data := fixture(name)
		r := must(newFile(data)).Split(0, int64(len(data)))
		var offsets []int64
		for rec, err := range r.All() {
			check(t, err)
			offsets = append(offsets, rec.Offset)
		}
		for i, offset := range slices.Backward(offsets) {
			check(t, r.SeekRecord(offset))
			if got := must(r.Next()); string(got.Key) != intBytes(slices.Index(offsets, offset)) {
				t.Fatalf("%s: seeking to record %d gave key %x", name, i, got.Key)
			}
		}
		marks := markOffsets(data)
		check(t, r.Sync(int64(marks[len(marks)-2]+1)))
		if got, err := collect(r); err != nil || !slices.Equal(got, rows(30)[20:]) {
			t.Errorf("%s: after Sync got %q, %v", name, got, err)
		}
		if err := r.SeekRecord(int64(len(data) + 1)); !errors.Is(err, record.ErrCorrupt) {
			t.Errorf("%s: seeking past the end gave %v", name, err)
		}
	}
}
