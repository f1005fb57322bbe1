package pickle

import (
	"encoding/binary"
	"math"

	"github.com/hfmt/hfmt/record"
)

// plainReader is a shortcut past the graph, for a batch of plain data: strings,
// numbers, lists and dicts, alone or in pairs, with only strings shared. Their
// opcodes come in the order of a tree's nodes, so each can be added at once.
type plainReader struct {
	stack  [1 << 10]plainItem // a value's containers are all under it, so the height bounds the depth
	height int
	marks  []int // heights

	memo     [1 << 8]record.Span // of strings; zero for anything else
	memoized int
	shared   int64 // bytes fetched from the memo

	base int // of the pickle, in the tree's lent bytes
}

// plainItem is a value in the tree or, with a key, a pair of them.
type plainItem struct{ key, value record.Ref }

func (v plainItem) isPair() bool { return v.key != record.NoKey }

// read adds the elements of a pickle that starts at base in the lent bytes of rows. At
// anything else, faults included, it reports false and leaves the tree to be rewound.
func (p *plainReader) read(rows *record.Rows, data []byte, base int, limits record.Limits) bool {
	p.height, p.marks, p.memoized, p.shared, p.base = 0, p.marks[:0], 0, 0, base
	pos, end := p.firstElement(data), len(data)-len("e.")
	if pos == 0 || len(data) > limits.MaxRecordSize() || string(data[end:]) != "e." {
		return false
	}
	data = data[:end+1] // the last opcode that is left stops each loop, unless an operand takes it
	for mostHeight := min(len(p.stack), limits.MaxDepth()); pos < end; {
		first, count := rows.Next(), 0
		if pos, count = p.addValues(rows.AddColumn(mostHeight-p.height), data, pos); pos > end {
			return false
		}
		rows.Rewind(first + record.Ref(count))
		if op := data[pos]; len(p.marks) == 0 || op != opAppends && op != opSetItems { // those only count them
			for i := range count {
				p.stack[p.height+i] = plainItem{record.NoKey, first + record.Ref(i)}
			}
		}
		if p.height += count; pos < end {
			if pos = p.step(&rows.Tree, data, pos); pos == 0 {
				return false
			}
		}
	}
	if pos > end || len(p.marks) > 0 || growsMuch(p.shared, len(data), limits) {
		return false
	}
	for _, v := range p.stack[:p.height] {
		rows.AddRecord(v.key, v.value)
	}
	return true
}

// firstElement returns the place after the opcodes that start a list of several elements, or 0.
func (p *plainReader) firstElement(data []byte) int {
	const framed = len("\x80\x04\x95") + 8
	if len(data) <= framed || data[0] != opProto || data[1] > highestProtocol {
		return 0
	}
	pos := 2
	if data[pos] == opFrame && binary.LittleEndian.Uint64(data[3:]) == uint64(len(data)-framed) {
		pos = framed
	}
	mark := p.memoize(data, pos+1, record.Span{})
	if data[pos] != opEmptyList || mark >= len(data) || data[mark] != opMark {
		return 0
	}
	return mark + 1
}

// addValues runs the opcodes that each make a value, while column has room, and returns
// where it stopped and how many there were. Speed is its job: it is long, and calls nothing.
func (p *plainReader) addValues(column record.Column, data []byte, pos int) (next, n int) {
	for ; n < len(column) && uint(pos) < uint(len(data)); n++ {
		switch op, left := data[pos], len(data)-pos; {
		case op == opBinGet && left > 1:
			text := p.memo[data[pos+1]]
			if int(data[pos+1]) >= p.memoized || text.End == 0 {
				return pos, n
			}
			column.SetLent(n, record.String, record.Plain, text)
			p.shared, pos = p.shared+int64(text.End-text.Start), pos+2
		case op == opShortBinUnicode && left > 1:
			start, size := uint32(p.base+pos+2), data[pos+1]
			text := record.Span{Start: start, End: start + uint32(size)}
			column.SetLent(n, record.String, record.Plain, text)
			pos = p.memoize(data, pos+2+int(size), text)
		case op == opMark || op == opSetItems:
			return pos, n
		case op == opBinInt1 && left > 1:
			column.SetInt(n, record.Plain, int64(data[pos+1]))
			pos += 2
		case op == opBinInt2 && left > 2:
			column.SetInt(n, record.Plain, int64(binary.LittleEndian.Uint16(data[pos+1:pos+3])))
			pos += 3
		case op == opBinInt && left > 4:
			column.SetInt(n, record.Plain, int64(int32(binary.LittleEndian.Uint32(data[pos+1:pos+5]))))
			pos += 5
		case op == opBinFloat && left > 8:
			column.SetFloat(n, record.Plain, math.Float64frombits(binary.BigEndian.Uint64(data[pos+1:pos+9])))
			pos += 9
		case op == opEmptyDict:
			column.SetEmpty(n, record.Map, record.Plain)
			pos = p.memoize(data, pos+1, record.Span{})
		case op == opNewTrue || op == opNewFalse:
			column.SetBool(n, op == opNewTrue)
			pos++
		case op == opEmptyList:
			column.SetEmpty(n, record.List, record.Plain)
			pos = p.memoize(data, pos+1, record.Span{})
		case op == opNone:
			column.SetNull(n)
			pos++
		case op == opBinUnicode && left > 4 && uint64(binary.LittleEndian.Uint32(data[pos+1:pos+5])) <= uint64(left-5):
			start, size := uint32(p.base+pos+5), binary.LittleEndian.Uint32(data[pos+1:pos+5])
			text := record.Span{Start: start, End: start + size}
			column.SetLent(n, record.String, record.Plain, text)
			pos = p.memoize(data, pos+5+int(size), text)
		case op == opLong1 && left > 1 && int(data[pos+1]) <= min(8, left-2):
			column.SetInt(n, record.Plain, signedLittleEndian(data[pos+2:][:data[pos+1]]))
			pos += 2 + int(data[pos+1])
		default:
			return pos, n
		}
	}
	return pos, n
}

// memoize runs the opcode at pos if it puts a value in the next entry of the memo, as Python
// does with each string and container. It returns the place of the next opcode.
func (p *plainReader) memoize(data []byte, pos int, text record.Span) int {
	if pos+1 >= len(data) {
		return pos
	}
	if data[pos] != opMemoize {
		if data[pos] != opBinPut || int(data[pos+1]) != p.memoized {
			return pos
		}
		pos++
	}
	if p.memoized < len(p.memo) {
		p.memo[p.memoized] = text
	}
	p.memoized++
	return pos + 1
}

// step runs an opcode that puts values together, and returns the place of the next, or 0 at any other.
func (p *plainReader) step(t *record.Tree, data []byte, pos int) int {
	switch op := data[pos]; op {
	case opMark:
		if p.marks = append(p.marks, p.height); len(p.marks) > len(p.stack) {
			return 0
		}
		return pos + 1
	case opAppend, opAppends, opSetItem, opSetItems:
		if !p.fill(t, op) {
			return 0
		}
		if pos++; data[pos] != opTuple2 {
			return pos
		}
		fallthrough // as a pair's value often ends
	case opTuple2:
		if p.height < 2 || len(p.marks) > 0 {
			return 0
		}
		key, value := &p.stack[p.height-2], p.stack[p.height-1]
		if key.isPair() || value.isPair() {
			return 0
		}
		*key, p.height = plainItem{key.value, value.value}, p.height-1
		return p.memoize(data, pos+1, record.Span{})
	default:
		return 0
	}
}

// fill gives a list or a dict the items above it on the stack, and reports whether it takes them.
func (p *plainReader) fill(t *record.Tree, op byte) bool {
	kind, each := record.List, 1
	if op == opSetItem || op == opSetItems {
		kind, each = record.Map, 2
	}
	first, marks := p.height-each, len(p.marks)
	if op == opAppends || op == opSetItems {
		if marks--; marks < 0 {
			return false
		}
		first, p.marks = p.marks[marks], p.marks[:marks]
	} else if first < 0 || p.stack[first].isPair() || p.stack[p.height-1].isPair() { // there is none above a mark
		return false
	}
	if first == 0 || marks > 0 && first <= p.marks[marks-1] {
		return false
	}
	target, count := p.stack[first-1], p.height-first
	container := t.Value(target.value)
	if target.isPair() || container.Kind() != kind || count&(each-1) != 0 {
		return false
	}
	t.End(target.value, container.Len()+count>>(each-1))
	p.height = first
	return true
}
