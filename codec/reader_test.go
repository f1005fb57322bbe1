package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/hfmt/hfmt/codec/internal/bzblock"
	"github.com/hfmt/hfmt/codec/internal/lzo1x"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
)

// squareFiles names every fixture that holds squares.txt.
func squareFiles() []string {
	names := []string{"snappy-java.txt.snappy", "frames.txt.snappy", "frames.txt.lz4"}
	for _, c := range All() {
		names = append(names, "squares.txt"+c.Extension())
	}
	return names
}

func TestJoinedStreamsByteByByte(t *testing.T) {
	plain := fixture(t, "squares.txt")
	for _, name := range squareFiles() {
		stored := bytes.Repeat(fixture(t, name), 3)
		r := ForPath(name).NewReader(iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(stored))), ReaderOptions{Concurrency: 2})
		if err := iotest.TestReader(r, bytes.Repeat(plain, 3)); err != nil {
			t.Errorf("%s: %.200s", name, err)
		}
		if r.Offset() != int64(len(stored)) {
			t.Errorf("%s: ended at offset %d of %d", name, r.Offset(), len(stored))
		}
	}
}

func TestEmptyStreamsDoNotEndTheData(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		empty := c.Compress(nil, nil)
		mustRead(t, c, nil, nil)
		mustRead(t, c, slices.Concat(empty, c.Compress(nil, []byte("a")), empty, empty, c.Compress(nil, []byte("b")), empty), []byte("ab"))
	})
}

func TestWhatHadoopWritesAndAllows(t *testing.T) {
	again, squares := bytes.Repeat([]byte("again and again\n"), 20000), fixture(t, "squares.txt")
	for _, name := range []string{"randomized.txt.bz2", "chunks.txt.snappy", "chunks.txt.lz4"} {
		mustRead(t, ForPath(name), fixture(t, name), again)
	}
	mustRead(t, Bzip2, fixture(t, "squares.txt.bz2")[len("BZ"):], squares)
	for _, c := range []*Codec{Bzip2, Snappy, LZ4} {
		mustRead(t, c, append(fixture(t, "squares.txt"+c.Extension()), make([]byte, 70_001)...), squares)
	}
}

func TestChunksLargerThanTheDefaultBuffer(t *testing.T) {
	plain := append(logLines(900_000), testkit.Noise(100_000)...)
	for _, c := range []*Codec{Snappy, LZ4, LZO} {
		stored := appendChunks(nil, plain, len(plain), c.newEncoder().(*hadoopEncoder).appendBlock)
		mustRead(t, c, stored, plain)
		r := c.NewReader(bytes.NewReader(stored), ReaderOptions{Limits: record.Limits{BlockSize: len(plain) - 1}})
		if _, err := io.ReadAll(r); !errors.Is(err, record.ErrLimit) {
			t.Errorf("%v past the limit: %v", c, err)
		}
	}
}

// The bitmap of the bytes in use spells the block mark.
func TestBzip2BlocksThatHoldAMark(t *testing.T) {
	var alphabet, plain []byte
	for c := range bzblock.MarkBits {
		if uint64(bzblock.BlockMark)>>(bzblock.MarkBits-1-c)&1 == 1 {
			alphabet = append(alphabet, byte(c))
		}
	}
	for i, random := 0, rand.New(rand.NewPCG(1, 2)); len(plain) < 2*bzip2Piece+1000; i += 1 + random.IntN(3) {
		plain = append(plain, alphabet[i%len(alphabet)])
	}
	stored, marks := Bzip2.Compress(nil, plain), 0
	for at := bzblock.FindMark(stored, 0); at >= 0; at = bzblock.FindMark(stored, at+1) {
		marks++
	}
	if marks != 2*3+1 {
		t.Fatalf("%d marks, want two in each block and one at the end", marks)
	}
	for _, concurrency := range []int{1, 4} {
		got, err := io.ReadAll(Bzip2.NewReader(bytes.NewReader(stored), ReaderOptions{Concurrency: concurrency}))
		if err != nil || !bytes.Equal(got, plain) {
			t.Errorf("concurrency %d: %d bytes and %v", concurrency, len(got), err)
		}
	}
}

func TestLzopWithEveryChecksum(t *testing.T) {
	be, plain := binary.BigEndian, logLines(400)
	header := unhex(t, "1040 20a0 0940 01 05 03001343 000081a4 00000000 00000000 01 61")
	extra := unhex(t, "00000002 abcd")
	stored := be.AppendUint32(append([]byte(lzopMagic), header...), crc32.ChecksumIEEE(header))
	stored = be.AppendUint32(append(stored, extra...), crc32.ChecksumIEEE(extra))
	for _, data := range [][]byte{new(lzo1x.Compressor).Append(nil, plain), plain} {
		stored = be.AppendUint32(be.AppendUint32(stored, uint32(len(plain))), uint32(len(data)))
		stored = be.AppendUint32(be.AppendUint32(stored, adler32.Checksum(plain)), crc32.ChecksumIEEE(plain))
		if len(data) < len(plain) {
			stored = be.AppendUint32(be.AppendUint32(stored, adler32.Checksum(data)), crc32.ChecksumIEEE(data))
		}
		stored = append(stored, data...)
	}
	stored = be.AppendUint32(stored, 0)
	mustRead(t, Lzop, stored, slices.Concat(plain, plain))
	for i := range stored {
		stored[i] ^= 1
		if _, err := read(t, Lzop, stored); err == nil {
			t.Errorf("a flip in byte %d went unnoticed", i)
		}
		stored[i] ^= 1
	}
}

// Greedy compressors never write the two shortest kinds of match.
func TestLZOShortMatches(t *testing.T) {
	mustRead(t, LZO, unhex(t, "00000005 00000009 14 616263 0800 110000"), []byte("abcab"))
	literals := testkit.Noise(2049)
	block := slices.Concat(unhex(t, "00000804 0000080f 00 00000000000000 f6"), literals, unhex(t, "0000 110000"))
	mustRead(t, LZO, block, slices.Concat(literals, literals[:3]))
}

func TestReadErrorsAreNotDamage(t *testing.T) {
	errNetwork := fmt.Errorf("connection lost: %w", io.EOF)
	for _, name := range squareFiles() {
		stored := fixture(t, name)
		for _, n := range []int{0, 3, len(stored) / 2, len(stored)} {
			_, err := io.ReadAll(ForPath(name).NewReader(io.MultiReader(bytes.NewReader(stored[:n]), iotest.ErrReader(errNetwork)), ReaderOptions{}))
			if !errors.Is(err, errNetwork) || errors.Is(err, record.ErrTruncated) {
				t.Errorf("%s after %d bytes: %v", name, n, err)
			}
		}
	}
}

// stalled fails the test if it is read, as a pipe would block.
type stalled struct{ t *testing.T }

func (s stalled) Read([]byte) (int, error) {
	s.t.Error("the Reader waited for more input while it had data")
	return 0, io.EOF
}

func TestReaderHandsOverWhatHasArrived(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		plain := fixture(t, "squares.txt")
		r := c.NewReader(io.MultiReader(bytes.NewReader(fixture(t, "squares.txt"+c.Extension())), stalled{t}), ReaderOptions{})
		got := make([]byte, 1<<20)
		if n, err := io.ReadAtLeast(r, got, len(plain)); err != nil || !bytes.Equal(got[:n], plain) {
			t.Errorf("%d bytes and %v", n, err)
		}
	})
}
