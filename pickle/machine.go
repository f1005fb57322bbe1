package pickle

import "github.com/hfmt/hfmt/record"

// machine runs a pickle's opcodes into a graph. It calls nothing that the pickle names.
type machine struct {
	graph
	limits record.Limits

	pos    int
	stack  []item
	marks  []int // the floors under the current one
	floor  int   // the stack's height at the last mark
	memo   []item
	gaps   int             // entries of memo that are unset
	sparse map[uint64]item // entries whose numbers are too large for memo

	sharesContainer bool  // a container or an object has been fetched from the memo
	sharedBytes     int64 // in the strings that have
	searched        int   // attributes of classes that have been looked through
}

func corrupt(format string, args ...any) error {
	return record.Errorf(record.ErrCorrupt, "bad pickle: "+format, args...)
}

func truncated() error {
	return record.Errorf(record.ErrTruncated, "the pickle is truncated")
}

// run returns the pickle's value.
func (m *machine) run(data []byte) (item, error) {
	m.start(data)
	if len(data) >= largePickle {
		if err := m.skim(); err != nil {
			return item{}, err
		}
	}
	for {
		m.runCommon()
		if m.pos >= len(data) {
			return item{}, truncated()
		}
		op := data[m.pos]
		operand := m.pos + 1
		if m.pos = operand + int(operandSize[op]); m.pos > len(data) {
			return item{}, truncated()
		}
		if len(m.stack)-m.floor < int(stackNeeded[op]) {
			return item{}, corrupt("opcode 0x%02x finds too little on the stack", op)
		}
		if op == opStop {
			return m.top(), nil
		}
		if err := m.step(op, littleEndian(data[operand:m.pos])); err != nil {
			return item{}, err
		}
	}
}

func (m *machine) start(data []byte) {
	m.reset(data)
	m.pos, m.stack, m.marks, m.floor, m.memo, m.gaps = 0, m.stack[:0], m.marks[:0], 0, m.memo[:0], 0
	m.sharesContainer, m.sharedBytes, m.searched, m.sparse = false, 0, 0, nil
}

// step runs an opcode that runCommon left, whose numeric operand is n.
func (m *machine) step(op byte, n uint64) error {
	switch op {
	case opAppends, opSetItems, opAddItems, opTuple, opList, opDict, opFrozenSet, opPopMark, opInst, opObj:
		return m.stepMarked(op)
	case opAppend:
		return m.addTo(kindList, m.popN(1))
	case opSetItem:
		return m.addTo(kindDict, m.popN(2))
	case opEmptyTuple:
		m.push(item{kind: kindTuple})
	case opEmptySet:
		m.push(m.newMutable(kindSet))
	case opBinPut, opLongBinPut:
		m.put(n)
	case opMemoize:
		m.put(uint64(len(m.memo) - m.gaps + len(m.sparse)))
	case opProto:
		if n > highestProtocol {
			return record.Errorf(record.ErrUnsupported, "pickle protocol %d is not supported; the newest is %d", n, highestProtocol)
		}
	case opFrame:
		if n > uint64(len(m.data)-m.pos) {
			return truncated()
		}
	case opBinGet, opLongBinGet:
		return m.pushMemoized(n)
	case opShortBinUnicode, opBinUnicode, opBinUnicode8:
		return m.pushBytes(kindStr, n)
	case opShortBinBytes, opBinBytes, opBinBytes8:
		return m.pushBytes(kindBytes, n)
	case opShortBinString, opBinString:
		return m.pushBytes(kindPython2Str, n)
	case opByteArray8:
		return m.pushBytes(kindByteArray, n)
	case opLong1, opLong4:
		return m.pushLong(n)
	case opInt, opLong, opFloat, opString, opUnicode, opGet, opPut:
		return m.stepText(op)
	case opGlobal, opStackGlobal, opReduce, opNewObj, opNewObjEx, opBuild:
		return m.stepObject(op)
	case opDup:
		m.push(m.share(m.top()))
	case opPop:
		if len(m.stack) == m.floor {
			return m.stepMarked(opPopMark)
		}
		m.popN(1)
	case opReadOnlyBuffer:
	case opPersID, opBinPersID, opExt1, opExt2, opExt4, opNextBuffer:
		return record.Errorf(record.ErrUnsupported, "the pickle refers to data that its writer kept elsewhere (opcode 0x%02x)", op)
	default:
		return corrupt("unknown opcode 0x%02x", op)
	}
	return nil
}

// stepMarked runs an opcode that takes the items above the last mark.
func (m *machine) stepMarked(op byte) error {
	if len(m.marks) == 0 {
		return corrupt("opcode 0x%02x has no mark", op)
	}
	items := m.popN(len(m.stack) - m.floor)
	m.floor, m.marks = m.marks[len(m.marks)-1], m.marks[:len(m.marks)-1]
	switch op {
	case opAppends:
		return m.addTo(kindList, items)
	case opSetItems:
		return m.addTo(kindDict, items)
	case opAddItems:
		return m.addTo(kindSet, items)
	case opTuple:
		m.push(m.newFrozen(kindTuple, items))
	case opFrozenSet:
		m.push(m.newFrozen(kindFrozenSet, items))
	case opList:
		return m.pushFilled(kindList, items)
	case opDict:
		return m.pushFilled(kindDict, items)
	case opInst, opObj:
		return m.pushInstance(op, items)
	}
	return nil
}

func (m *machine) top() item   { return m.stack[len(m.stack)-1] }
func (m *machine) push(v item) { m.stack = append(m.stack, v) }

// popN returns the top n items, which the next push overwrites.
func (m *machine) popN(n int) []item {
	rest := len(m.stack) - n
	items := m.stack[rest:]
	m.stack = m.stack[:rest]
	return items
}

func (m *machine) pushFilled(k kind, items []item) error {
	v := m.newMutable(k)
	err := m.fill(v, k, items)
	m.push(v)
	return err
}

// addTo adds items to the container of kind k, or the object, on top of the stack.
func (m *machine) addTo(k kind, items []item) error {
	if len(m.stack) == m.floor {
		return corrupt("items are added to nothing")
	}
	target := m.top()
	if target.kind == kindObject {
		if len(items) == 0 {
			return nil // as in Python, the object does not become a collection
		}
		target, k = m.contents(&m.objects[target.word], k)
	}
	return m.fill(target, k, items)
}

func (m *machine) fill(target item, k kind, items []item) error {
	switch {
	case target.kind != k:
		return corrupt("items are added to the wrong kind of value")
	case k == kindDict && len(items)%2 != 0:
		return corrupt("a dict's key has no value")
	}
	m.extend(target, items)
	return nil
}

func (m *machine) pushBytes(k kind, n uint64) error {
	if n > uint64(len(m.data)-m.pos) {
		return truncated()
	}
	m.push(item{kind: k, size: uint32(n), word: uint64(m.pos)})
	m.pos += int(n)
	return nil
}
