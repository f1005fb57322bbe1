package pickle

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/hfmt/hfmt/internal/bigint"
	"github.com/hfmt/hfmt/internal/python"
)

func littleEndian(b []byte) (n uint64) {
	for i, c := range b {
		n |= uint64(c) << (8 * i)
	}
	return n
}

func signedLittleEndian(b []byte) int64 {
	unused := uint(64 - 8*len(b))
	return int64(littleEndian(b)<<unused) >> unused
}

// pushLong pushes an integer of n bytes, little-endian in two's complement.
func (m *machine) pushLong(n uint64) error {
	if err := m.pushBytes(kindBytes, n); err != nil {
		return err
	}
	b := m.bytes(m.popN(1)[0])
	if n <= 8 {
		m.push(item{kind: kindInt, word: uint64(signedLittleEndian(b))})
		return nil
	}
	bigEndian := slices.Clone(b)
	slices.Reverse(bigEndian)
	number, err := bigint.FromTwosComplement(bigEndian, m.limits)
	if err != nil {
		return err
	}
	if number.IsInt64() {
		m.push(item{kind: kindInt, word: uint64(number.Int64())})
	} else {
		m.push(m.endMade(kindBigInt, number.Append(m.made, 10)))
	}
	return nil
}

// line returns the operand of a text opcode.
func (m *machine) line() ([]byte, error) {
	line, _, found := bytes.Cut(m.data[m.pos:], []byte("\n"))
	if !found {
		return nil, truncated()
	}
	m.pos += len(line) + 1
	return line, nil
}

// stepText runs one of protocol 0's opcodes, whose operand is a line.
func (m *machine) stepText(op byte) error {
	line, err := m.line()
	if err != nil {
		return err
	}
	var v item
	var ok bool
	switch op {
	case opGet, opPut:
		return m.stepTextMemo(op, line)
	case opInt, opLong:
		v, ok = m.textInt(op, line)
	case opFloat:
		f, err := strconv.ParseFloat(string(line), 64)
		v, ok = item{kind: kindFloat, word: math.Float64bits(f)}, err == nil
	case opString:
		if last := len(line) - 1; last > 0 && line[0] == line[last] && (line[0] == '\'' || line[0] == '"') {
			var grown []byte
			grown, ok = python.AppendUnescaped(m.made, line[1:last], python.ByteEscapes)
			v = m.endMade(kindPython2Str, grown)
		}
	case opUnicode:
		var grown []byte
		grown, ok = python.AppendUnescaped(m.made, line, python.RawUnicodeEscapes)
		v = m.endMade(kindStr, grown)
	}
	if !ok {
		return corrupt("opcode %c cannot take %.40q", op, line)
	}
	m.push(v)
	return nil
}

func (m *machine) stepTextMemo(op byte, line []byte) error {
	n, err := strconv.ParseUint(string(line), 10, 64)
	if err != nil {
		return corrupt("%.40q is not the number of a memo entry", line)
	}
	if op == opPut {
		m.put(n)
		return nil
	}
	return m.pushMemoized(n)
}

func (m *machine) textInt(op byte, line []byte) (item, bool) {
	if op == opLong {
		line = bytes.TrimSuffix(line, []byte("L"))
	} else if string(line) == "00" || string(line) == "01" {
		return item{kind: kindBool, word: uint64(line[1] - '0')}, true
	}
	n, err := strconv.ParseInt(string(line), 10, 64)
	if errors.Is(err, strconv.ErrRange) && python.IsInteger(line) {
		return m.endMade(kindBigInt, append(m.made, line...)), true
	}
	return item{kind: kindInt, word: uint64(n)}, err == nil
}
