package textformat

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// The member names that mean something in hfmt's JSON.
const (
	textMember   = "$text"
	classMember  = "$class"
	objectMember = "$object"
)

// memberNames is a stack of the member names of the objects that are open.
type memberNames struct {
	stack [][]byte
	slots []int32
	seed  maphash.Seed
}

func (m *memberNames) push(name []byte) { m.stack = append(m.stack, name) }

// pop removes the last count names, and returns one that stands twice among them, if any.
func (m *memberNames) pop(count int) (name []byte, repeated bool) {
	const fewNames = 12
	names := m.stack[len(m.stack)-count:]
	m.stack = m.stack[:len(m.stack)-count]
	if count > fewNames {
		return m.repeatedAmongMany(names)
	}
	for i, name := range names {
		for _, earlier := range names[:i] {
			if string(name) == string(earlier) {
				return name, true
			}
		}
	}
	return nil, false
}

func (m *memberNames) repeatedAmongMany(names [][]byte) (name []byte, repeated bool) {
	if m.slots == nil {
		m.seed = maphash.MakeSeed()
	}
	size := 2 << bits.Len(uint(len(names)))
	m.slots = slices.Grow(m.slots[:0], size)[:size]
	clear(m.slots)
	for i, name := range names {
		slot := int(maphash.Bytes(m.seed, name) & uint64(size-1))
		for ; m.slots[slot] != 0; slot = (slot + 1) & (size - 1) {
			if string(names[m.slots[slot]-1]) == string(name) {
				return name, true
			}
		}
		m.slots[slot] = int32(i + 1)
	}
	return nil, false
}

// reset lets go of the buffers that the names lie in.
func (m *memberNames) reset() {
	const kept = 256
	if m.stack = m.stack[:0]; cap(m.stack) > kept {
		m.stack = nil
	}
	clear(m.stack[:cap(m.stack)])
}
