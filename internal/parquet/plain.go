package parquet

import "encoding/binary"

// plainValues is a list of values in the form that they have in memory.
type plainValues struct {
	data []byte
	ends []uint32
}

func (p *plainValues) reset() { p.data, p.ends = p.data[:0], append(p.ends[:0], 0) }

func (p *plainValues) len() int { return len(p.ends) - 1 }

func (p *plainValues) at(i uint32) []byte { return p.data[p.ends[i]:p.ends[i+1]] }

// sizeWithLength returns the size of the value at the start of data, length included, or -1 if it is cut short.
func sizeWithLength(data []byte) int {
	if len(data) >= lengthSize {
		if size := int64(binary.LittleEndian.Uint32(data)) + lengthSize; size <= int64(len(data)) {
			return int(size)
		}
	}
	return -1
}

// sizeOfNext is sizeWithLength for a value of any width.
func (l *leaf) sizeOfNext(data []byte) int {
	switch {
	case l.width == 0:
		return sizeWithLength(data)
	case l.width > len(data):
		return -1
	default:
		return l.width
	}
}
