package fuzz

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
)

const codecLimit = 1 << 20

// addCodecSeeds adds each fixture, with its codec's place in codec.All.
func addCodecSeeds(f *testing.F) {
	paths, err := filepath.Glob("../testdata/codec/*")
	if err != nil || len(paths) == 0 {
		f.Fatalf("no fixtures: %v", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(max(0, slices.Index(codec.All(), codec.ForPath(path)))), data)
	}
}

func pickCodec(n uint8) *codec.Codec { return codec.All()[int(n)%len(codec.All())] }

// FuzzCodecRead checks that damage is located, and that what decodes in memory decodes the same as a stream.
func FuzzCodecRead(f *testing.F) {
	addCodecSeeds(f)
	f.Fuzz(func(t *testing.T, n uint8, stored []byte) {
		c := pickCodec(n)
		r := c.NewReader(bytes.NewReader(stored), codec.ReaderOptions{Concurrency: int(n >> 6), Limits: record.Limits{BlockSize: codecLimit}})
		streamed, err := io.ReadAll(io.LimitReader(r, codecLimit+1))
		if located, ok := errors.AsType[*record.Error](err); err != nil && (!ok || located.Offset < 0 || located.Offset > int64(len(stored))) {
			t.Fatalf("%v: not located: %v", c, err)
		}
		if whole, wholeErr := c.Decompress(make([]byte, 0, 1024), stored, codecLimit); wholeErr == nil && (err != nil || !bytes.Equal(whole, streamed)) {
			t.Fatalf("%v: Decompress gave %d bytes; Reader gave %d and %v", c, len(whole), len(streamed), err)
		}
	})
}

func FuzzCodecRoundTrip(f *testing.F) {
	addCodecSeeds(f)
	f.Fuzz(func(t *testing.T, n uint8, plain []byte) {
		c := pickCodec(n)
		if got, err := c.Decompress(nil, c.Compress(nil, plain), len(plain)); err != nil || !bytes.Equal(got, plain) {
			t.Fatalf("%v: got %x and %v", c, got, err)
		}
	})
}

// FuzzCodecInflate gets past the checksum, to hold raw deflate against the standard library.
func FuzzCodecInflate(f *testing.F) {
	fromHadoop, err := os.ReadFile("../testdata/codec/squares.txt.deflate")
	if err != nil {
		f.Fatal(err)
	}
	for _, stream := range [][]byte{fromHadoop, codec.Deflate.Compress(nil, []byte("one, two, one, two"))} {
		f.Add(stream[2 : len(stream)-4])
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		src := bytes.NewReader(raw)
		want, wantErr := io.ReadAll(flate.NewReader(src))
		stored := binary.BigEndian.AppendUint32(append([]byte{0x78, 0x9c}, raw[:len(raw)-src.Len()]...), adler32.Checksum(want))
		got, err := codec.Deflate.Decompress(make([]byte, 0, 4096), stored, len(want))
		if wantErr == nil && (err != nil || !bytes.Equal(got, want)) {
			t.Fatalf("got %x and %v, want %x", got, err, want)
		}
	})
}
