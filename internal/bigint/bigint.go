// Package bigint converts between the binary integers of pickles and Java
// streams and the decimal digits of a record.Decimal.
package bigint

import (
	"math/big"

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
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n, nil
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
	size := n.BitLen()/8 + 1
	if n.Sign() < 0 {
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	return n.FillBytes(make([]byte, size)), nil
}
