package pickle

import "encoding/binary"

// runCommon runs the opcodes that make up most of a pickle of data, and stops at
// any other, or at one that is cut short or out of place. Speed is its job, so it
// is one long function, in which the size of each operand is a constant.
func (m *machine) runCommon() {
	data, pos, stack := m.data, m.pos, m.stack
loop:
	for uint(pos) < uint(len(data)) {
		var v item
		switch left := len(data) - pos; data[pos] {
		case opShortBinUnicode:
			if left < 2 || left < 2+int(data[pos+1]) {
				break loop
			}
			v = item{kind: kindStr, size: uint32(data[pos+1]), word: uint64(pos + 2)}
			pos += 2 + int(v.size)
		case opBinInt1:
			if left < 2 {
				break loop
			}
			stack, pos = append(stack, item{kind: kindInt, word: uint64(data[pos+1])}), pos+2
			continue
		case opBinInt2:
			if left < 3 {
				break loop
			}
			stack, pos = append(stack, item{kind: kindInt, word: uint64(binary.LittleEndian.Uint16(data[pos+1 : pos+3]))}), pos+3
			continue
		case opBinInt:
			if left < 5 {
				break loop
			}
			stack, pos = append(stack, item{kind: kindInt, word: uint64(int32(binary.LittleEndian.Uint32(data[pos+1 : pos+5])))}), pos+5
			continue
		case opBinFloat:
			if left < 9 {
				break loop
			}
			stack, pos = append(stack, item{kind: kindFloat, word: binary.BigEndian.Uint64(data[pos+1 : pos+9])}), pos+9
			continue
		case opNone:
			stack, pos = append(stack, item{}), pos+1
			continue
		case opNewTrue, opNewFalse:
			stack, pos = append(stack, item{kind: kindBool, word: uint64(opNewFalse - data[pos])}), pos+1
			continue
		case opBinGet:
			if left < 2 || int(data[pos+1]) >= len(m.memo) || m.memo[data[pos+1]].kind == kindUnset {
				break loop
			}
			stack, pos = append(stack, m.share(m.memo[data[pos+1]])), pos+2
			continue
		case opMark:
			m.marks, m.floor, pos = append(m.marks, m.floor), len(stack), pos+1
			continue
		case opSetItems:
			floor, marks := m.floor, len(m.marks)-1
			if marks < 0 || floor == m.marks[marks] || stack[floor-1].kind != kindDict || (len(stack)-floor)%2 != 0 {
				break loop
			}
			m.extend(stack[floor-1], stack[floor:])
			stack, m.floor, m.marks, pos = stack[:floor], m.marks[marks], m.marks[:marks], pos+1
			continue
		case opBinUnicode:
			if left < 5 || uint64(left) < 5+uint64(binary.LittleEndian.Uint32(data[pos+1:pos+5])) {
				break loop
			}
			v = item{kind: kindStr, size: binary.LittleEndian.Uint32(data[pos+1 : pos+5]), word: uint64(pos + 5)}
			pos += 5 + int(v.size)
		case opTuple2:
			rest := len(stack) - 2
			if rest < m.floor {
				break loop
			}
			v = item{kind: kindTuple, size: 2, word: uint64(len(m.items))}
			m.items = append(m.items, stack[rest], stack[rest+1])
			stack, pos = stack[:rest], pos+1
		case opTuple1, opTuple3:
			rest := len(stack) - int(data[pos]-opTuple1+1)
			if rest < m.floor {
				break loop
			}
			v = m.newFrozen(kindTuple, stack[rest:])
			stack, pos = stack[:rest], pos+1
		case opEmptyList:
			v, pos = m.newMutable(kindList), pos+1
		case opEmptyDict:
			v, pos = m.newMutable(kindDict), pos+1
		default:
			break loop
		}
		stack = append(stack, v)

		// Python puts each string and container in the next entry of the memo.
		switch {
		case pos+1 >= len(data) || m.sparse != nil:
		case data[pos] == opMemoize && m.gaps == 0:
			m.memo, pos = append(m.memo, v), pos+1
		case data[pos] == opBinPut && int(data[pos+1]) == len(m.memo):
			m.memo, pos = append(m.memo, v), pos+2
		}
	}
	m.pos, m.stack = pos, stack
}
