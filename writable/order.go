package writable

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"

	"github.com/hfmt/hfmt/record"
)

// Hash returns Hadoop's hashCode for v as a Writable. Where Hadoop has no stable
// one, a List hashes as Java's lists do, and a Struct as a MapWritable.
func Hash(v record.Value) int32 {
	if b, ok := orderBytes(v); ok {
		return hashBytes(b)
	}
	switch v.Kind() {
	case record.Bool:
		if !v.Bool() {
			return 1
		}
	case record.Int, record.Date:
		return int32(v.Int())
	case record.Float:
		return hashFloat(v)
	case record.Bytes: // of an MD5Hash
		return int32(binary.BigEndian.Uint32(v.Bytes()))
	case record.Decimal:
		return hashDecimal(v)
	case record.Time, record.Timestamp:
		m := v.Moment()
		return fold(m.Seconds<<30 | int64(m.Nanos))
	case record.List:
		hash := int32(1)
		for element := range v.Elements() {
			hash = 31*hash + Hash(element)
		}
		return hash
	case record.Map, record.Struct:
		return hashEntries(v)
	}
	return 0
}

// orderBytes returns the bytes that v hashes and sorts by, if it goes by bytes.
func orderBytes(v record.Value) ([]byte, bool) {
	if v.Note() != nil {
		if b, ok := remarksOn(v).order(); ok {
			return b, true
		}
	}
	if kind := v.Kind(); kind == record.String || kind == record.Bytes && v.Tag() != record.MD5 {
		return v.Bytes(), true
	}
	return nil, false
}

func hashBytes(b []byte) int32 {
	hash := int32(1)
	for ; len(b) >= 4; b = b[4:] { // four at a time, so that the multiplications overlap
		hash = hash*(31*31*31*31) + int32(int8(b[0]))*(31*31*31) + int32(int8(b[1]))*(31*31) + int32(int8(b[2]))*31 + int32(int8(b[3]))
	}
	for _, c := range b {
		hash = 31*hash + int32(int8(c))
	}
	return hash
}

func hashFloat(v record.Value) int32 {
	f := v.Float()
	if math.IsNaN(f) {
		f = javaNaN
	}
	if v.Tag() == record.Float32 {
		return int32(narrow(f))
	}
	return int32(math.Float64bits(f))
}

// hashDecimal follows Hive: the hashCode of a BigDecimal with no trailing zeros in its fraction.
func hashDecimal(v record.Value) int32 {
	if _, ok := remarksOn(v).find(aboutUnit); ok {
		seconds, nanos, _ := splitSeconds(v)
		return (17*37+fold(seconds))*37 + int32(nanos) // Commons Lang's HashCodeBuilder
	}
	var unscaled big.Int
	scale, err := v.LeastScale()
	if err != nil || v.ToUnscaled(&unscaled, 0, scale) != nil {
		return 0
	}
	var hash int32
	for in := (Input{data: unscaled.FillBytes(make([]byte, (unscaled.BitLen()+31)/32*4))}); in.Len() > 0; {
		hash = 31*hash + in.Int32()
	}
	return 31*hash*int32(unscaled.Sign()) + int32(scale)
}

func fold(n int64) int32 { return int32(n) ^ int32(n>>32) }

func hashEntries(v record.Value) (hash int32) {
	for key, value := range v.Entries() {
		hash += Hash(key) ^ Hash(value)
	}
	if v.Tag() != record.Sorted {
		hash++
	}
	return hash
}

// AppendKey is [record.AppendKey] in Hadoop's order for every class, which for a
// few (UTF8, Hive's char, typed bytes) is not the order of their values.
func AppendKey(dst []byte, v record.Value) []byte {
	b, ok := remarksOn(v).order()
	if !ok {
		return record.AppendKey(dst, v)
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.tree.Reset(nil)
	return record.AppendKey(dst, e.tree.Value(e.tree.AddBytes(record.String, record.Plain, b)))
}

// Compare orders two values as Hadoop sorts keys of their class: numbers by
// value, with -0.0 before 0.0 and NaN last, and text and bytes by unsigned bytes.
// Values that Hadoop has no order for go as [record.AppendKey] says.
func Compare(a, b record.Value) int {
	if kind := a.Kind(); kind == b.Kind() && a.Note() == nil && b.Note() == nil {
		switch kind {
		case record.Int:
			return cmp.Compare(a.Int(), b.Int())
		case record.String, record.Bytes:
			return bytes.Compare(a.Bytes(), b.Bytes())
		}
	}
	var x, y [64]byte
	return bytes.Compare(AppendKey(x[:0], a), AppendKey(y[:0], b))
}
