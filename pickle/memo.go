package pickle

import "github.com/hfmt/hfmt/record"

// put stores the top of the stack as memo entry n.
func (m *machine) put(n uint64) {
	// Python 2 counts from 1; any wider gap would allocate on the word of the pickle.
	if n > uint64(len(m.memo))+1 || m.sparse != nil && n >= uint64(len(m.memo)) {
		if m.sparse == nil {
			m.sparse = map[uint64]item{}
		}
		m.sparse[n] = m.top()
		return
	}
	for uint64(len(m.memo)) <= n {
		m.memo = append(m.memo, item{kind: kindUnset})
		m.gaps++
	}
	if m.memo[n].kind == kindUnset {
		m.gaps--
	}
	m.memo[n] = m.top()
}

func (m *machine) pushMemoized(n uint64) error {
	v, ok := m.sparse[n]
	if n < uint64(len(m.memo)) {
		v, ok = m.memo[n], m.memo[n].kind != kindUnset
	}
	if !ok {
		return corrupt("memo entry %d was never stored", n)
	}
	m.push(m.share(v))
	return nil
}

// share notes that v is used once more.
func (m *machine) share(v item) item {
	if v.kind >= kindTuple {
		m.sharesContainer = true
	} else {
		m.sharedBytes += int64(v.size)
	}
	return v
}

// needsMeasuring reports whether sharing could make a cycle, or grow the pickle much.
func (m *machine) needsMeasuring() bool {
	return m.sharesContainer || growsMuch(m.sharedBytes, len(m.data), m.limits)
}

func growsMuch(sharedBytes int64, size int, limits record.Limits) bool {
	const harmless = 4 // times the pickle's size: the keys of dicts come to less
	return sharedBytes > int64(size)*int64(min(harmless, limits.MaxExpansion()-1))
}
