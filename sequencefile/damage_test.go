package sequencefile_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// wantFault checks that every way of reading data fails alike.
func wantFault(t *testing.T, data []byte, cause error, offset int, words string) {
	t.Helper()
	for _, splitSize := range []int{0, 1, 33, len(data) + 1} {
		_, err := read(data, splitSize)
		located, ok := errors.AsType[*record.Error](err)
		if !ok || !errors.Is(err, cause) || located.Offset != int64(offset) || !strings.Contains(err.Error(), words) {
			t.Fatalf("split size %d: got %v; want %q (%v) at byte %d", splitSize, err, words, cause, offset)
		}
	}
}

func TestEveryCutIsReportedUnlessItFallsBetweenRecords(t *testing.T) {
	for _, name := range matrix() {
		data := fixture(name)
		f := must(newFile(data))
		whole := map[int]bool{int(f.Header().Size): true}
		for rec, err := range f.Split(0, int64(len(data))).All() {
			check(t, err)
			whole[int(rec.Offset)] = true
		}
		for _, at := range markOffsets(data) {
			whole[at] = true
		}
		for cut := range data {
			for _, splitSize := range []int{0, 97} {
				got, err := read(data[:cut], splitSize)
				if whole[cut] != (err == nil) || err != nil && !errors.Is(err, record.ErrTruncated) || !slices.Equal(got, rows(len(got))) {
					t.Fatalf("%s cut at %d, split size %d: got %d records, %v", name, cut, splitSize, len(got), err)
				}
			}
		}
	}
}

func TestFlippedBytesAreSeenAlikeAtAnySplitSize(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, name := range matrix() {
		for range 150 {
			data := fixture(name)
			at := random.IntN(len(data))
			data[at] ^= 1 << random.IntN(8)
			whole, wholeErr := read(data, 0)
			parts, partsErr := read(data, 1+random.IntN(200))
			if (wholeErr == nil) != (partsErr == nil) || wholeErr == nil && !slices.Equal(whole, parts) {
				t.Fatalf("%s, byte %d: %d records and %v as a stream, but %d and %v in splits", name, at, len(whole), wholeErr, len(parts), partsErr)
			}
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	for _, name := range []string{"none.seq", "record-deflate.seq", "block-deflate.seq"} {
		t.Run(name, func(t *testing.T) {
			data := fixture(name)
			wantFault(t, slices.Concat(data, data), record.ErrCorrupt, len(data), "another SequenceFile starts here")
			wantFault(t, slices.Concat(data, fixture("block-lz4.seq")), record.ErrCorrupt, len(data), "another SequenceFile starts here")
			wantFault(t, slices.Concat(data, make([]byte, 64)), record.ErrCorrupt, len(data), "")
			mark := markOffsets(data)[1]
			wantFault(t, data[:mark+7], record.ErrTruncated, mark, "inside a sync mark")
			data[mark+9]++
			wantFault(t, data, record.ErrCorrupt, mark, "sync mark is damaged")
		})
	}
}

func TestOtherFilesAreRefusedByName(t *testing.T) {
	var old bytes.Buffer
	const hive = "org.apache.hadoop.hive.ql.io.RCFile$"
	writeAll(t, must(sequencefile.NewWriter(&old, hive+"KeyBuffer", hive+"ValueBuffer", nil)), nil)
	wantFault(t, old.Bytes(), record.ErrUnsupported, record.NoOffset, "RCFile")
	wantFault(t, []byte("RCF\x01\x00\x00\x00\x00\x01"), record.ErrUnsupported, 0, "RCFile")
	wantFault(t, []byte("SEQ\x07\x00\x00"), record.ErrUnsupported, 0, "version 7")
	wantFault(t, []byte("SEQUENCE,NAME\n"), record.ErrUnsupported, 0, "not a SequenceFile")
}

func TestUnknownCodecLeavesTheHeaderReadable(t *testing.T) {
	data := bytes.Replace(fixture("block-lz4.seq"), []byte("Lz4Codec"), []byte("Lz9Codec"), 1)
	wantFault(t, data, record.ErrUnsupported, int(must(newFile(data)).Header().Size), "Lz9Codec")
}

func TestMarkInsideAValueNeverYieldsFalseRecords(t *testing.T) {
	inner := encode(t, rows(30), modes["none"])
	want := []pair{{"a", "b"}, {"inner", string(inner)}, {"c", "d"}}
	data := encode(t, want, modes["none"])
	wantRecords(t, data, 0, want)
	if got, err := read(data, 100); !errors.Is(err, record.ErrCorrupt) || !slices.Equal(got, want[:1]) {
		t.Errorf("got %d records, %v", len(got), err)
	}
}

// furthestRead notes how far into a file anything was read.
type furthestRead struct {
	io.ReaderAt
	end int64
}

func (f *furthestRead) ReadAt(p []byte, offset int64) (int, error) {
	f.end = max(f.end, offset+int64(len(p)))
	return f.ReaderAt.ReadAt(p, offset)
}

func TestSizePastTheEndIsRefusedWithoutReading(t *testing.T) {
	const size = 500 << 20
	data := append(fixture("none.seq"), "\x30\x00\x00\x00\x00\x00\x00\x04"...)
	at := &furthestRead{ReaderAt: bytes.NewReader(data)}
	got, err := collect(must(sequencefile.NewFile(at, size, nil)).Split(0, size))
	if len(got) != 30 || !errors.Is(err, record.ErrTruncated) || !strings.Contains(err.Error(), "805306368 bytes") || at.end > 1<<20 {
		t.Errorf("got %d records and %v, after reading up to byte %d", len(got), err, at.end)
	}
}

func TestLimits(t *testing.T) {
	pairs := []pair{{"k", "v"}, {"key", strings.Repeat("v", 997)}}
	for name, opts := range modes {
		opts.Codec = map[string]*codec.Codec{"record": codec.Zstd, "block": codec.Zstd}[name]
		data := encode(t, pairs, opts)
		for limits, refused := range map[record.Limits]bool{
			{RecordSize: 1000}: false, {RecordSize: 999}: true, {BlockSize: 1100}: false, {BlockSize: 900}: name == "block",
		} {
			_, err := collect(must(sequencefile.NewReader(bytes.NewReader(data), &sequencefile.ReaderOptions{Limits: limits})))
			if errors.Is(err, record.ErrLimit) != refused || !refused && err != nil {
				t.Errorf("%s under %+v: got %v", name, limits, err)
			}
		}
	}
}
