// Package partition puts each key in the part where Hadoop, Spark or PySpark would put it.
package partition

import (
	"math"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// Rule is one way to place keys.
type Rule uint8

// The rules. The zero Rule is none.
const (
	Default Rule = iota + 1 // Hadoop's, and a hash of our own for the keys that Hadoop has none for
	Hadoop                  // MapReduce's HashPartitioner
	Spark                   // Spark's HashPartitioner, under Scala 2.13
	PySpark                 // portable_hash, under Python 3.11 or later
)

var names = [...]string{Hadoop: "hadoop", Spark: "spark", PySpark: "pyspark"}

// Named returns the rule that a user names. No name is the Default.
func Named(name string) (Rule, error) {
	for rule := Default; rule <= PySpark; rule++ {
		if names[rule] == name {
			return rule, nil
		}
	}
	return 0, record.Errorf(record.ErrUsage, "unknown partitioner %q; want hadoop, spark or pyspark", name)
}

// Numbers is a set of the JVM's number types, whose hashes differ for equal values.
type Numbers uint8

// The members of a Numbers.
const (
	ints Numbers = 1 << iota
	longs
	floats
	doubles
)

// NumbersOf returns the type that key has by itself, which is none unless it is a number.
func NumbersOf(key record.Value) Numbers {
	switch key.Kind() {
	case record.Int, record.Decimal:
		n, err := key.ToInt(64)
		if err != nil {
			return 0
		}
		if key.Tag() != record.Plain && key.Tag().Bits() == 64 || n != int64(int32(n)) {
			return longs
		}
		return ints
	case record.Float:
		if key.Tag() == record.Float32 {
			return floats
		}
		return doubles
	default:
		return 0
	}
}

// Settle returns the one type that keys of the types seen must be hashed as, or
// none if each key's own type gives the same part.
func (r Rule) Settle(seen Numbers) Numbers {
	switch {
	case seen&(seen-1) == 0 || r == PySpark:
		return 0
	case seen >= floats:
		return doubles
	case r == Spark:
		return longs
	default:
		return 0 // a LongWritable hashes to its low half
	}
}

// Place returns key's part among n. A number is hashed as the type that [Rule.Settle]
// gave. A key that the rule has no hash for is [record.ErrUnsupported].
func (r Rule) Place(key record.Value, as Numbers, n int) (int, error) {
	var hash int64
	var bad record.Value
	switch r {
	case Spark:
		hash = int64(javaHash(key, as, &bad))
	case PySpark:
		hash = pythonHash(key, &bad)
	default:
		if r == Hadoop && (key.Kind() == record.List || key.Tag() == record.Opaque) {
			bad = key
		}
		hash = int64(hadoopHash(key, as) & math.MaxInt32)
	}
	if bad.Present() {
		return 0, record.Errorf(record.ErrUnsupported,
			"the %s partitioner has no hash for %s; change the key with --key, or name no partitioner", names[r], describe(bad))
	}
	if hash %= int64(n); hash < 0 {
		hash += int64(n)
	}
	return int(hash), nil
}

func describe(key record.Value) string {
	if key.Tag() == record.Opaque {
		return "a Writable of unknown class"
	}
	return key.Describe()
}

func hadoopHash(key record.Value, as Numbers) int32 {
	own := NumbersOf(key)
	if own == 0 {
		return writable.Hash(key)
	}
	return int32(numberBits(key, max(own, as)))
}

// numberBits returns a number as the JVM holds it in the given type.
func numberBits(number record.Value, as Numbers) int64 {
	const floatNaN, doubleNaN = 0x7fc00000, 0x7ff8000000000000
	if as < floats {
		n, _ := number.ToInt(64)
		return n
	}
	switch f, _ := number.CastFloat(64); {
	case as == floats && math.IsNaN(f):
		return floatNaN
	case as == floats:
		return int64(int32(math.Float32bits(float32(f))))
	case math.IsNaN(f):
		return doubleNaN
	default:
		return int64(math.Float64bits(f))
	}
}
