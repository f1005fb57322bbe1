package tabular

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"unicode/utf8"

	"github.com/hfmt/hfmt/internal/bigint"
	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// Converter turns values that are not null into what is stored. One goroutine uses it at a time.
type Converter struct {
	Lossy bool

	unscaled big.Int
	buf      []byte
}

func orLossy(err error, instead string) error { return fmt.Errorf("%w; --lossy %s", err, instead) }

// Int returns what is stored for an Int, a short Decimal, a Date, a Time or a Timestamp.
func (c *Converter) Int(s *Scalar, v record.Value) (int64, error) {
	switch s.Kind {
	case record.Int:
		return v.ToInt(s.Tag.Bits())
	case record.Decimal:
		err := v.ToUnscaled(&c.unscaled, s.Precision, s.Scale)
		return c.unscaled.Int64(), err
	case record.Date:
		days, err := v.ToDate()
		if err == nil && days != int64(int32(days)) {
			err = outOfRange(v)
		}
		return days, err
	case record.Time, record.Timestamp:
		return c.moment(s, v)
	default:
		return 0, Mismatch(s.Type, v)
	}
}

// Mismatch returns the error for a value that is not of type t at all.
func Mismatch(t *record.Type, v record.Value) error {
	return record.Errorf(record.ErrLossy, "%s does not fit the type %.200s; change it with --map, or write jsonl", v.Describe(), t)
}

func outOfRange(v record.Value) error {
	return record.Errorf(record.ErrLossy, "%s is too far from 1970 for this format; write jsonl", v.Describe())
}

func (c *Converter) moment(s *Scalar, v record.Value) (int64, error) {
	m, _, err := v.ToMoment(s.Kind)
	nanosInUnit := Nanos / s.PerSecond
	switch {
	case err != nil:
		return 0, err
	case s.Kind == record.Time && m.Offset != 0:
		if !c.Lossy {
			return 0, orLossy(record.Errorf(record.ErrLossy, "%s has an offset, which this format's times lack", v.Describe()), "drops it")
		}
		m.Seconds += int64(m.Offset)
	case int64(m.Nanos)%nanosInUnit != 0 && !c.Lossy:
		return 0, orLossy(record.Errorf(record.ErrLossy, "%s has more digits than its column keeps", v.Describe()), "drops them, as Spark does")
	}
	n := m.Seconds*s.PerSecond + int64(m.Nanos)/nanosInUnit
	if seconds, _ := epoch.Split(n, s.PerSecond); seconds != m.Seconds {
		return 0, outOfRange(v)
	}
	return n, nil
}

// Float returns the bits that are stored for a Float: 32 or 64 of them, as its type says.
func (c *Converter) Float(s *Scalar, v record.Value) (uint64, error) {
	f, err := v.ToFloat(s.Tag.Bits())
	if err != nil {
		nearest, notNumber := v.CastFloat(s.Tag.Bits())
		if notNumber != nil {
			return 0, err
		}
		if !c.Lossy {
			return 0, orLossy(fmt.Errorf("%w, which other values in its column need", err), "rounds it")
		}
		f = nearest
	}
	if s.Tag == record.Float32 {
		return uint64(math.Float32bits(float32(f))), nil
	}
	return math.Float64bits(f), nil
}

// Bytes returns what is stored for a String, Bytes or a long Decimal. It is valid until the next call.
func (c *Converter) Bytes(s *Scalar, v record.Value) (b []byte, err error) {
	switch kind := v.Kind(); {
	case s.Kind == record.String && kind == record.String && !s.UUID:
		if b = v.Bytes(); utf8.Valid(b) {
			return b, nil
		}
		return c.repair(v)
	case s.Kind == record.String && kind == record.String:
		if b, err = hex.AppendDecode(c.buf[:0], bytes.ReplaceAll(v.Bytes(), []byte("-"), nil)); err != nil {
			return nil, Mismatch(s.Type, v)
		}
	case s.Kind == record.Decimal:
		return c.decimal(s, v)
	case s.Kind != record.Bytes:
		return nil, Mismatch(s.Type, v)
	case kind == record.Bytes:
		b = v.Bytes()
	default:
		c.buf, err = v.ToBytes(c.buf[:0])
		b = c.buf
	}
	if err == nil && s.Size > 0 && len(b) != s.Size {
		err = record.Errorf(record.ErrLossy, "a value has %d bytes where the schema fixes %d", len(b), s.Size)
	}
	return b, err
}

func (c *Converter) repair(v record.Value) ([]byte, error) {
	if !c.Lossy {
		return nil, record.Errorf(record.ErrLossy,
			"%s is not UTF-8, as this format's strings must be; name its --encoding, or use --lossy to write U+FFFD as Spark would", v.Describe())
	}
	c.buf = writable.AppendValidUTF8(c.buf[:0], v.Bytes())
	return c.buf, nil
}

// decimal returns big-endian two's complement, as short as may be unless its size is fixed.
func (c *Converter) decimal(s *Scalar, v record.Value) ([]byte, error) {
	z := &c.unscaled
	if err := v.ToUnscaled(z, s.Precision, s.Scale); err != nil {
		return nil, err
	}
	if c.buf = bigint.Append(c.buf[:0], z, s.Size); s.Size > 0 && len(c.buf) > s.Size {
		return nil, Mismatch(s.Type, v)
	}
	return c.buf, nil
}

// CheckColumns refuses columns that neither format can store: a name used twice, or a decimal of too many digits.
func CheckColumns(fields []record.Field) error {
	taken := make(map[string]bool, len(fields))
	for _, f := range fields {
		if taken[f.Name] {
			return record.Errorf(record.ErrLossy, "two columns are named %q; rename one with --columns or AS", f.Name)
		}
		taken[f.Name] = true
		if err := checkType(f.Type); err != nil {
			return record.InField(f.Name, err)
		}
	}
	return nil
}

func checkType(t *record.Type) error {
	switch {
	case t == nil:
		return nil
	case t.Kind == record.Decimal && (t.Precision < 1 || t.Precision > record.MaxPrecision):
		return record.Errorf(record.ErrLossy, "its numbers need %d digits, and a decimal column holds 1 to %d; write jsonl", t.Precision, record.MaxPrecision)
	}
	if err := checkType(t.Key); err != nil {
		return err
	}
	if err := checkType(t.Elem); err != nil {
		return err
	}
	return CheckColumns(t.Fields)
}
