//go:build !race

// The race detector makes pools drop their items at random.

package codec

import (
	"bytes"
	"errors"
	"io"
	"math"
	"testing"

	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
)

func TestCallsDoNotAllocate(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		for _, plain := range [][]byte{logLines(90), logLines(20_000)} {
			var stored, back []byte
			n := testing.AllocsPerRun(20, func() {
				stored = c.Compress(stored[:0], plain)
				back, _ = c.Decompress(back[:0], stored, len(plain))
			})
			if n > 0 || !bytes.Equal(back, plain) {
				t.Errorf("%d bytes came back as %d, with %v allocations", len(plain), len(back), n)
			}
		}
	})
}

func TestTinyFilesAreCheap(t *testing.T) {
	const files = 200
	forEachCodec(t, func(t *testing.T, c *Codec) {
		plain := logLines(300)
		roundTrips := func() {
			for range files {
				if _, err := io.ReadAll(c.NewReader(bytes.NewReader(write(t, c, plain, 4, 100)), ReaderOptions{Concurrency: 4})); err != nil {
					t.Fatal(err)
				}
			}
		}
		roundTrips()
		if each := min(testkit.Allocated(roundTrips), testkit.Allocated(roundTrips)) / files; each > 8<<10 {
			t.Errorf("a file of %d bytes costs %d", len(plain), each)
		}
	})
}

func TestLargeOutputIsMeasuredFirst(t *testing.T) {
	const size = 8 * measureAbove
	forEachCodec(t, func(t *testing.T, c *Codec) {
		stored := bytes.Repeat(c.Compress(nil, make([]byte, 1<<20)), size>>20)
		var plain []byte
		var err error
		if cost := testkit.Allocated(func() { _, err = c.Decompress(nil, stored, size-1) }); !errors.Is(err, record.ErrLimit) || cost > size*3/4 {
			t.Errorf("past the limit: %v, at a cost of %d bytes", err, cost)
		}
		if cost := testkit.Allocated(func() { plain, err = c.Decompress([]byte("x"), stored, size) }); err != nil || cost > size*7/4 {
			t.Errorf("at the limit: %v, at a cost of %d bytes", err, cost)
		}
		if len(plain) != 1+size || plain[0] != 'x' || bytes.Count(plain, []byte{0}) != size {
			t.Errorf("got %d bytes, or the wrong ones", len(plain))
		}
	})
}

func TestClaimedLengthsAllocateNothing(t *testing.T) {
	for _, test := range []struct {
		codec  *Codec
		stored string
	}{
		{Snappy, "3fffffff 3fffff00 0510"},
		{Snappy, "3fffffff 00000007 ffffffff03 0061"},
		{LZ4, "3fffffff 00000003 f0ffff"},
		{LZO, "3fffffff 00000006 1261 20 000000"},
		{Lzop, "894c5a4f000d0a1a0a 101020500940 0105 00000000 000081a4 6b38ac35 00000000 00 2a7b0389 3fffffff 3fffffff 61"},
		{Zstd, "28b52ffd a0 ffffff3f 090000 61"},
	} {
		var err error
		cost := testkit.Allocated(func() { _, err = test.codec.Decompress(nil, unhex(t, test.stored), math.MaxInt) })
		cost += testkit.Allocated(func() { _, _ = read(t, test.codec, unhex(t, test.stored)) })
		if err == nil || cost > 4<<20 {
			t.Errorf("%v %s: %v, at a cost of %d bytes", test.codec, test.stored, err, cost)
		}
	}
}
