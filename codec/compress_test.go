package codec

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	anchore "github.com/anchore/go-lzo"

	"github.com/hfmt/hfmt/codec/internal/lzo1x"
	"github.com/hfmt/hfmt/internal/testkit"
)

func TestStreamsEqualHadoops(t *testing.T) {
	for _, test := range []struct {
		codec         *Codec
		plain, stored string
	}{
		{Deflate, "", "789c 0300 00000001"},
		{Deflate, "hello", "789c cb48cdc9c90700 062c0215"},
		{Gzip, "", "1f8b0800 00000000 0000 0300 00000000 00000000"},
		{Gzip, "hello", "1f8b0800 00000000 0000 cb48cdc9c90700 86a61036 05000000"},
		{Bzip2, "", "425a6839 177245385090 00000000"},
		{Snappy, "", "00000000"},
		{Snappy, "hello", "00000005 00000007 05 10 68656c6c6f"},
		{LZ4, "", "00000000"},
		{LZ4, "hello", "00000005 00000006 50 68656c6c6f"},
		{LZO, "", "00000000"},
		{nil, "hello", "68656c6c6f"},
	} {
		want := unhex(t, test.stored)
		if got := test.codec.Compress(nil, []byte(test.plain)); !bytes.Equal(got, want) {
			t.Errorf("%v of %q = %x, want %x", test.codec, test.plain, got, want)
		}
		if got := write(t, test.codec, []byte(test.plain), 2, 2); !bytes.Equal(got, want) {
			t.Errorf("%v's Writer of %q = %x, want %x", test.codec, test.plain, got, want)
		}
		mustRead(t, test.codec, want, []byte(test.plain))
	}
}

// patchwork returns literals from a small or large alphabet, runs, and repeats from near and far.
func patchwork(random *rand.Rand, n int) []byte {
	b, alphabet := []byte{}, 1+random.IntN(1<<random.IntN(9))
	for len(b) < n {
		length := 1 + random.IntN(1<<random.IntN(10))
		if len(b) > 0 && random.IntN(2) == 0 {
			for distance := 1 + random.IntN(min(len(b), 1<<random.IntN(17))); length > 0; length-- {
				b = append(b, b[len(b)-distance])
			}
		}
		for range length {
			b = append(b, byte(random.IntN(alphabet)))
		}
	}
	return b[:n]
}

func TestRoundTripsKeepTheDestination(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		random := rand.New(rand.NewPCG(3, 4))
		for range 300 {
			plain := patchwork(random, random.IntN(1<<random.IntN(18)))
			stored, kept := bytes.CutPrefix(c.Compress([]byte("before"), plain), []byte("before"))
			got, err := c.Decompress(slices.Grow([]byte("before"), random.IntN(600)), stored, len(plain))
			if !kept || err != nil || string(got) != "before"+string(plain) {
				t.Fatalf("%d bytes came back as %d, with %v", len(plain), len(got)-len("before"), err)
			}
		}
	})
}

// otherReader opens one stream, and no more, with code that shares nothing with ours.
func otherReader(c *Codec, stored []byte) (io.Reader, error) {
	switch c {
	case Deflate:
		return zlib.NewReader(bytes.NewReader(stored))
	case Gzip:
		r, err := gzip.NewReader(bytes.NewReader(stored))
		if err == nil {
			r.Multistream(false)
		}
		return r, err
	}
	return bzip2.NewReader(bytes.NewReader(stored)), nil
}

func TestStandardLibraryReadsOurStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, c := range []*Codec{Deflate, Gzip, Bzip2} {
		for i := range 500 {
			plain := patchwork(random, random.IntN(1<<random.IntN(13)))
			if i == 0 {
				plain = logLines(c.pieceSize + 1)
			}
			r, err := otherReader(c, c.Compress(nil, plain))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, plain) {
				t.Fatalf("%v of %.80x: %v", c, plain, err)
			}
		}
	}
}

func TestAnotherDecoderReadsOurLZO(t *testing.T) {
	random, compressor := rand.New(rand.NewPCG(7, 8)), new(lzo1x.Compressor)
	for range 300 {
		plain := patchwork(random, random.IntN(1<<random.IntN(18)))
		block, got := compressor.Append(nil, plain), make([]byte, len(plain))
		if n, err := anchore.Decompress(block, got); err != nil || !bytes.Equal(got[:n], plain) {
			t.Fatalf("%.80x: %v", plain, err)
		}
	}
}

func TestOutputDependsOnlyOnTheData(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		plain := slices.Concat(logLines(c.pieceSize+9), make([]byte, 300_000), patchwork(rand.New(rand.NewPCG(1, 1)), c.pieceSize))
		want := c.Compress(nil, plain)
		mustRead(t, c, want, plain)
		for _, concurrency := range []int{1, 3} {
			if !bytes.Equal(write(t, c, plain, concurrency, 70_001*concurrency), want) {
				t.Errorf("a Writer with concurrency %d differs from Compress", concurrency)
			}
		}
	})
}

func TestALongWriteKeepsNoneOfTheCallersMemory(t *testing.T) {
	for _, c := range []*Codec{Gzip, Snappy} {
		plain := logLines((manyPieces + 3) * c.pieceSize)[:(manyPieces+3)*c.pieceSize]
		want := c.Compress(nil, plain)
		for _, head := range []int{0, 7} {
			var got bytes.Buffer
			w := c.NewWriter(&got, WriterOptions{Concurrency: 3})
			for _, part := range [][]byte{bytes.Clone(plain[:head]), bytes.Clone(plain[head:])} {
				_, _ = w.Write(part) // Close repeats any error
				clear(part)
			}
			if err := w.Close(); err != nil || !bytes.Equal(got.Bytes(), want) {
				t.Errorf("%v, after %d bytes: the stream differs from Compress, or failed: %v", c, head, err)
			}
		}
	}
}

func TestAWriterThatIsResetWritesAsANewOne(t *testing.T) {
	for _, c := range []*Codec{Gzip, Snappy, Zstd} {
		long := patchwork(rand.New(rand.NewPCG(1, 1)), 2*c.pieceSize+1)
		w := c.NewWriter(nil, WriterOptions{Concurrency: 2})
		for i, plain := range [][]byte{long, long[1:], long[:9], long, long[2:]} {
			var got bytes.Buffer
			w.Reset(&got)
			_, err := w.Write(plain)
			if abandoned := i == 3; abandoned {
				continue
			}
			if err = errors.Join(err, w.Close()); err != nil || !bytes.Equal(got.Bytes(), c.Compress(nil, plain)) {
				t.Errorf("%v: stream %d differs, or failed: %v", c, i, err)
			}
		}
	}
}

// Each piece starts with the distances that a new frame's repeat offsets have, after a piece that left others.
func TestZstdIsOneFrame(t *testing.T) {
	var plain []byte
	for _, period := range []string{"abcdefghijk", "a", "abcd", "abcdefgh"} {
		plain = append(append(plain, bytes.Repeat([]byte(period), 99)[:99]...), logLines(zstdPiece-99)...)
	}
	stored := Zstd.Compress(nil, plain)
	mustRead(t, Zstd, stored, plain)
	if n := bytes.Count(stored, []byte(zstdMagic)); n != 1 {
		t.Errorf("%d frames", n)
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("disk full")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestWriteErrorsStick(t *testing.T) {
	for _, c := range []*Codec{nil, Snappy, Gzip} {
		for _, size := range []int{200, 3 << 20} {
			w := c.NewWriter(&fullDisk{room: size / 2}, WriterOptions{Concurrency: 2})
			_, _ = w.Write(testkit.Noise(size))
			closeErr := w.Close()
			if _, err := w.Write([]byte("x")); !errors.Is(closeErr, errFull) || !errors.Is(err, errFull) {
				t.Errorf("%v, %d bytes: Close gave %v, and a later Write %v", c, size, closeErr, err)
			}
		}
	}
}

func TestAdler(t *testing.T) {
	for _, data := range [][]byte{testkit.Noise(3 << 20), bytes.Repeat([]byte{0xff}, 3<<20)} {
		for _, n := range []int{0, 1, 31, 32, 33, 5552, len(data)} {
			if got, want := updateAdler(updateAdler(adlerStart, data[:n/3]), data[n/3:n]), adler32.Checksum(data[:n]); got != want {
				t.Errorf("%d bytes: %08x, want %08x", n, got, want)
			}
		}
	}
}
