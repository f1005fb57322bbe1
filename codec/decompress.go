package codec

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// A decoder reads joined streams. Its errors are bare: io.ErrUnexpectedEOF for
// a cut, errTooLarge, record.ErrUnsupported, or the words for what is corrupt.
type decoder interface {
	reset(in *input, options decodeOptions)
	io.Reader
	// position returns the stored offset of the block being read or, in a
	// format whose blocks are hidden, of the next byte.
	position() int64
}

type decodeOptions struct {
	maxChunk    int // plain bytes that must be held at once
	concurrency int
}

var (
	errTooLarge = errors.New("too large")
	errChecksum = errors.New("the checksum does not match")
	errBlock    = errors.New("a compressed block is invalid")
	errLength   = errors.New("a block has an impossible length")
	errHeader   = errors.New("there is no valid header")
)

const (
	// measureAbove is the output size past which Decompress counts before it allocates.
	measureAbove = 32 << 20
	// It counts sooner if the data has grown as only long repeats do, which are quick to decode twice.
	measureRepeatsAbove, growthOfRepeats = 2 << 20, 20
	// maxKept is the largest scratch buffer that goes back to a pool.
	maxKept = 8 << 20
)

// decompressor is a pooled decoder with its input.
type decompressor struct {
	*scheme
	decoder
	in     input
	buffer *bufio.Reader // for in, once it has read a stream
	probe  [1]byte
}

func (s *scheme) decompressor() *decompressor {
	if d, ok := s.decoders.Get().(*decompressor); ok {
		return d
	}
	return &decompressor{scheme: s, decoder: s.newDecoder()}
}

func (s *scheme) release(d *decompressor) {
	d.in.fromMemory(nil)
	d.in.spill = keep(d.in.spill)
	d.reset(&d.in, decodeOptions{})
	s.decoders.Put(d)
}

// keep empties a scratch buffer, or drops one that a rare large block has grown.
func keep(buf []byte) []byte {
	if cap(buf) > maxKept {
		return nil
	}
	return buf[:0]
}

// Decompress appends to dst what the stream or joined streams in src hold. The
// two must not overlap, and dst's spare capacity is used as scratch space.
//
// More than limit bytes are [record.ErrLimit], found in little memory; damage
// is [record.ErrCorrupt] or [record.ErrTruncated]. On an error, dst is returned
// at its old length. Scratch state is pooled, so a call is cheap even for a tiny value.
func (c *Codec) Decompress(dst, src []byte, limit int) ([]byte, error) {
	if c == nil {
		if len(src) > limit {
			return dst, tooLarge(limit)
		}
		return append(dst, src...), nil
	}
	if c.decodeTiny != nil {
		if n, ok := c.decodeTiny(dst[len(dst):cap(dst)], src); ok && n <= limit {
			return dst[:len(dst)+n], nil
		}
	}
	d := c.decompressor()
	out, err := d.appendAll(dst, src, limit)
	c.release(d)
	switch {
	case err == nil:
		return out, nil
	case errors.Is(err, errTooLarge) && !c.isMistaken(src):
		return dst, tooLarge(limit)
	}
	return dst, c.explain(err, src, false)
}

func tooLarge(limit int) error {
	return record.Errorf(record.ErrLimit, "the data decompresses to more than %d bytes", limit)
}

func (d *decompressor) start(src []byte, limit int) {
	d.in.fromMemory(src)
	d.reset(&d.in, decodeOptions{maxChunk: limit})
}

func (d *decompressor) appendAll(dst, src []byte, limit int) ([]byte, error) {
	d.start(src, limit)
	for base := len(dst); ; {
		var err error
		if len(dst) < cap(dst) {
			var n int
			n, err = d.Read(dst[len(dst):cap(dst)])
			dst = dst[:len(dst)+n]
		} else if size := int64(len(dst) - base); size < measureRepeatsAbove || size < min(measureAbove, growthOfRepeats*d.position()) {
			dst, err = d.grow(dst, len(src))
		} else if d.surelyExceeds != nil && d.surelyExceeds(src, limit) {
			return nil, errTooLarge
		} else {
			return d.measureAndAppend(dst, base, src, limit)
		}
		switch {
		case len(dst)-base > limit:
			return nil, errTooLarge
		case errors.Is(err, io.EOF):
			return dst, nil
		case err != nil:
			return nil, err
		}
	}
}

// grow makes room in a full buffer, unless the output has fitted exactly.
func (d *decompressor) grow(dst []byte, stored int) ([]byte, error) {
	n, err := d.Read(d.probe[:])
	if n > 0 {
		dst = append(slices.Grow(dst, min(max(len(dst), min(3*stored, measureRepeatsAbove), 64), measureAbove)), d.probe[0])
	}
	return dst, err
}

// measureAndAppend counts the rest of a large output, which has filled
// dst[base:], and then decodes it all again into a buffer of the right size.
func (d *decompressor) measureAndAppend(dst []byte, base int, src []byte, limit int) ([]byte, error) {
	size := len(dst) - base
	for {
		n, err := d.Read(dst[base : base+measureRepeatsAbove/2])
		if size += n; size > limit {
			return nil, errTooLarge
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	out := make([]byte, base+size)
	copy(out, dst[:base])
	d.start(src, limit)
	_, err := io.ReadFull(d, out[base:])
	return out, err
}
