package bzblock

import (
	"math/bits"
	"slices"
)

const (
	longestWritten = 17
	costBits       = 10 // enough for a group of the longest codes
	refinements    = 4
)

// symbolWriter fits several Huffman codes to a block, and picks the best for each group of symbols.
type symbolWriter struct {
	lengths   [maxTables][maxSymbols]uint8
	counts    [maxTables][maxSymbols]uint32
	selectors []uint8
}

func (s *symbolWriter) write(w *bitWriter, symbols []uint16, alphabet int) {
	tables := min(2+bits.Len(uint(len(symbols)/300)), maxTables)
	s.seed(symbols, tables, alphabet)
	for range min(refinements, 1+len(symbols)/300) {
		s.choose(symbols, tables, alphabet)
		for t := range tables {
			fitLengths(s.lengths[t][:alphabet], s.counts[t][:alphabet])
		}
	}
	w.write(uint64(tables), 3)
	s.writeSelectors(w)
	var codes [maxTables][maxSymbols]uint32
	for t := range tables {
		writeLengths(w, s.lengths[t][:alphabet])
		assignCodes(&codes[t], s.lengths[t][:alphabet])
	}
	for i, t := range s.selectors {
		for _, symbol := range symbols[i*groupSize : min(len(symbols), (i+1)*groupSize)] {
			w.write(uint64(codes[t][symbol]), int(s.lengths[t][symbol]))
		}
	}
}

// seed makes each table cheap for a range of the alphabet that has an equal share of the symbols.
func (s *symbolWriter) seed(symbols []uint16, tables, alphabet int) {
	var counts [maxSymbols]int
	for _, symbol := range symbols {
		counts[symbol]++
	}
	next, left := 0, len(symbols)
	for t := range tables {
		fill(s.lengths[t][:], 15)
		for goal := left - left/(tables-t); next < alphabet && left > goal; next++ {
			s.lengths[t][next], left = 0, left-counts[next]
		}
	}
}

// choose gives each group its cheapest table, and counts the symbols that each table gets.
func (s *symbolWriter) choose(symbols []uint16, tables, alphabet int) {
	var costs [maxSymbols]uint64 // under every table, side by side
	for t := range tables {
		clear(s.counts[t][:])
		for symbol, length := range s.lengths[t][:alphabet] {
			costs[symbol] |= uint64(length) << (costBits * t)
		}
	}
	s.selectors = s.selectors[:0]
	for group := range slices.Chunk(symbols, groupSize) {
		var total uint64
		for _, symbol := range group {
			total += costs[symbol]
		}
		cheapest := ^uint64(0)
		for t := range tables {
			cheapest = min(cheapest, total>>(costBits*t)%(1<<costBits)<<8|uint64(t))
		}
		s.selectors = append(s.selectors, uint8(cheapest))
		counts := &s.counts[uint8(cheapest)]
		for _, symbol := range group {
			counts[symbol]++
		}
	}
}

func (s *symbolWriter) writeSelectors(w *bitWriter) {
	w.write(uint64(len(s.selectors)), 15)
	front := recentBytes{0, 1, 2, 3, 4, 5}
	for _, t := range s.selectors {
		place := slices.Index(front[:maxTables], t)
		front.moveToFront(place)
		w.write(1<<(place+1)-2, place+1)
	}
}

func writeLengths(w *bitWriter, lengths []uint8) {
	current := lengths[0]
	w.write(uint64(current), lengthBits)
	for _, length := range lengths {
		for ; current < length; current++ {
			w.write(0b10, 2)
		}
		for ; current > length; current-- {
			w.write(0b11, 2)
		}
		w.write(0, 1)
	}
}

// fitLengths finds Huffman code lengths, flattening the counts until none is too long.
func fitLengths(lengths []uint8, counts []uint32) {
	const symbolBits = 9
	var leaves [maxSymbols]uint32 // a count above its symbol
	n := len(counts)
	for symbol, count := range counts {
		leaves[symbol] = count<<symbolBits | uint32(symbol)
	}
	slices.Sort(leaves[:n])
	for flatten := 0; ; flatten++ {
		var weights [2 * maxSymbols]uint32
		for i, leaf := range leaves[:n] {
			weights[i] = max(1, leaf>>symbolBits>>flatten)
		}
		if depths := huffmanDepths(&weights, n); slices.Max(depths[:n]) <= longestWritten {
			for i, leaf := range leaves[:n] {
				lengths[leaf%(1<<symbolBits)] = depths[i]
			}
			return
		}
	}
}

// huffmanDepths takes the rising weights of n leaves. Inner nodes are made in
// rising order too, so the lightest node is at the head of one of two queues.
func huffmanDepths(weights *[2 * maxSymbols]uint32, n int) (depths [2 * maxSymbols]uint8) {
	var parents [2 * maxSymbols]uint16
	leaf, inner := 0, n
	for node := n; node < 2*n-1; node++ {
		for range 2 {
			head := &inner
			if leaf < n && (inner == node || weights[leaf] <= weights[inner]) {
				head = &leaf
			}
			weights[node], parents[*head] = weights[node]+weights[*head], uint16(node)
			*head++
		}
	}
	for node := 2*n - 3; node >= 0; node-- {
		depths[node] = depths[parents[node]] + 1
	}
	return depths
}

func assignCodes(codes *[maxSymbols]uint32, lengths []uint8) {
	first, _ := firstCodes(lengths)
	for symbol, length := range lengths {
		codes[symbol] = first[length]
		first[length]++
	}
}
