package bind

import (
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"

	"github.com/hfmt/hfmt/record"
)

// scalar returns the converter of a type that can always be added.
func scalar(typ record.Type, add func(*record.Tree, reflect.Value), get func(record.Value, reflect.Value) error) converter {
	return converter{typ: &typ, get: get, add: func(t *record.Tree, v reflect.Value, _ int) error {
		add(t, v)
		return nil
	}}
}

func nullConverter() converter {
	return scalar(record.Type{},
		func(t *record.Tree, _ reflect.Value) { t.AddNull() },
		func(v record.Value, dst reflect.Value) error {
			if v.Kind() != record.Null {
				return errNot(v, dst.Type())
			}
			return nil
		})
}

func boolConverter() converter {
	return scalar(record.Type{Kind: record.Bool},
		func(t *record.Tree, v reflect.Value) { t.AddBool(v.Bool()) },
		func(v record.Value, dst reflect.Value) error {
			b, err := v.ToBool()
			dst.SetBool(b)
			return err
		})
}

func intTag(bits int) record.Tag {
	switch bits {
	case 8:
		return record.Int8
	case 16:
		return record.Int16
	case 32:
		return record.Int32
	default:
		return record.Int64
	}
}

func intConverter(typ reflect.Type) converter {
	bits, tag := typ.Bits(), intTag(typ.Bits())
	if typ.Kind() == reflect.Int {
		tag = record.Int64 // on every machine
	}
	return scalar(record.Type{Kind: record.Int, Tag: tag},
		func(t *record.Tree, v reflect.Value) { t.AddInt(tag, v.Int()) },
		func(v record.Value, dst reflect.Value) error {
			n, err := v.ToInt(bits)
			dst.SetInt(n)
			return err
		})
}

func uintConverter(typ reflect.Type) converter {
	tag := intTag(2 * typ.Bits())
	return scalar(record.Type{Kind: record.Int, Tag: tag, Open: typ.Bits() == 64},
		func(t *record.Tree, v reflect.Value) {
			if n := v.Uint(); n <= math.MaxInt64 {
				t.AddInt(tag, int64(n))
			} else {
				buf, start := t.BeginBytes()
				t.EndBytes(record.Decimal, record.BigInt, strconv.AppendUint(buf, n, 10), start)
			}
		},
		func(v record.Value, dst reflect.Value) error {
			n, ok := toUint(v)
			if !ok || dst.OverflowUint(n) {
				return errNot(v, typ)
			}
			dst.SetUint(n)
			return nil
		})
}

func toUint(v record.Value) (uint64, bool) {
	if n, err := v.ToInt(64); err == nil {
		return uint64(n), n >= 0
	}
	const mostDigits = 20
	var z big.Int
	err := v.ToUnscaled(&z, mostDigits, 0)
	return z.Uint64(), err == nil && z.IsUint64()
}

func bigConverter() converter {
	return scalar(record.Type{Open: true},
		func(t *record.Tree, v reflect.Value) { t.AddBigInt(addressOf(v).Interface().(*big.Int)) },
		func(v record.Value, dst reflect.Value) error {
			dst.SetZero()
			return v.ToUnscaled(dst.Addr().Interface().(*big.Int), 0, 0)
		})
}

func decimalConverter() converter {
	return converter{
		typ: &record.Type{Kind: record.Decimal, Open: true},
		add: func(t *record.Tree, v reflect.Value, _ int) error {
			ref := t.AddString(record.Plain, v.String())
			text, err := []byte(v.String()), error(nil)
			if s := v.String(); s != "NaN" && s != "Infinity" && s != "-Infinity" {
				text, err = t.Value(ref).ToDecimal(text[:0], 0, 0)
			}
			t.Rewind(ref)
			t.AddBytes(record.Decimal, record.Plain, text)
			return err
		},
		get: func(v record.Value, dst reflect.Value) error {
			text, err := v.ToDecimal(nil, 0, 0)
			dst.SetString(string(text))
			return err
		},
	}
}

func floatConverter(typ reflect.Type) converter {
	tag := record.Plain
	if typ.Bits() == 32 {
		tag = record.Float32
	}
	return scalar(record.Type{Kind: record.Float, Tag: tag},
		func(t *record.Tree, v reflect.Value) { t.AddFloat(tag, v.Float()) },
		func(v record.Value, dst reflect.Value) error {
			f, err := v.ToFloat(tag.Bits())
			dst.SetFloat(f)
			return err
		})
}

func stringConverter() converter {
	return scalar(record.Type{Kind: record.String},
		func(t *record.Tree, v reflect.Value) { t.AddString(record.Plain, v.String()) },
		func(v record.Value, dst reflect.Value) error {
			s, err := toString(v)
			dst.SetString(s)
			return err
		})
}

func toString(v record.Value) (string, error) {
	if kind := v.Kind(); kind == record.String || kind == record.Bytes && v.Tag() != record.Opaque {
		return string(v.Bytes()), nil
	}
	return "", errNot(v, reflect.TypeFor[string]())
}

func addBytes(t *record.Tree, b []byte) record.Ref { return t.AddBytes(record.Bytes, record.Plain, b) }

func bytesConverter(typ reflect.Type) converter {
	return scalar(record.Type{Kind: record.Bytes},
		func(t *record.Tree, v reflect.Value) {
			if typ.Kind() == reflect.Array {
				v = addressOf(v).Elem()
			}
			addBytes(t, v.Bytes())
		},
		func(v record.Value, dst reflect.Value) error {
			b, err := v.ToBytes([]byte{})
			switch {
			case err != nil:
				return err
			case typ.Kind() == reflect.Slice:
				dst.SetBytes(b)
			case len(b) != typ.Len():
				return record.Errorf(record.ErrLossy, "%d bytes do not fit the Go type %s", len(b), typ)
			default:
				copy(dst.Bytes(), b)
			}
			return nil
		})
}

func timeConverter() converter {
	return scalar(record.Type{Kind: record.Timestamp, Tag: record.Instant},
		func(t *record.Tree, v reflect.Value) {
			when, _ := reflect.TypeAssert[time.Time](v)
			m, tag := record.MomentOf(when), record.Instant
			if m.Offset != 0 {
				tag = record.Zoned
			}
			t.AddMoment(record.Timestamp, tag, m)
		},
		func(v record.Value, dst reflect.Value) (err error) {
			*dst.Addr().Interface().(*time.Time), err = toTime(v)
			return err
		})
}

// toTime takes a date, or a reading with no zone, to be in UTC.
func toTime(v record.Value) (time.Time, error) {
	kind := record.Timestamp
	if v.Kind() == record.Time {
		kind = record.Time
	}
	m, _, err := v.ToMoment(kind)
	when := time.Unix(m.Seconds, int64(m.Nanos)).UTC()
	if m.Offset != 0 {
		when = when.In(time.FixedZone("", int(m.Offset)))
	}
	return when, err
}
