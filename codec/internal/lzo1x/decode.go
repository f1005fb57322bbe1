package lzo1x

import "errors"

// ErrInvalid is the error for a block that is damaged, or too large for its buffer.
var ErrInvalid = errors.New("invalid LZO1X block")

// Decode decodes a block into dst and returns its size. All of dst may be overwritten.
func Decode(dst, src []byte) (int, error) { return run(dst, src, false) }

// Size returns what Decode would, given enough room.
func Size(src []byte) (int, error) { return run(nil, src, true) }

// wide is the size of a copy that is faster than one of the exact length.
const wide = 16

// run follows the instructions of a block. It is one loop, for speed.
func run(dst, src []byte, measure bool) (int, error) {
	in, out, literals := 0, 0, 0
	if len(src) > 0 && src[0] > 17 {
		in, literals = 1, int(src[0])-17
	}
	for {
		// At least the three bytes that end a block must follow the literals.
		switch {
		case literals > len(src)-in-3:
			return 0, ErrInvalid
		case literals <= wide && in+wide <= len(src) && out+wide <= len(dst):
			*(*[wide]byte)(dst[out:]) = [wide]byte(src[in:])
		case literals <= len(dst)-out:
			copy(dst[out:], src[in:in+literals])
		case !measure:
			return 0, ErrInvalid
		}
		in, out = in+literals, out+literals

		op, next := int(src[in]), int(src[in+1])
		var distance, length int
		switch {
		case op >= 64:
			in, distance, length, literals = in+2, next<<3|op>>2&7+1, op>>5+1, op&3
		case op >= 16:
			most := 7 | op>>5*24
			if length, in = readLength(src, in, most); in+2 > len(src) {
				return 0, ErrInvalid
			}
			word := int(src[in]) | int(src[in+1])<<8
			in, distance, length, literals = in+2, word>>2+1, length+2, word&3
			if op < 32 {
				if distance += middleDistance - 1 + op&8<<11; distance == middleDistance {
					return end(out, in == len(src) && length == 3)
				}
			}
		case literals == 0:
			literals, in = readLength(src, in, 15)
			literals += 3
			continue
		case literals <= 3:
			in, distance, length, literals = in+2, next<<2|op>>2+1, 2, op&3
		default:
			in, distance, length, literals = in+2, next<<2|op>>2+nearDistance+1, 3, op&3
		}

		switch from := out - distance; {
		case from < 0:
			return 0, ErrInvalid
		case length <= wide && distance >= length && out+wide <= len(dst):
			*(*[wide]byte)(dst[out:]) = [wide]byte(dst[from:])
		case length <= len(dst)-out:
			for n := 0; n < length; {
				n += copy(dst[out+n:out+length], dst[from:out+n])
			}
		case !measure:
			return 0, ErrInvalid
		}
		out += length
	}
}

func end(size int, valid bool) (int, error) {
	if !valid {
		return 0, ErrInvalid
	}
	return size, nil
}

// readLength returns the length in the instruction at src[i], and the index
// after it. That is past the end of src if the length is cut.
func readLength(src []byte, i, most int) (length, next int) {
	if length = int(src[i]) & most; length != 0 {
		return length, i + 1
	}
	for i++; i < len(src); i++ {
		if src[i] != 0 {
			return length + most + int(src[i]), i + 1
		}
		length += 255
	}
	return 0, i + 1
}
