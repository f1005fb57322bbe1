package codec

import (
	"math"
	"slices"
)

// A blockFormat decodes the raw blocks of one algorithm.
type blockFormat interface {
	// plainSize returns what src decodes to, without decoding it. It never
	// gives a size that src is too short to describe.
	plainSize(src []byte) (int, error)
	// decode fills the start of dst, and fails if dst is too short.
	decode(dst, src []byte) (int, error)
}

// A framing finds the raw blocks in a stream.
type framing interface {
	restart()
	// next returns a raw block and the most that it may hold, or io.EOF.
	// The chunk is zero if what came next was a header or the like.
	next(in *input, maxChunk int) (chunk, error)
	// check is shown what the block held.
	check(plain []byte) error
}

type chunk struct {
	data   []byte
	atMost int
	stored bool // data is not compressed
}

// usualChunk is the buffer size of Hadoop's block codecs.
const usualChunk = 256 << 10

// chunkDecoder reads a stream that is a series of raw blocks.
type chunkDecoder struct {
	framing  framing
	format   blockFormat
	in       *input
	maxChunk int
	start    int64
	buf      []byte // holds a block that did not fit the caller's buffer
	unread   []byte
}

func (d *chunkDecoder) reset(in *input, options decodeOptions) {
	d.in, d.maxChunk, d.start, d.buf, d.unread = in, options.maxChunk, 0, keep(d.buf), nil
	d.framing.restart()
}

func (d *chunkDecoder) position() int64 { return d.start }

func (d *chunkDecoder) Read(p []byte) (int, error) {
	if len(d.unread) == 0 {
		d.start = d.in.offset()
		c, err := d.framing.next(d.in, d.maxChunk)
		if err != nil || c.data == nil {
			return 0, err
		}
		plain, direct, err := d.decode(p, c)
		if err == nil {
			err = d.framing.check(plain)
		}
		if err != nil {
			return 0, err
		}
		if direct {
			return len(plain), nil
		}
		d.unread = plain
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

// decode returns what c holds, which is directly in p if it is sure to fit.
func (d *chunkDecoder) decode(p []byte, c chunk) (plain []byte, direct bool, err error) {
	if c.stored {
		return c.data, false, nil
	}
	size := c.atMost
	if size > usualChunk {
		// Measuring costs a pass, so first try the size that nearly every chunk has.
		if plain, direct, err = d.decodeUpTo(usualChunk, p, c); err == nil {
			return plain, direct, nil
		}
		if size, err = d.format.plainSize(c.data); err != nil || size > c.atMost {
			return nil, false, errBlock
		}
		if size > d.maxChunk {
			return nil, false, errTooLarge
		}
	}
	return d.decodeUpTo(size, p, c)
}

func (d *chunkDecoder) decodeUpTo(size int, p []byte, c chunk) (plain []byte, direct bool, err error) {
	if direct = size <= len(p); !direct {
		d.buf = slices.Grow(d.buf[:0], size)
		p = d.buf[:size]
	}
	n, err := d.format.decode(p[:size:size], c.data)
	if err != nil {
		return nil, false, errBlock
	}
	return p[:n], direct, nil
}

// takeLength returns a Java int that must not be negative, and 0 with an error.
func takeLength(in *input) (int, error) {
	n, err := in.takeUint32()
	if n > math.MaxInt32 {
		return 0, errLength
	}
	return int(n), err
}

func takeLengthAndChunk(in *input, atMost, maxChunk int) (chunk, error) {
	length, err := takeLength(in)
	if err != nil {
		return chunk{}, err
	}
	return takeChunk(in, length, atMost, maxChunk)
}

// takeChunk reads a raw block of the stated length, unless that is more than
// atMost plain bytes could have become.
func takeChunk(in *input, length, atMost, maxChunk int) (chunk, error) {
	switch leastPlain := length/5*4 - 128; {
	case length == 0 || leastPlain > atMost:
		return chunk{}, errLength
	case leastPlain > maxChunk:
		return chunk{}, errTooLarge
	}
	data, err := in.take(length)
	return chunk{data: data, atMost: atMost}, err
}
