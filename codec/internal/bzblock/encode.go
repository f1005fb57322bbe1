package bzblock

import (
	"bytes"
	"slices"
)

// MaxPlain is what always fits one block, though the first step can add a quarter.
const MaxPlain = maxSize/5*4 - 1000

// Encoder is the scratch state that compresses blocks. The zero value is ready.
type Encoder struct {
	runs, rotated []byte
	order, spare  []int32
	symbols       []uint16
	coder         symbolWriter
	plain         [checksumStep]byte
}

// Append compresses 1 to MaxPlain bytes and appends them in the form that [Stream.Join] takes:
// the block, and a byte that counts the bits of padding after it.
func (e *Encoder) Append(dst, plain []byte) []byte {
	e.runs = appendRuns(e.runs[:0], plain)
	w := bitWriter{dst: dst}
	w.writeMark(BlockMark, checksum(expander{runs: e.runs}, e.plain[:]))
	w.write(0, 1)
	w.write(uint64(e.sort()), 24)
	front, used := writeBitmap(&w, e.runs)
	e.symbols = appendSymbols(e.symbols[:0], e.runs, &front, used)
	e.coder.write(&w, e.symbols, used+2)
	padding := -w.count & 7
	return append(w.finish(), byte(padding))
}

// sort replaces e.runs by the last column of its sorted rotations, and returns the original's row.
func (e *Encoder) sort() (origin int) {
	// The suffixes of the least rotation are in the same order as its rotations.
	n, shift := len(e.runs), leastRotation(e.runs)
	e.rotated = append(append(e.rotated[:0], e.runs[shift:]...), e.runs[:shift]...)
	e.order = slices.Grow(e.order[:0], n)[:n]
	e.spare = sortSuffixes(e.rotated, e.order, 256, e.spare)
	original := int32((n - shift) % n)
	for row, start := range e.order {
		if start == original {
			origin = row
		}
		if start == 0 {
			start = int32(n)
		}
		e.runs[row] = e.rotated[start-1]
	}
	return origin
}

// leastRotation lets two candidates race. Where one loses, so does every start within its match.
func leastRotation(b []byte) int {
	at := func(i int) byte {
		if i >= len(b) {
			i -= len(b)
		}
		return b[i]
	}
	best, rival := 0, 1
	for same := 0; rival < len(b) && same < len(b); {
		switch x, y := at(best+same), at(rival+same); {
		case x == y:
			same++
		case x < y:
			rival, same = rival+same+1, 0
		default:
			best = max(best+same+1, rival)
			rival, same = best+1, 0
		}
	}
	return best
}

// writeBitmap writes which bytes occur in column, and lists them.
func writeBitmap(w *bitWriter, column []byte) (front recentBytes, used int) {
	var occurs [256]bool
	for _, c := range column {
		occurs[c] = true
	}
	var groups uint64
	var members [16]uint64
	for c := range occurs {
		if occurs[c] {
			groups |= 0x8000 >> (c >> 4)
			members[c>>4] |= 0x8000 >> (c & 15)
			front[used] = byte(c)
			used++
		}
	}
	w.write(groups, 16)
	for _, m := range members {
		if m != 0 {
			w.write(m, 16)
		}
	}
	return front, used
}

func appendSymbols(dst []uint16, column []byte, front *recentBytes, used int) []uint16 {
	run := 0
	for _, c := range column {
		if c == front[0] {
			run++
			continue
		}
		place := bytes.IndexByte(front[:], c)
		front.moveToFront(place)
		dst, run = append(appendRunDigits(dst, run), uint16(place+1)), 0
	}
	return append(appendRunDigits(dst, run), uint16(used+1))
}

func appendRunDigits(dst []uint16, run int) []uint16 {
	for ; run > 0; run = (run - 1) / 2 {
		dst = append(dst, uint16((run-1)&1))
	}
	return dst
}
