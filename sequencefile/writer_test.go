package sequencefile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

func TestUncompressedFileEqualsHadoops(t *testing.T) {
	want := fixture("none.seq")
	h := must(newFile(want)).Header()
	var got bytes.Buffer
	w := must(sequencefile.NewWriter(&got, intClass, textClass, &sequencefile.WriterOptions{Sync: h.Sync, Metadata: h.Metadata}))
	for i, p := range rows(30) {
		if i == 10 || i == 20 {
			check(t, errors.Join(w.Sync(), w.Sync()))
		}
		check(t, w.Write([]byte(p.key), []byte(p.value)))
	}
	check(t, w.Close())
	if !bytes.Equal(got.Bytes(), want) {
		t.Errorf("got  %x\nwant %x", got.Bytes(), want)
	}
}

func TestMarksFallWhereHadoopPutsThem(t *testing.T) {
	for interval, want := range map[int][]int{0: {102412, 204832, 307252}, 2000: {2012, 4032, 6052}} {
		var file bytes.Buffer
		w := must(sequencefile.NewWriter(&file, intClass, intClass, &sequencefile.WriterOptions{SyncInterval: interval}))
		writeAll(t, w, slices.Repeat([]pair{{intBytes(1), intBytes(2)}}, 20_000))
		if got := markOffsets(file.Bytes())[:3]; !slices.Equal(got, want) {
			t.Errorf("interval %d: marks at %v, want %v", interval, got, want)
		}
	}
}

func blockCounts(data []byte) (counts []int) {
	last := int64(0)
	for rec, err := range must(newFile(data)).Split(0, int64(len(data))).All() {
		if must(rec, err).Offset != last {
			last, counts = rec.Offset, append(counts, 0)
		}
		counts[len(counts)-1]++
	}
	return counts
}

func TestBlocksEndWhereHadoopEndsThem(t *testing.T) {
	data := encode(t, slices.Repeat([]pair{{intBytes(1), intBytes(2)}}, 250_001), sequencefile.WriterOptions{Codec: codec.Snappy})
	if got := blockCounts(data); !slices.Equal(got, []int{125_000, 125_000, 1}) {
		t.Errorf("blocks of %v", got)
	}
	data = encode(t, make([]pair, 250), sequencefile.WriterOptions{Codec: codec.Snappy, BlockSize: 100})
	if got := blockCounts(data); !slices.Equal(got, []int{100, 100, 50}) {
		t.Errorf("empty records are in blocks of %v", got)
	}
}

func TestBytesDependOnNeitherConcurrencyNorBatches(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	pairs := randomPairs(random, 5000, 600)
	pairs[2500].value = strings.Repeat("huge", 5<<20)
	pairs[2501].value = strings.Repeat("more", 1<<20)
	for name, opts := range modes {
		opts.BlockSize *= 100
		want := encode(t, pairs, opts)
		wantRecords(t, want, 1<<20, pairs)

		var got bytes.Buffer
		opts.Concurrency = 3
		w := must(sequencefile.NewWriter(&got, nullClass, otherClass, &opts))
		r := must(sequencefile.NewReader(bytes.NewReader(want), nil))
		for b := new(record.Batch); r.ReadBatch(b) == nil; {
			cut := random.IntN(len(b.Values))
			check(t, errors.Join(w.WriteBatch(b.Slice(0, cut)), w.WriteBatch(b.Slice(cut, len(b.Values)))))
		}
		if check(t, w.Close()); !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%s: the files differ", name)
		}
	}
}

func TestEveryCodecInBothModes(t *testing.T) {
	pairs := randomPairs(rand.New(rand.NewPCG(11, 12)), 20, 50)
	for _, c := range codec.All() {
		for _, mode := range []sequencefile.Compression{sequencefile.RecordCompression, sequencefile.BlockCompression} {
			wantRecords(t, encode(t, pairs, sequencefile.WriterOptions{Codec: c, Compression: mode}), 0, pairs)
		}
	}
}

func appendTo(t *testing.T, data []byte, pairs []pair) []byte {
	t.Helper()
	file := bytes.NewBuffer(bytes.Clone(data))
	writeAll(t, must(must(newFile(data)).Append(file, nil)), pairs)
	return file.Bytes()
}

func TestAppend(t *testing.T) {
	for _, name := range []string{"none.seq", "record-gzip.seq", "block-snappy.seq"} {
		data := fixture(name)
		if !bytes.Equal(appendTo(t, data, nil), data) {
			t.Errorf("%s: appending nothing changed the file", name)
		}
		grown := appendTo(t, data, rows(40)[30:])
		wantRecords(t, grown, 50, rows(40))
		if want := append(markOffsets(data), len(data)); !slices.Equal(markOffsets(grown), want) {
			t.Errorf("%s: marks at %v, want %v", name, markOffsets(grown), want)
		}
		if _, err := must(newFile(data[:len(data)-1])).Append(io.Discard, nil); !errors.Is(err, record.ErrTruncated) {
			t.Errorf("%s: appending to a cut file gave %v", name, err)
		}
		if _, err := must(newFile(data)).Append(io.Discard, &sequencefile.WriterOptions{Codec: codec.Zstd}); !errors.Is(err, record.ErrUsage) {
			t.Errorf("%s: appending with another codec gave %v", name, err)
		}
	}
}

func TestAppendAfterAMarkAddsNoSecond(t *testing.T) {
	data := fixture("none.seq")
	got := appendTo(t, data[:markOffsets(data)[1]+20], rows(30)[20:])
	if !bytes.Equal(got, data) {
		t.Errorf("got  %x\nwant %x", got, data)
	}
}

func TestAppendFindsACutFarFromAnyMark(t *testing.T) {
	data := encode(t, []pair{{"k", strings.Repeat("v", 2<<20)}}, sequencefile.WriterOptions{})
	if _, err := must(newFile(data[:len(data)-1])).Append(io.Discard, nil); !errors.Is(err, record.ErrTruncated) {
		t.Errorf("got %v", err)
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("no space left")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestWriteErrorsStick(t *testing.T) {
	for name, opts := range modes {
		for _, room := range []int{0, 300_000} {
			opts.Concurrency = 2
			w := must(sequencefile.NewWriter(&fullDisk{room}, nullClass, otherClass, &opts))
			for i := range uint64(40_000) {
				_ = w.Write(binary.BigEndian.AppendUint64(nil, i*i*i*i), []byte("value"))
			}
			if first, second := w.Close(), w.Close(); !errors.Is(first, errFull) || !errors.Is(second, errFull) {
				t.Errorf("%s: Close gave %v, then %v", name, first, second)
			}
		}
	}
	w := must(sequencefile.NewWriter(io.Discard, nullClass, otherClass, nil))
	if check(t, w.Close()); !errors.Is(w.Write(nil, nil), fs.ErrClosed) {
		t.Error("a closed Writer took a record")
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, opts := range []sequencefile.WriterOptions{{Compression: "fast"}, {Compression: "none", Codec: codec.Gzip}, {BlockSize: -1}} {
		if _, err := sequencefile.NewWriter(io.Discard, intClass, intClass, &opts); !errors.Is(err, record.ErrUsage) {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}
