package format

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

// glimpseSize holds the marks of a pickle, or a Java object up to the end of its class's name.
const glimpseSize = 1024

// glimpse returns the start of a SequenceFile's first key and value, by which
// their kind is told. A Reader would decompress the whole record or block,
// which may take seconds. Both are nil at any fault, which reading will report.
func glimpse(in *Input, header sequencefile.Header, limits record.Limits) (key, value []byte) {
	g := glimpser{stream: bufio.NewReader(in.Stream()), limits: limits}
	g.codec, g.err = codec.Lookup(header.Codec)
	g.part(header.Size, nil, 0)
	if header.Compression == sequencefile.BlockCompression {
		key, value = g.block()
	} else {
		key, value = g.record()
	}
	if g.err != nil {
		return nil, nil
	}
	return key, value
}

// glimpser reads the starts of a file's parts. Its first error sticks.
type glimpser struct {
	stream *bufio.Reader
	unread int64 // of the last part
	codec  *codec.Codec
	limits record.Limits
	err    error
}

const syncSize = 16

func (g *glimpser) record() (key, value []byte) {
	size := g.int32()
	for ; size == -1; size = g.int32() {
		g.part(syncSize, nil, 0)
	}
	keySize := g.int32()
	return g.part(keySize, nil, glimpseSize), g.part(size-keySize, g.codec, glimpseSize)
}

func (g *glimpser) block() (key, value []byte) {
	const longestVInt = 9
	first := func() []byte {
		size, _ := writable.ReadVInt(g.part(g.vint(), g.codec, longestVInt))
		return g.part(g.vint(), g.codec, min(size, glimpseSize))
	}
	for count := int64(0); count == 0 && g.err == nil; {
		g.part(4+syncSize, nil, 0)
		count, key, value = g.vint(), first(), first()
	}
	return key, value
}

// part passes size stored bytes, and returns at most the first n that they hold.
func (g *glimpser) part(size int64, c *codec.Codec, n int64) []byte {
	if g.err == nil && (size < 0 || size > math.MaxInt32) {
		g.err = record.ErrCorrupt
	}
	if g.skipUnread(); g.err != nil {
		return nil
	}
	stored := &io.LimitedReader{R: g.stream, N: size}
	plain := c.NewReader(stored, codec.ReaderOptions{Limits: g.limits})
	defer plain.Close() //nolint:errcheck // it cannot fail
	start, err := io.ReadAll(io.LimitReader(plain, n))
	if g.unread, g.err = stored.N, err; err == nil && int64(len(start)) < n && stored.N > 0 {
		g.err = record.ErrTruncated
	}
	return start
}

func (g *glimpser) skipUnread() {
	if g.err == nil {
		_, g.err = g.stream.Discard(int(g.unread))
	}
	g.unread = 0
}

func (g *glimpser) int32() int64 {
	if b := g.part(4, nil, 4); g.err == nil {
		return int64(int32(binary.BigEndian.Uint32(b)))
	}
	return 0
}

func (g *glimpser) vint() int64 {
	for b := []byte{}; g.err == nil; {
		b = append(b, g.part(1, nil, 1)...)
		if n, size := writable.ReadVInt(b); size > 0 {
			return n
		}
	}
	return 0
}
