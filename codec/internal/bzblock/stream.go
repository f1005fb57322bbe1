package bzblock

import (
	"encoding/binary"
	"math/bits"
)

// Stream splices blocks that were compressed apart. The zero value follows a stream's header.
type Stream struct {
	pending  bitWriter // the bits that do not fill a byte yet
	checksum uint32
}

// Join takes what [Encoder.Append] put at dst[start:], and shifts it to follow the blocks before.
func (s *Stream) Join(dst []byte, start int) []byte {
	block, padding := dst[start:len(dst)-1], int(dst[len(dst)-1])
	s.checksum = AddChecksum(s.checksum, binary.BigEndian.Uint32(block[MarkBits/8:]))
	w := s.pending
	w.dst = dst[:start] // writing never overtakes reading
	for ; len(block) > 4; block = block[4:] {
		w.write(uint64(binary.BigEndian.Uint32(block)), 32)
	}
	size := 8*len(block) - padding
	w.write(Peek(block, 0, size), size)
	w.flush()
	s.pending = bitWriter{bits: w.bits, count: w.count}
	return w.dst
}

// AppendTrailer completes the stream.
func (s *Stream) AppendTrailer(dst []byte) []byte {
	w := s.pending
	w.dst = dst
	w.writeMark(EndMark, s.checksum)
	return w.finish()
}

// AddChecksum returns a stream's checksum after one more block.
func AddChecksum(stream, block uint32) uint32 { return bits.RotateLeft32(stream, 1) ^ block }

type bitWriter struct {
	dst   []byte
	bits  uint64
	count int
}

// write takes up to 32 bits.
func (w *bitWriter) write(value uint64, count int) {
	w.bits, w.count = w.bits<<(count&63)|value, w.count+count
	if w.count >= 32 {
		w.count -= 32
		w.dst = binary.BigEndian.AppendUint32(w.dst, uint32(w.bits>>(w.count&63)))
	}
}

func (w *bitWriter) writeMark(mark uint64, checksum uint32) {
	w.write(mark>>32, MarkBits-32)
	w.write(mark%(1<<32), 32)
	w.write(uint64(checksum), 32)
}

// flush appends the whole bytes that are pending.
func (w *bitWriter) flush() {
	for ; w.count >= 8; w.count -= 8 {
		w.dst = append(w.dst, byte(w.bits>>(w.count-8)))
	}
}

func (w *bitWriter) finish() []byte {
	w.write(0, 7)
	w.flush()
	return w.dst
}
