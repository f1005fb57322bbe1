package partition

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

// Python hashes a number to its value modulo this prime, 2^61-1.
const (
	primeBits = 61
	prime     = 1<<primeBits - 1
)

// pythonHash returns PySpark's portable_hash of key. It sets bad to a part of key that has none.
func pythonHash(key record.Value, bad *record.Value) int64 {
	switch kind := key.Kind(); {
	case kind == record.Null:
		return 0
	case kind == record.Bool, kind == record.Int:
		return notMinusOne(key.Int() % prime)
	case kind == record.Float:
		return floatHash(key.Float())
	case kind == record.Decimal:
		return decimalHash(key, bad)
	case kind == record.String && key.Tag() != record.Python2Str:
		return textHash(key.Bytes())
	case kind == record.String, kind == record.Bytes && key.Tag() != record.Opaque:
		return bytesHash(key.Bytes())
	case kind == record.Date, kind == record.Timestamp && key.Tag() == record.Plain:
		return dateHash(key)
	case kind == record.List && !isSet(key), kind == record.Struct && key.Tag() != record.Object:
		return pythonTupleHash(key, bad)
	default:
		*bad = key
		return 0
	}
}

// notMinusOne avoids the result that stands for an error in CPython.
func notMinusOne(hash int64) int64 {
	if hash == -1 {
		return -2
	}
	return hash
}

func floatHash(f float64) int64 {
	const infinityHash, mantissaBits = 314159, 53
	if math.IsNaN(f) {
		return 0 // Python's depends on the object's address
	}
	hash := uint64(infinityHash)
	if !math.IsInf(f, 0) {
		fraction, exponent := math.Frexp(math.Abs(f))
		// Modulo the prime, multiplying by a power of two rotates the bits.
		turn := ((exponent-mantissaBits)%primeBits + primeBits) % primeBits
		hash = uint64(fraction * (1 << mantissaBits))
		hash = hash<<turn&prime | hash>>(primeBits-turn)
	}
	if f < 0 {
		return notMinusOne(-int64(hash))
	}
	return int64(hash)
}

func decimalHash(key record.Value, bad *record.Value) int64 {
	scale, err := key.DecimalScale()
	if err != nil {
		f, _ := key.CastFloat(64)
		return floatHash(f)
	}
	var z big.Int
	if key.ToUnscaled(&z, 0, scale) != nil {
		*bad = key
	}
	modulus := big.NewInt(prime)
	z.Mul(&z, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(-scale)), modulus))
	return notMinusOne(z.Rem(&z, modulus).Int64())
}

// textHash hashes a str as Python holds it: in the narrowest units that fit all its characters.
func textHash(text []byte) int64 {
	if !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return bytesHash(text)
	}
	width := 1
	for _, r := range string(text) {
		if r > 0xffff {
			width = 4
		} else if r > 0xff {
			width = max(width, 2)
		}
	}
	units := make([]byte, 0, 256)
	for _, r := range string(text) {
		units = binary.LittleEndian.AppendUint32(units, uint32(r))[:len(units)+width]
	}
	return bytesHash(units)
}

// dateHash hashes a date, or a datetime with no zone, by the bytes that it is pickled as.
func dateHash(key record.Value) int64 {
	m, _, _ := key.ToMoment(record.Timestamp)
	t, micros := m.WallClock(), m.Nanos/1000
	state := [...]byte{
		byte(t.Year() >> 8), byte(t.Year()), byte(t.Month()), byte(t.Day()),
		byte(t.Hour()), byte(t.Minute()), byte(t.Second()), byte(micros >> 16), byte(micros >> 8), byte(micros),
	}
	if key.Kind() == record.Date {
		return bytesHash(state[:4])
	}
	return bytesHash(state[:])
}

// pythonTupleHash takes a Struct for the tuple of its values, as a Row is.
func pythonTupleHash(tuple record.Value, bad *record.Value) int64 {
	hash := int64(0x345678)
	for left, item := tuple.Len(), tuple.First(); left > 0; left, item = left-1, item.Next() {
		if tuple.Kind() == record.Struct {
			item = item.Next()
		}
		hash = (hash ^ pythonHash(item, bad)) * 1000003 & math.MaxInt64
	}
	return hash ^ int64(tuple.Len())
}

// bytesHash is SipHash-1-3 with a key of zeros, which PYTHONHASHSEED=0 gives.
func bytesHash(b []byte) int64 {
	if len(b) == 0 {
		return 0
	}
	s := sip{0x736f6d6570736575, 0x646f72616e646f6d, 0x6c7967656e657261, 0x7465646279746573}
	last := [8]byte{7: byte(len(b))}
	for ; len(b) >= 8; b = b[8:] {
		s = s.absorb(binary.LittleEndian.Uint64(b))
	}
	copy(last[:], b)
	s = s.absorb(binary.LittleEndian.Uint64(last[:]))
	s.v2 ^= 0xff
	s = s.absorb(0).absorb(0).absorb(0)
	return notMinusOne(int64(s.v0 ^ s.v1 ^ s.v2 ^ s.v3))
}

type sip struct{ v0, v1, v2, v3 uint64 }

// absorb runs one round over a word.
func (s sip) absorb(word uint64) sip {
	s.v3 ^= word
	s.v0, s.v2 = s.v0+s.v1, s.v2+s.v3
	s.v1, s.v3 = bits.RotateLeft64(s.v1, 13)^s.v0, bits.RotateLeft64(s.v3, 16)^s.v2
	s.v0, s.v2 = bits.RotateLeft64(s.v0, 32)+s.v3, s.v2+s.v1
	s.v1, s.v3 = bits.RotateLeft64(s.v1, 17)^s.v2, bits.RotateLeft64(s.v3, 21)^s.v0
	s.v0, s.v2 = s.v0^word, bits.RotateLeft64(s.v2, 32)
	return s
}
