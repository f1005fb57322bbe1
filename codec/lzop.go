package codec

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/hfmt/hfmt/codec/internal/lzo1x"
	"github.com/hfmt/hfmt/record"
)

const lzopMagic = "\x89LZO\x00\r\n\x1a\n"

// The flags in an lzop header.
const (
	lzopPlainAdler  = 0x1
	lzopStoredAdler = 0x2
	lzopExtraField  = 0x40
	lzopPlainCRC    = 0x100
	lzopStoredCRC   = 0x200
	lzopMultipart   = 0x400
	lzopFilter      = 0x800
	lzopHeaderCRC   = 0x1000
)

type lzopEncoder struct {
	bare
	lzo lzo1x.Compressor
}

func newLzopEncoder() encoder { return new(lzopEncoder) }

// appendHeader writes what Hadoop does, but for a time of zero.
func (*lzopEncoder) appendHeader(dst []byte) []byte {
	dst = append(dst, lzopMagic...)
	start := len(dst)
	dst = append(dst,
		0x10, 0x10, 0x20, 0x50, 0x09, 0x40, // versions: lzop's, the library's, and the one needed
		1, 5, 0, 0, 0, 0, // method, level, flags
		0, 0, 0x81, 0xa4, // mode
		0, 0, 0, 0, 0, 0, 0, 0, 0) // time, and the name's length
	return binary.BigEndian.AppendUint32(dst, updateAdler(adlerStart, dst[start:]))
}

func (e *lzopEncoder) appendPiece(dst, _, plain []byte, _ bool) []byte {
	return appendChunks(dst, plain, lzoChunk, e.appendBlock)
}

// appendBlock stores what does not shrink, which a reader sees from the equal lengths.
func (e *lzopEncoder) appendBlock(dst, plain []byte) []byte {
	out := e.lzo.Append(dst, plain)
	if len(out)-len(dst) >= len(plain) {
		return append(out[:len(dst)], plain...)
	}
	return out
}

func (*lzopEncoder) appendTrailer(dst []byte, _ *summary) []byte { return append(dst, 0, 0, 0, 0) }

func newLzopDecoder() decoder {
	return &chunkDecoder{framing: new(lzopFraming), format: lzoFormat{}}
}

type lzopFraming struct {
	inStream  bool
	flags     uint32
	header    []byte
	plainSize int
	plainSums lzopSums
}

// lzopSums are the checksums that a block has of its plain or its stored bytes.
type lzopSums struct {
	hasAdler, hasCRC bool
	adler, crc       uint32
}

func takeLzopSums(in *input, hasAdler, hasCRC bool) (s lzopSums, err error) {
	s.hasAdler, s.hasCRC = hasAdler, hasCRC
	if hasAdler {
		s.adler, err = in.takeUint32()
	}
	if hasCRC && err == nil {
		s.crc, err = in.takeUint32()
	}
	return s, err
}

func (s lzopSums) check(data []byte) error {
	if s.hasAdler && s.adler != updateAdler(adlerStart, data) || s.hasCRC && s.crc != crc32.ChecksumIEEE(data) {
		return errChecksum
	}
	return nil
}

func (f *lzopFraming) restart() { f.inStream = false }

func (f *lzopFraming) next(in *input, maxChunk int) (chunk, error) {
	if !f.inStream {
		if in.atEnd() {
			return chunk{}, io.EOF
		}
		f.inStream = true
		return chunk{}, f.readHeader(in)
	}
	size, err := takeLength(in)
	if f.inStream = size != 0; !f.inStream {
		return chunk{}, err
	}
	return f.readBlock(in, size, maxChunk)
}

func (f *lzopFraming) readBlock(in *input, size, maxChunk int) (chunk, error) {
	length, err := takeLength(in)
	if err != nil {
		return chunk{}, err
	}
	f.plainSize = size
	if f.plainSums, err = takeLzopSums(in, f.flags&lzopPlainAdler != 0, f.flags&lzopPlainCRC != 0); err != nil {
		return chunk{}, err
	}
	stored := length == size
	storedSums, err := takeLzopSums(in, !stored && f.flags&lzopStoredAdler != 0, !stored && f.flags&lzopStoredCRC != 0)
	if err != nil {
		return chunk{}, err
	}
	c, err := takeChunk(in, length, f.plainSize, maxChunk)
	if err != nil {
		return chunk{}, err
	}
	c.stored = stored
	return c, storedSums.check(c.data)
}

func (f *lzopFraming) check(plain []byte) error {
	if len(plain) != f.plainSize {
		return errBlock
	}
	return f.plainSums.check(plain)
}

func (f *lzopFraming) readHeader(in *input) error {
	const fixedSize, methodAt, flagsAt = 25, 6, 8
	if err := in.takeMagic(lzopMagic, errHeader); err != nil {
		return err
	}
	fixed, err := in.take(fixedSize)
	if err != nil {
		return err
	}
	method := fixed[methodAt]
	f.flags = binary.BigEndian.Uint32(fixed[flagsAt:])
	if f.flags&(lzopMultipart|lzopFilter) != 0 {
		return record.Errorf(record.ErrUnsupported, "the lzop stream uses a filter or has several parts, which Hadoop refuses too")
	}
	if err := f.readChecked(in, fixed, int(fixed[fixedSize-1])); err != nil {
		return err
	}
	if method < 1 || method > 3 {
		return record.Errorf(record.ErrUnsupported, "the lzop stream uses method %d, which is not LZO1X", method)
	}
	if f.flags&lzopExtraField == 0 {
		return nil
	}
	length, err := in.take(4)
	if err != nil {
		return err
	}
	if binary.BigEndian.Uint32(length) > maxKept {
		return errHeader
	}
	return f.readChecked(in, length, int(binary.BigEndian.Uint32(length)))
}

// readChecked reads the last n bytes of a part of the header, and the checksum of it all.
func (f *lzopFraming) readChecked(in *input, start []byte, n int) error {
	f.header = append(f.header[:0], start...)
	rest, err := in.take(n)
	if err != nil {
		return err
	}
	f.header = append(f.header, rest...)
	sums, err := takeLzopSums(in, f.flags&lzopHeaderCRC == 0, f.flags&lzopHeaderCRC != 0)
	if err != nil {
		return err
	}
	return sums.check(f.header)
}
