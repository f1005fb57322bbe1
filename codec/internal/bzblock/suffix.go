package bzblock

import "slices"

// sortSuffixes fills order with the starts of text's suffixes, sorted, in linear
// time by induced sorting (SA-IS). The letters are below alphabet. It returns
// spare, its scratch space, which it grows if need be.
//
// A suffix "rises" if it is smaller than the next one, and otherwise "falls".
// A "valley" is one that rises after one that falls. Once the valleys are in
// order, two passes put all the others in order.
func sortSuffixes[T byte | int32](text []T, order []int32, alphabet int, spare []int32) []int32 {
	base := len(spare)
	spare = slices.Grow(spare, 2*alphabet)[:base+2*alphabet]
	s := suffixSorter[T]{text, order, spare[base : base+alphabet], spare[base+alphabet:]}
	clear(s.counts)
	for _, c := range text {
		s.counts[c]++
	}
	valleys := s.sortValleyPrefixes()
	if names := s.nameValleys(valleys); names < valleys {
		shorter := order[len(order)-valleys:]
		spare = sortSuffixes(shorter, order[:valleys], names, spare)
		s.eachValleyBackwards(func(start int32) {
			valleys--
			shorter[valleys] = start
		})
		valleys = len(shorter)
		for i, rank := range order[:valleys] {
			order[i] = shorter[rank]
		}
	}
	clear(order[valleys:])
	s.findEnds()
	for i := valleys - 1; i >= 0; i-- {
		start := order[i]
		order[i] = 0
		s.pushBack(start)
	}
	s.induce()
	return spare[:base]
}

type suffixSorter[T byte | int32] struct {
	text   []T
	order  []int32 // 0 also stands for an empty place, since no suffix comes before it
	counts []int32 // of each letter
	edges  []int32 // the next free place in each letter's bucket
}

func (s *suffixSorter[T]) findEnds() {
	sum := int32(0)
	for c, count := range s.counts {
		sum += count
		s.edges[c] = sum
	}
}

func (s *suffixSorter[T]) pushBack(start int32) {
	edge := &s.edges[s.text[start]]
	*edge--
	s.order[*edge] = start
}

func (s *suffixSorter[T]) eachValleyBackwards(visit func(start int32)) {
	for i := len(s.text) - 1; i > 0; {
		for i > 0 && s.text[i-1] >= s.text[i] {
			i--
		}
		for i > 0 && s.text[i-1] <= s.text[i] {
			i--
		}
		if i > 0 {
			visit(int32(i))
		}
	}
}

// induce places the falling suffixes from the valleys, and then the rising ones from those.
func (s *suffixSorter[T]) induce() {
	text, order, edges := s.text, s.order, s.edges
	s.findEnds()
	for c, count := range s.counts {
		edges[c] -= count
	}
	last := text[len(text)-1]
	order[edges[last]] = int32(len(text) - 1)
	edges[last]++
	for _, next := range order {
		if next > 0 && text[next-1] >= text[next] {
			edge := &edges[text[next-1]]
			order[*edge] = next - 1
			*edge++
		}
	}
	s.findEnds()
	for i := len(order) - 1; i >= 0; i-- {
		if next := order[i]; next > 0 {
			if c, after := text[next-1], text[next]; c < after || c == after && int(edges[c]) <= i {
				edges[c]--
				order[edges[c]] = next - 1
			}
		}
	}
}

// sortValleyPrefixes puts the valleys at the start of order, sorted by their
// letters up to the next valley, and counts them.
func (s *suffixSorter[T]) sortValleyPrefixes() int {
	clear(s.order)
	s.findEnds()
	s.eachValleyBackwards(s.pushBack)
	s.induce()
	valleys, end := 0, int32(0)
	for c, count := range s.counts {
		end += count
		for _, start := range s.order[s.edges[c]:end] { // those that rise
			if start > 0 && int(s.text[start-1]) > c {
				s.order[valleys] = start
				valleys++
			}
		}
	}
	return valleys
}

// nameValleys ranks the valleys' prefixes, writes the ranks in the text's order
// at the end of s.order, and returns how many differ.
func (s *suffixSorter[T]) nameValleys(valleys int) int {
	slots := s.order[valleys:] // valleys are at least two apart, so start/2 is a slot of its own
	clear(slots)
	next := int32(0)
	s.eachValleyBackwards(func(start int32) {
		slots[start/2], next = max(0, next-start+1), start // the last is empty, and so like no other
	})
	names := int32(0)
	var previous []T
	for _, start := range s.order[:valleys] {
		prefix := s.text[start : start+slots[start/2]]
		if len(prefix) == 0 || !slices.Equal(prefix, previous) {
			names++
		}
		slots[start/2], previous = names, prefix
	}
	for i, to := len(slots)-1, len(slots)-1; i >= 0; i-- {
		name := slots[i]
		slots[to] = name - 1
		to -= int(min(name, 1))
	}
	return int(names)
}
