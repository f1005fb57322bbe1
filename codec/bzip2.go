package codec

import "github.com/hfmt/hfmt/codec/internal/bzblock"

const (
	bzip2Piece  = bzblock.MaxPlain
	bzip2Header = "BZh9"
)

// bzip2Encoder makes a block of each piece and splices them into one stream,
// since Hadoop 2 does not read joined ones.
type bzip2Encoder struct{ blocks bzblock.Encoder }

func newBzip2Encoder() encoder { return new(bzip2Encoder) }

func (*bzip2Encoder) appendHeader(dst []byte) []byte { return append(dst, bzip2Header...) }

func (e *bzip2Encoder) appendPiece(dst, _, plain []byte, _ bool) []byte {
	if len(plain) == 0 {
		return dst
	}
	return e.blocks.Append(dst, plain)
}

func (*bzip2Encoder) join(s *summary, dst []byte, start int, plain []byte) []byte {
	if len(plain) == 0 {
		return dst
	}
	return s.bzip2.Join(dst, start)
}

func (*bzip2Encoder) appendTrailer(dst []byte, s *summary) []byte { return s.bzip2.AppendTrailer(dst) }
