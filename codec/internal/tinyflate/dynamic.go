package tinyflate

const (
	maxSymbols   = 286
	maxDistances = 30
	repeatLength = 16
	noSymbol     = maxSymbols + 1
)

// read takes a dynamic block's codes, and returns the position after them.
// It lists only the symbols in use, which in a short text are few.
func (t *tables) read(in *padded, position int) (int, bool) {
	word := in.load(position)
	symbols, distances, lengthCodes := 257+int(word&31), 1+int(word>>5&31), 4+int(word>>10&15)
	position += 14
	var used [maxSymbols + maxDistances]uint16 // as table entries
	if symbols > maxSymbols || distances > maxDistances || !t.symbols.build(listLengthCodes(used[:], in.load(position), lengthCodes), 0) {
		return 0, false
	}
	count, position := t.symbols.readLengths(&used, in, position+3*lengthCodes, symbols+distances)
	if count < 0 {
		return 0, false
	}
	split := count
	for split > 0 && int(used[split-1]>>4) >= symbols {
		split--
	}
	return position, t.symbols.build(used[:split], 0) && t.distances.build(used[split:count], symbols)
}

// lengthSteps says what each code for lengths does, so that no branch need tell a length from a run of unused symbols.
var lengthSteps = [32]struct{ extraBits, extraMask, symbols, used uint8 }{
	{0, 0, 1, 0}, {0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 1},
	repeatLength: {2, 3, 3, 0}, {3, 7, 3, 0}, {7, 127, 11, 0},
}

// readLengths lists the symbols that have a code. It returns how many, or -1, and the position after them.
func (t *table) readLengths(used *[maxSymbols + maxDistances]uint16, in *padded, position, symbols int) (count, end int) {
	const codesInWord = 4
	for i, entry := range t.entries[:t.mask+1] { // one lookup then says where the next code starts
		t.entries[i] += uint16(lengthSteps[entry>>4&31].extraBits)
	}
	symbol, word := 0, uint64(0)
	for i := 0; symbol < symbols; i++ {
		if i%codesInWord == 0 {
			word = in.load(position)
		}
		code, width := t.lookup(word)
		step := lengthSteps[code&31]
		next := symbol + int(step.symbols) + int(uint8(word>>((width-int(step.extraBits))&15))&step.extraMask)
		word, position = word>>(width&63), position+width
		switch {
		case next > symbols || next == symbol:
			return -1, 0
		case code != repeatLength:
			used[count], count = uint16(symbol<<4|code), count+int(step.used)
		case count == 0 || int(used[count-1]>>4) != symbol-1:
			return -1, 0 // a repeated 0 is valid, but has codes of its own
		default:
			for range next - symbol {
				used[count], count = used[count-1]+1<<4, count+1
			}
		}
		symbol = next
	}
	return count, position
}

// listLengthCodes lists in dst the codes in which the other codes' lengths are written.
func listLengthCodes(dst []uint16, word uint64, count int) []uint16 {
	places := [...]uint8{3, 17, 15, 13, 11, 9, 7, 5, 4, 6, 8, 10, 12, 14, 16, 18, 0, 1, 2}
	word &= 1<<(3*count) - 1
	n := 0
	for symbol, place := range places {
		length := int(word >> (3 * place & 63) & 7)
		dst[n] = uint16(symbol<<4 | length)
		n += min(length, 1)
	}
	return dst[:n]
}

// build fills the table with a canonical code, whose symbols count from base.
// It accepts only a complete code of short lengths, or an empty one.
func (t *table) build(used []uint16, base int) bool {
	var ends [16]uint16 // of each length's symbols in sorted
	longest := 0
	for _, entry := range used {
		ends[entry&15]++
		longest = max(longest, int(entry&15))
	}
	codes, total := 0, uint16(0)
	for length := 1; length <= longest; length++ {
		count := ends[length&15]
		codes, ends[length&15], total = codes<<1+int(count), total, total+count
	}
	if longest > maxCodeBits || longest > 0 && codes != 1<<longest {
		return false
	}
	var sorted [maxSymbols]uint16
	for _, entry := range used {
		sorted[ends[entry&15]] = entry - uint16(base<<4)
		ends[entry&15]++
	}
	// The table doubles for each length, so a symbol is stored once, with no loop whose end must be guessed.
	t.mask, t.entries[0] = 1<<longest-1, noSymbol<<4
	for length, code := 1, 0; length <= longest; length, code = length+1, code<<1 {
		half := 1 << (length - 1)
		copy(t.entries[half:], t.entries[:half])
		for _, entry := range sorted[ends[length-1]:ends[length]] {
			t.entries[reverse(code, length)&(1<<maxCodeBits-1)] = entry
			code++
		}
	}
	return true
}
