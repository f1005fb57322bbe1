package tinyflate

const (
	maxSymbols   = 286
	maxDistances = 30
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
	position += 3 * lengthCodes
	count, split, symbol, length := 0, 0, 0, 0
	for symbol < symbols+distances {
		word = in.load(position)
		code, codeLength := t.symbols.lookup(word)
		word, position = word>>(codeLength&15), position+codeLength
		if code < 16 {
			length, used[count] = code, uint16(symbol<<4|code)
			if count, symbol = count+min(length, 1), symbol+1; symbol <= symbols {
				split = count
			}
			continue
		}
		var repeat int
		switch {
		case code == 16 && symbol > 0:
			repeat, position = 3+int(word&3), position+2
		case code == 17:
			symbol, length, repeat, position = symbol+3+int(word&7), 0, 0, position+3
		case code == 18:
			symbol, length, repeat, position = symbol+11+int(word&127), 0, 0, position+7
		default:
			return 0, false
		}
		if symbol+repeat > symbols+distances {
			return 0, false
		}
		for range repeat {
			used[count] = uint16(symbol<<4 | length)
			if count, symbol = count+min(length, 1), symbol+1; symbol <= symbols {
				split = count
			}
		}
	}
	return position, t.symbols.build(used[:split], 0) && t.distances.build(used[split:count], symbols)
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
