package pickle

import (
	"bytes"
	"slices"
)

// largePickle is the size from which a pickle is skimmed before it is run.
const largePickle = 1 << 20

// skimmer follows only the depth of each item on the stack. A graph takes dozens of
// times its pickle's size, so one that is far too deep is refused before it is built.
type skimmer struct {
	levels  []level // of the stack, from the bottom up
	top     int     // how many items it has
	marks   []int
	deepest uint32

	height, children, mutables, memoized int // what the graph will need
}

// level is a run of items of one depth, not counting what comes from the memo. A long list of like items is one.
type level struct{ first, depth uint32 }

// skim refuses a pickle that is far too deep, and otherwise makes room for its graph. It leaves other faults to run.
func (m *machine) skim() error {
	const aroundElements = 2 // the batch and a pair
	most := graphLevels * (int64(min(m.limits.MaxDepth(), len(m.data))) + aroundElements)
	var s skimmer
	for rest := m.data; len(rest) > 0 && s.step(rest[0]); rest = skipOpcode(rest) {
		if int64(s.deepest) > most || int64(len(s.marks)) > most {
			return m.limits.TooDeep()
		}
	}
	m.stack, m.items = slices.Grow(m.stack, s.height), slices.Grow(m.items, s.children)
	m.runs, m.memo = slices.Grow(m.runs, s.mutables), slices.Grow(m.memo, s.memoized)
	return nil
}

// step reports false at an opcode that cannot be run.
func (s *skimmer) step(op byte) bool {
	switch op {
	case opProto, opFrame, opReadOnlyBuffer:
	case opMemoize, opPut, opBinPut, opLongBinPut:
		s.memoized++
	case opMark:
		s.marks = append(s.marks, s.top)
	case opStop:
		return false
	case opAppend, opSetItem, opBuild, opPop:
		return s.gather(s.top-int(max(stackNeeded[op], 2))+1, true)
	case opTuple1, opTuple2, opTuple3, opReduce, opNewObj, opNewObjEx, opStackGlobal:
		return s.gather(s.top-int(stackNeeded[op]), false)
	case opAppends, opSetItems, opAddItems, opPopMark, opTuple, opList, opDict, opFrozenSet, opInst, opObj:
		if len(s.marks) == 0 {
			return false
		}
		first := s.marks[len(s.marks)-1]
		s.marks = s.marks[:len(s.marks)-1]
		return s.gather(first, op == opAppends || op == opSetItems || op == opAddItems || op == opPopMark)
	case opEmptyList, opEmptyDict, opEmptySet:
		s.mutables++
		fallthrough
	default:
		s.push(0)
	}
	return true
}

func (s *skimmer) push(depth uint32) {
	if last := len(s.levels) - 1; last < 0 || s.levels[last].depth != depth {
		s.levels = append(s.levels, level{uint32(s.top), depth})
	}
	s.top++
}

// popFrom drops the items from first on, and returns the depth of a container that holds them.
func (s *skimmer) popFrom(first int) (depth uint32) {
	for s.top > first {
		last := s.levels[len(s.levels)-1]
		if depth, s.top = max(depth, last.depth+1), max(first, int(last.first)); s.top == int(last.first) {
			s.levels = s.levels[:len(s.levels)-1]
		}
	}
	return depth
}

// gather puts the items from first on into the one under them, or into a new one.
func (s *skimmer) gather(first int, intoOld bool) bool {
	if first < 0 || first > s.top {
		return false
	}
	s.height, s.children = max(s.height, s.top), s.children+s.top-first
	depth := s.popFrom(first)
	if s.deepest = max(s.deepest, depth); !intoOld {
		s.push(depth)
	} else if first > 0 {
		s.push(max(s.popFrom(first-1)-1, depth))
	}
	return true
}

// skipOpcode returns what follows the first opcode and its operands.
func skipOpcode(data []byte) []byte {
	op, size := data[0], 1+int(operandSize[data[0]])
	if size > len(data) {
		return nil
	}
	rest := data[size:]
	switch op {
	case opShortBinUnicode, opBinUnicode, opBinUnicode8, opShortBinBytes, opBinBytes, opBinBytes8,
		opShortBinString, opBinString, opByteArray8, opLong1, opLong4:
		return rest[min(littleEndian(data[1:size]), uint64(len(rest))):]
	case opGlobal, opInst:
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
		fallthrough
	case opInt, opLong, opFloat, opString, opUnicode, opGet, opPut:
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	return rest
}
