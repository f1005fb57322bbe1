package partition

import (
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hfmt/hfmt/record"
)

const longestTuple = 22

// javaHash returns the hashCode of key as a boxed value, a String or a Scala
// tuple. It sets bad to a part of key that is none of them.
func javaHash(key record.Value, as Numbers, bad *record.Value) int32 {
	const trueHash, falseHash = 1231, 1237
	switch kind, own := key.Kind(), NumbersOf(key); {
	case kind == record.String:
		return stringHash(key.Bytes())
	case own != 0:
		return numberHash(key, max(own, as))
	case kind == record.Bool && key.Bool():
		return trueHash
	case kind == record.Bool:
		return falseHash
	case kind == record.List && key.Len() > 0 && key.Len() <= longestTuple && !isSet(key):
		return tupleHash(key, bad)
	case kind != record.Null:
		*bad = key
	}
	return 0
}

func isSet(list record.Value) bool { return list.Tag() == record.Set || list.Tag() == record.FrozenSet }

func numberHash(number record.Value, as Numbers) int32 {
	n := numberBits(number, as)
	if as == longs || as == doubles {
		n ^= n >> 32
	}
	return int32(n)
}

func stringHash(text []byte) (hash int32) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if text = text[size:]; r > 0xffff {
			high, low := utf16.EncodeRune(r)
			hash, r = 31*hash+high, low
		}
		hash = 31*hash + r
	}
	return hash
}

// tupleHash is MurmurHash3 over the tuple's class name and its elements.
func tupleHash(tuple record.Value, bad *record.Value) int32 {
	var name [8]byte
	hash := murmurMix(0xcafebabe, stringHash(strconv.AppendInt(append(name[:0], "Tuple"...), int64(tuple.Len()), 10)))
	for element := range tuple.Elements() {
		hash = murmurMix(hash, elementHash(element, bad))
	}
	hash ^= uint32(tuple.Len())
	hash = (hash ^ hash>>16) * 0x85ebca6b
	hash = (hash ^ hash>>13) * 0xc2b2ae35
	return int32(hash ^ hash>>16)
}

func murmurMix(hash uint32, word int32) uint32 {
	hash ^= bits.RotateLeft32(uint32(word)*0xcc9e2d51, 15) * 0x1b873593
	return bits.RotateLeft32(hash, 13)*5 + 0xe6546b64
}

// elementHash is Scala's ##, which hashes a number as the narrowest type that equals it.
func elementHash(element record.Value, bad *record.Value) int32 {
	if NumbersOf(element) == 0 {
		return javaHash(element, 0, bad)
	}
	n, _ := element.CastInt(64)
	f, _ := element.CastFloat(64)
	switch {
	case float64(n) == f && n == int64(int32(n)):
		return int32(n)
	case float64(n) == f:
		return int32(n ^ n>>32)
	case float64(float32(f)) == f:
		return numberHash(element, floats)
	default:
		return numberHash(element, max(NumbersOf(element), floats))
	}
}
