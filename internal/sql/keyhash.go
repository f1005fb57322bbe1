package sql

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

// keyHasher hashes the keys of a lookup, so that values that SQLite may find equal have one hash.
// SQLite checks each row that is found.
type keyHasher struct {
	copyKey
	seed    maphash.Seed
	buf     []byte
	scratch record.Tree
}

// sum returns the hash of the values that key gives for each of the plan's keys.
func (h *keyHasher) sum(key func(lookupKey) cell) uint64 {
	h.buf = h.buf[:0]
	for i, k := range h.plan.keys {
		c := key(k)
		if c.kind == record.String && h.textKeys>>i&1 == 0 && !h.plan.table.columns[k.column].asDigits {
			c = parseNumber(c)
		}
		switch {
		case c.kind != record.Null && h.plan.table.columns[k.column].asDigits:
			h.buf = appendDecimalKey(h.buf, &h.scratch, c)
		case c.kind == record.Float && compareIntToFloat(int64(c.float()), c.float()) == 0:
			h.buf = binary.LittleEndian.AppendUint64(h.buf, uint64(int64(c.float())))
		case c.isNumber():
			h.buf = binary.LittleEndian.AppendUint64(h.buf, uint64(c.word))
		case k.folds:
			h.buf = append(h.buf, bytes.ToLower(bytes.TrimRight(c.bytes, " "))...)
		default:
			h.buf = append(h.buf, c.bytes...)
		}
	}
	return maphash.Bytes(h.seed, h.buf)
}

// parseNumber returns the number that text spells, or else the text.
func parseNumber(text cell) cell {
	digits := string(bytes.TrimSpace(text.bytes))
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return intCell(n)
	}
	if f, err := strconv.ParseFloat(digits, 64); err == nil && !math.IsNaN(f) || math.IsInf(f, 0) {
		return floatCell(f)
	}
	return text
}
