package codec

import (
	"github.com/cespare/xxhash/v2"
	"github.com/hfmt/hfmt/codec/internal/bzblock"
	"github.com/hfmt/hfmt/internal/grow"
)

// An encoder holds the scratch state that compresses for one goroutine at a
// time. A stream is a header, pieces, and a trailer.
type encoder interface {
	// appendPiece compresses plain, which follows history in the stream. The
	// result does not depend on what the encoder did before.
	appendPiece(dst, history, plain []byte, last bool) []byte

	// The rest keep no state outside s, so any encoder can go on with a stream.
	appendHeader(dst []byte) []byte
	// join adds the piece at dst[start:] to s, and may rewrite it to fit the stream.
	join(s *summary, dst []byte, start int, plain []byte) []byte
	appendTrailer(dst []byte, s *summary) []byte
}

// summary is what a trailer needs to know about the pieces before it.
type summary struct {
	size     int64
	checksum uint32
	bzip2    bzblock.Stream
	xxhash   xxhash.Digest
}

// bare is part of an encoder whose streams are nothing but pieces.
type bare struct{}

func (bare) appendHeader(dst []byte) []byte                      { return dst }
func (bare) join(_ *summary, dst []byte, _ int, _ []byte) []byte { return dst }
func (bare) appendTrailer(dst []byte, _ *summary) []byte         { return dst }

// compressor is a pooled encoder, with a summary that need not be allocated for each call.
type compressor struct {
	encoder
	summary summary
}

func (s *scheme) compressor() *compressor {
	if e, ok := s.encoders.Get().(*compressor); ok {
		return e
	}
	return &compressor{encoder: s.newEncoder()}
}

// Compress appends src to dst as one complete stream. The two must not overlap.
// Scratch state is pooled, so a call is cheap even for a tiny value.
func (c *Codec) Compress(dst, src []byte) []byte {
	if c == nil {
		return append(dst, src...)
	}
	e := c.compressor()
	defer c.encoders.Put(e)
	e.summary = summary{}
	dst = e.appendHeader(dst)
	for start, done, last := len(dst), 0, false; !last; {
		if done > 0 && len(src) > maxKept && cap(dst)-len(dst) < 2*c.pieceSize {
			// Growing by small steps would leave several times the output behind as garbage.
			expected := (len(dst) - start) * (len(src)/done + 1)
			dst = grow.Untouched(dst, start+expected-len(dst)+4*c.pieceSize)
		}
		plain := src[done:min(len(src), done+c.pieceSize)]
		last = done+len(plain) == len(src)
		dst = e.join(&e.summary, e.appendPiece(dst, src[:done], plain, last), len(dst), plain)
		done += len(plain)
	}
	return e.appendTrailer(dst, &e.summary)
}
