package codec

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/record"
)

func TestEveryCutIsReported(t *testing.T) {
	// These layouts have no end mark, so a cut right after their header is an empty stream.
	headers := map[string]int{"snappy-java.txt.snappy": 16, "frames.txt.snappy": 10}
	plain := bytes.Repeat(fixture(t, "squares.txt"), 2)
	for _, name := range squareFiles() {
		one := fixture(t, name)
		for n := range 2 * len(one) {
			got, err := io.ReadAll(ForPath(name).NewReader(bytes.NewReader(slices.Concat(one, one)[:n]), ReaderOptions{}))
			located, _ := errors.AsType[*record.Error](err)
			switch within := n % len(one); {
			case !bytes.HasPrefix(plain, got):
				t.Errorf("%s cut to %d bytes gave %q", name, n, got)
			case within == 0 || within == headers[name]:
				if err != nil {
					t.Errorf("%s cut to %d bytes: %v", name, n, err)
				}
			case located == nil || located.Offset > int64(n) || located.Offset < int64(n-within):
				t.Errorf("%s cut to %d bytes is not located: %v", name, n, err)
			case !errors.Is(err, record.ErrTruncated) && n >= longestMagic:
				t.Errorf("%s cut to %d bytes: %v", name, n, err)
			}
		}
	}
}

func TestFlippedBitsAreCaughtWhereThereIsAChecksum(t *testing.T) {
	plain := fixture(t, "squares.txt")
	forEachCodec(t, func(t *testing.T, c *Codec) {
		checked := slices.Contains([]*Codec{Deflate, Gzip, Bzip2, Zstd}, c)
		for _, stored := range [][]byte{fixture(t, "squares.txt"+c.Extension()), c.Compress(nil, plain)} {
			for bit := range 8 * len(stored) {
				stored[bit/8] ^= 1 << (bit % 8)
				if got, err := read(t, c, stored); checked && err == nil && !bytes.Equal(got, plain) {
					t.Errorf("flipping bit %d gave %q", bit, got)
				}
				stored[bit/8] ^= 1 << (bit % 8)
			}
		}
	})
}

func TestGarbageAfterAStreamIsAnError(t *testing.T) {
	for _, name := range squareFiles() {
		for _, garbage := range []string{"x", "and some more text\n", "\x00\x00\x00\x00\x00\x00\x00\x00\x00lost"} {
			stored := fixture(t, name)
			_, err := io.ReadAll(ForPath(name).NewReader(bytes.NewReader(append(stored, garbage...)), ReaderOptions{}))
			if located, ok := errors.AsType[*record.Error](err); !ok || located.Offset < int64(len(stored)) {
				t.Errorf("%s and %q: %v", name, garbage, err)
			}
		}
	}
}

func TestDamageIsLocatedAtItsBlock(t *testing.T) {
	for _, c := range []*Codec{Snappy, Bzip2} {
		plain := logLines(1000)
		sound := c.Compress(nil, plain)
		stored := slices.Concat(sound, sound[:20], make([]byte, len(sound)-20), sound)
		want := int64(len(sound))
		if c == Bzip2 {
			want += int64(len(bzip2Header))
		}
		got, err := io.ReadAll(c.NewReader(bytes.NewReader(stored), ReaderOptions{Concurrency: 3}))
		if located, ok := errors.AsType[*record.Error](err); !ok || located.Offset != want || !errors.Is(err, record.ErrCorrupt) || !bytes.Equal(got, plain) {
			t.Errorf("%v: %d bytes and %v, want corruption at byte %d", c, len(got), err, want)
		}
	}
}

func TestOtherDataIsNamed(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		for name, words := range map[string]string{
			"squares.txt": "is plain text", "squares.txt.gz": "is gzip", "squares.txt.deflate": "is zlib",
			"squares.txt.bz2": "is bzip2", "squares.txt.zst": "is zstd", "squares.txt.lzo": "is lzop",
			"squares.txt.snappy": "is Hadoop's snappy", "frames.txt.lz4": "is an LZ4 frame", "snappy-java.txt.snappy": "is a snappy-java stream",
		} {
			if ForPath(name) == c {
				continue
			}
			if _, err := read(t, c, fixture(t, name)); !errors.Is(err, record.ErrCorrupt) || !strings.Contains(err.Error(), words) {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}
