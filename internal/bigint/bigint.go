// Package bigint converts between the binary integers that the formats
// store, big.Int, and the decimal digits of a record.Decimal.
package bigint

import (
	"math/big"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// CheckSize refuses an integer of so many bytes that converting it would look like a hang.
func CheckSize(size int, limits record.Limits) error {
	const share, least = 4096, 64 // of a record's limit: 256 KiB, or 631,000 digits, by default
	if most := max(limits.MaxRecordSize()/share, least); size > most {
		return record.Errorf(record.ErrLimit, "an integer is larger than %d bytes; if it is sound, raise --max-record-size", most)
	}
	return nil
}

// FromTwosComplement returns the integer that the big-endian bytes b stand for.
func FromTwosComplement(b []byte, limits record.Limits) (*big.Int, error) {
	if err := CheckSize(len(b), limits); err != nil {
		return nil, err
	}
	return Set(new(big.Int), b), nil
}

// Set sets z to the big-endian two's complement b, and returns z.
func Set(z *big.Int, b []byte) *big.Int {
	if len(b) == 0 || b[0] < 0x80 {
		return z.SetBytes(b)
	}
	var room [64]byte
	return z.Not(z.SetBytes(invert(append(room[:0], b...))))
}

// Append appends z in big-endian two's complement, in as few bytes as may be but no fewer than least. It spoils z.
func Append(dst []byte, z *big.Int, least int) []byte {
	negative := z.Sign() < 0
	if negative {
		z.Not(z)
	}
	start, size := len(dst), max(z.BitLen()/8+1, least)
	dst = slices.Grow(dst, size)[:start+size]
	if z.FillBytes(dst[start:]); negative {
		invert(dst[start:])
	}
	return dst
}

func invert(b []byte) []byte {
	for i := range b {
		b[i] = ^b[i]
	}
	return b
}

// TwosComplement returns the big-endian bytes of the integer that digits spell.
func TwosComplement(digits []byte, limits record.Limits) ([]byte, error) {
	const digitsPer100Bytes = 241
	if err := CheckSize(len(digits)*100/digitsPer100Bytes, limits); err != nil {
		return nil, err
	}
	n, ok := new(big.Int).SetString(string(digits), 10)
	if !ok {
		return nil, record.Errorf(record.ErrCorrupt, "%.40q is not an integer", digits)
	}
	return Append(nil, n, 0), nil
}
