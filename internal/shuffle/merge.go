package shuffle

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// head is the first 16 bytes of a key, filled out with zeros. It decides most comparisons.
type head struct{ high, low uint64 }

func headOf(key []byte) head {
	const size = 2 * wordSize
	var padded [size]byte
	length := uint(len(key))
	if cap(key) < size {
		copy(padded[:], key)
		key = padded[:]
	}
	key = key[:size]
	return head{
		binary.BigEndian.Uint64(key) &^ (math.MaxUint64 >> (8 * length)),
		binary.BigEndian.Uint64(key[wordSize:]) &^ (math.MaxUint64 >> (8 * (max(length, wordSize) - wordSize))),
	}
}

// before returns 1 if h is less than other, and otherwise 0, without a branch.
func (h head) before(other head) uint64 {
	_, borrow := bits.Sub64(h.low, other.low, 0)
	_, borrow = bits.Sub64(h.high, other.high, borrow)
	return borrow
}

// merger reads a range of keys from several runs, in order, through a tournament of their cursors.
type merger struct {
	cursors []cursor
	losers  []player // of each match; match i is played by the winners of 2i and 2i+1
	winner  int
	started bool
	hi      []byte
	hiHead  head
	rank    int64 // the number of entries in the runs before the next one
	err     error
}

// player is a cursor in the tournament, with a copy of its head that is quick to reach.
type player struct {
	head
	cursor int
}

// open prepares to read the keys from lo up to hi, reusing the merger's memory.
func (m *merger) open(runs []*run, lo, hi []byte) {
	n := len(runs)
	*m = merger{cursors: slices.Grow(m.cursors[:0], n)[:n], losers: slices.Grow(m.losers[:0], n)[:n], hi: hi, hiHead: headOf(hi)}
	for i, r := range runs {
		rank, err := m.cursors[i].seek(r, lo, hi)
		if m.rank += rank; err != nil {
			m.err = err
			return
		}
	}
	if n > 0 {
		m.winner = m.play(1)
	}
}

// play returns the winner of a match, first playing those that lead to it.
func (m *merger) play(match int) int {
	if match >= len(m.cursors) {
		return match - len(m.cursors)
	}
	winner, loser := m.play(2*match), m.play(2*match+1)
	if bytes.Compare(m.cursors[loser].key, m.cursors[winner].key) < 0 {
		winner, loser = loser, winner
	}
	m.losers[match] = player{m.cursors[loser].head, loser}
	return winner
}

// next returns the next entry, valid until the next call. After the last, or a fault in err, it returns nil.
func (m *merger) next() *entry {
	if m.err != nil || len(m.cursors) == 0 {
		return nil
	}
	if m.started {
		if m.err = m.cursors[m.winner].next(); m.err != nil {
			return nil
		}
		m.replay()
	}
	c := &m.cursors[m.winner]
	if m.started = c.head.before(m.hiHead) == 1 || bytes.Compare(c.key, m.hi) < 0; !m.started {
		return nil
	}
	m.rank++
	return &c.entry
}

// replay plays again the matches of the winner, whose cursor has moved.
func (m *merger) replay() {
	losers, best := m.losers, player{m.cursors[m.winner].head, m.winner}
	for match := uint(best.cursor+len(losers)) >> 1; match > 0; match >>= 1 {
		rival := &losers[match]
		high, low, wins := rival.high^best.high, rival.low^best.low, rival.before(best.head)
		if high|low == 0 && bytes.Compare(m.cursors[rival.cursor].key, m.cursors[best.cursor].key) < 0 {
			wins = 1
		}
		// Who wins cannot be predicted, so a mask does the swap.
		high, low, cursor := high&-wins, low&-wins, (rival.cursor^best.cursor)&-int(wins)
		*rival = player{head{rival.high ^ high, rival.low ^ low}, rival.cursor ^ cursor}
		best = player{head{best.high ^ high, best.low ^ low}, best.cursor ^ cursor}
	}
	m.winner = best.cursor
}

// release lets go of the runs and of any large buffer, before the merger is kept for reuse.
func (m *merger) release() {
	for i, c := range m.cursors {
		if m.cursors[i] = (cursor{}); cap(c.buf) <= 2*readSize {
			m.cursors[i].buf = c.buf
		}
	}
	m.cursors = m.cursors[:0]
}
