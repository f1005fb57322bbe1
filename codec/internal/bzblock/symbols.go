package bzblock

import (
	"encoding/binary"
	"slices"
)

const (
	maxTables     = 6
	maxSymbols    = 258
	maxCodeLength = 20
	groupSize     = 50
	quickBits     = 10
	lengthBits    = 5
)

// symbolReader turns a block's Huffman-coded symbols into the last column of its sorted rotations.
type symbolReader struct {
	recent    recentBytes
	endSymbol int
	selectors []uint8
	tables    [maxTables]huffman
}

func (s *symbolReader) readTables(r *bitReader) error {
	used := 0
	for high, groups := 0, r.read(16); high < 16; high++ {
		if groups<<high&0x8000 == 0 {
			continue
		}
		for low, members := 0, r.read(16); low < 16; low++ {
			if members<<low&0x8000 != 0 {
				s.recent[used] = byte(high<<4 | low)
				used++
			}
		}
	}
	s.endSymbol = used + 1
	count := int(r.read(3))
	if used == 0 || count < 2 || count > maxTables {
		return ErrInvalid
	}
	err := s.readSelectors(r, count)
	for i := 0; i < count && err == nil; i++ {
		err = s.tables[i].read(r, s.endSymbol+1)
	}
	return err
}

func (s *symbolReader) readSelectors(r *bitReader, tables int) error {
	recent := recentBytes{0, 1, 2, 3, 4, 5}
	s.selectors = s.selectors[:0]
	for range r.read(15) {
		place := 0
		for r.read(1) == 1 {
			if place++; place == tables {
				return ErrInvalid
			}
		}
		s.selectors = append(s.selectors, recent.moveToFront(place))
	}
	return nil
}

// appendColumn decodes the symbols, and counts each byte that they give.
func (s *symbolReader) appendColumn(dst []byte, r *bitReader, counts *[256]uint32) ([]byte, error) {
	clear(counts[:])
	run, runDigit := 0, 1
	for _, selector := range s.selectors {
		table := &s.tables[selector]
		for range groupSize {
			word := load(r.src, r.position)
			entry := table.quick[word>>(64-quickBits)]
			if entry == 0 {
				if entry = table.findLong(word); entry == 0 {
					r.position += maxCodeLength
					return dst, ErrInvalid
				}
			}
			r.position += int(entry % (1 << lengthBits))
			symbol := int(entry >> lengthBits)
			if symbol < 2 { // a digit, 1 or 2, of a run's length in base 2
				if run, runDigit = run+runDigit<<symbol, runDigit*2; len(dst)+run > maxSize {
					return dst, ErrInvalid
				}
				continue
			}
			if run > 0 {
				counts[s.recent[0]] += uint32(run)
				dst, run, runDigit = appendRun(dst, s.recent[0], run), 0, 1
			}
			if symbol == s.endSymbol {
				return dst, nil
			}
			c := s.recent.moveToFront(symbol - 1)
			counts[c]++
			if dst = append(dst, c); len(dst) > maxSize {
				return dst, ErrInvalid
			}
		}
	}
	return dst, ErrInvalid
}

// recentBytes lists the bytes in use, the latest first.
type recentBytes [256]byte

func (r *recentBytes) moveToFront(place int) byte {
	c := r[place]
	if place >= 8 {
		copy(r[1:], r[:place])
		r[0] = c
		return c
	}
	word, kept := binary.LittleEndian.Uint64(r[:]), ^uint64(0xff)<<(8*place&63)
	binary.LittleEndian.PutUint64(r[:], word&kept|word<<8&^kept|uint64(c))
	return c
}

func appendRun(dst []byte, c byte, n int) []byte {
	dst = slices.Grow(dst, n+8)
	room := dst[len(dst):cap(dst)]
	for i := 0; i < n; i += 8 {
		binary.LittleEndian.PutUint64(room[i:], uint64(c)*eachByte)
	}
	return dst[:len(dst)+n]
}

// huffman is a canonical code. An entry is a symbol above its code's length, or 0 for none.
type huffman struct {
	quick   [1 << quickBits]uint16
	entries [maxSymbols]uint16 // in the order of their codes
	// For each length: the first code, the number of codes, and the first one's place in entries.
	first, count, place [maxCodeLength + 1]uint32
}

// read takes the code lengths, each as steps up or down from the one before.
func (h *huffman) read(r *bitReader, symbols int) error {
	var lengths [maxSymbols]uint8
	length := int(r.read(lengthBits))
	for symbol := 0; symbol < symbols; {
		switch {
		case length < 1 || length > maxCodeLength:
			return ErrInvalid
		case r.read(1) == 1:
			length += 1 - 2*int(r.read(1))
		default:
			lengths[symbol] = uint8(length)
			symbol++
		}
	}
	h.build(lengths[:symbols])
	return nil
}

// build leaves an impossible code empty: that is a fault only if the block uses it.
func (h *huffman) build(lengths []uint8) {
	*h = huffman{}
	h.first, h.count = firstCodes(lengths)
	for length := 1; length <= maxCodeLength; length++ {
		h.place[length] = h.place[length-1] + h.count[length-1]
		if h.first[length]+h.count[length] > 1<<length {
			*h = huffman{}
			return
		}
	}
	var taken [maxCodeLength + 1]uint32
	for symbol, length := range lengths {
		entry, rank := uint16(symbol)<<lengthBits|uint16(length), taken[length]
		taken[length]++
		h.entries[h.place[length]+rank] = entry
		if length <= quickBits {
			code, spare := h.first[length]+rank, quickBits-length
			for i := code << spare; i < (code+1)<<spare; i++ {
				h.quick[i] = entry
			}
		}
	}
}

// firstCodes returns the first canonical code of each length, and how many there are.
func firstCodes(lengths []uint8) (first, count [maxCodeLength + 1]uint32) {
	for _, length := range lengths {
		count[length]++
	}
	for length := 1; length <= maxCodeLength; length++ {
		first[length] = (first[length-1] + count[length-1]) << 1
	}
	return first, count
}

func (h *huffman) findLong(word uint64) uint16 {
	for length := quickBits + 1; length <= maxCodeLength; length++ {
		if rank := uint32(word>>(64-length)) - h.first[length]; rank < h.count[length] {
			return h.entries[h.place[length]+rank]
		}
	}
	return 0
}
