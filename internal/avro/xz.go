package avro

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/ulikunitz/xz"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

func expandXZ(dst, src []byte, limit int) ([]byte, error) {
	// The library is slow, and allocates the dictionary that each block's header asks for.
	const dictionaryOf64MB = 28
	s := xzSurvey{rest: src}
	for len(s.rest) > 0 {
		s.stream()
	}
	switch {
	case s.dictionary > dictionaryOf64MB:
		return dst, tabular.Corrupt("a compressed block asks for a larger dictionary than any xz level uses")
	case s.size > limit:
		return dst, record.ErrLimit
	}
	return tabular.ExpandStream(dst, src, limit, func(r *bytes.Reader) (io.Reader, error) { return xz.NewReader(r) })
}

// xzSurvey reads only the headers of joined xz streams. It leaves damage for the library to report.
type xzSurvey struct {
	rest       []byte
	size       int  // decompressed
	dictionary byte // the largest, as LZMA2 spells it
}

func (s *xzSurvey) take(n int) []byte {
	taken := s.rest[:min(n, len(s.rest))]
	s.rest = s.rest[len(taken):]
	return taken
}

// number reads n big-endian bytes.
func (s *xzSurvey) number(n int) (value int) {
	for _, b := range s.take(n) {
		value = value<<8 | int(b)
	}
	return value
}

// pad passes the zeros that make a part, which started with that many bytes left, a multiple of four long.
func (s *xzSurvey) pad(left int) { s.take((len(s.rest) - left) & 3) }

func (s *xzSurvey) uvarint() uint64 {
	value, size := binary.Uvarint(s.rest)
	s.take(max(size, 1))
	return value
}

func (s *xzSurvey) stream() {
	const magic, crcSize, footerSize = "\xfd7zXZ\x00\x00", 4, 12
	if string(s.take(len(magic))) != magic {
		s.rest = nil
	}
	checkSize := 0
	if check := s.number(1) & 15; check > 0 {
		checkSize = 4 << ((check - 1) / 3)
	}
	for s.take(crcSize); len(s.rest) > 0 && s.rest[0] != 0; s.take(checkSize) {
		s.block()
	}
	index := len(s.rest)
	s.take(1)
	for numbers := 2 * s.uvarint(); numbers > 0 && len(s.rest) > 0; numbers-- {
		s.uvarint()
	}
	s.pad(index)
	s.take(crcSize + footerSize)
	s.rest = bytes.TrimLeft(s.rest, "\x00")
}

func (s *xzSurvey) block() {
	const hasSizes, compressed, newProperties = 0xc0, 0x80, 0xc0
	start := len(s.rest)
	header := xzSurvey{rest: s.take(4*s.number(1) + 3)}
	for sizes := header.number(1) & hasSizes; sizes != 0; sizes &= sizes - 1 {
		header.uvarint()
	}
	header.uvarint() // LZMA2's number, and the length of its one property
	header.uvarint()
	s.dictionary = max(s.dictionary, byte(header.number(1)))
	for control := s.number(1); control != 0; control = s.number(1) {
		size := s.number(2) + 1
		stored := size
		if control >= compressed {
			size, stored = size+control&31<<16, s.number(2)+1
		}
		if control >= newProperties {
			stored++
		}
		s.size += size
		s.take(stored)
	}
	s.pad(start)
}
