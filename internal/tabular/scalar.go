// Package tabular holds what Parquet and Avro share: logical types stored as
// integers and bytes, Spark's two calendars, and blocks compressed without framing.
package tabular

import (
	"encoding/hex"
	"math/big"
	"strconv"

	"github.com/hfmt/hfmt/internal/bigint"
	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

// The units of a stored time, as counts in a second.
const (
	Millis = 1e3
	Micros = 1e6
	Nanos  = 1e9
)

// UUIDSize is the length of a stored UUID.
const UUIDSize = 16

// Scalar says how values of a type are stored.
type Scalar struct {
	*record.Type
	PerSecond int64    // of a Time or Timestamp
	Size      int      // if bytes have a fixed length
	UUID      bool     // a String stored as 16 bytes
	Calendar  Calendar // of a Date or Timestamp
}

// Moment returns the Scalar of a Time or a Timestamp.
func Moment(kind record.Kind, zoned bool, perSecond int64) Scalar {
	t := &record.Type{Kind: kind}
	if zoned && kind == record.Timestamp {
		t.Tag = record.Instant
	}
	if perSecond == Nanos {
		t.Scale = record.NanoScale
	}
	return Scalar{Type: t, PerSecond: perSecond}
}

// DecimalSize returns the bytes that hold any number of the given digits in two's complement.
func DecimalSize(precision int) int {
	limit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(precision)), nil)
	return limit.BitLen()/8 + 1
}

// Corrupt formats an error that matches [record.ErrCorrupt].
func Corrupt(format string, args ...any) error {
	return record.Errorf(record.ErrCorrupt, format, args...)
}

// Decoder adds stored scalars to a tree.
type Decoder struct {
	*record.Tree
	unscaled big.Int
}

// Int adds a value that is stored as an integer.
func (d *Decoder) Int(s *Scalar, n int64) error {
	switch s.Kind {
	case record.Int:
		d.AddInt(s.Tag, n)
	case record.Decimal:
		d.unscaled.SetInt64(n)
		d.addDecimal(s)
	case record.Date:
		days, err := s.Calendar.day(n)
		d.AddDate(days)
		return err
	case record.Time, record.Timestamp:
		seconds, rest := epoch.Split(n, s.PerSecond)
		return d.Moment(s, seconds, rest*(Nanos/s.PerSecond))
	default:
		d.AddNull()
	}
	return nil
}

// Unsigned adds a 64-bit unsigned integer, whose type is a Decimal.
func (d *Decoder) Unsigned(n uint64) {
	buf, start := d.BeginBytes()
	d.EndBytes(record.Decimal, record.BigInt, strconv.AppendUint(buf, n, 10), start)
}

// Moment adds a Time or a Timestamp. nanos may be outside a second.
func (d *Decoder) Moment(s *Scalar, seconds, nanos int64) (err error) {
	if uint64(nanos) >= Nanos {
		var more int64
		more, nanos = epoch.Split(nanos, Nanos)
		seconds += more
	}
	if s.Kind == record.Time {
		if uint64(seconds) >= epoch.SecondsPerDay {
			return Corrupt("a time of day is %d seconds after midnight", seconds)
		}
	} else if s.Calendar.Hybrid {
		seconds, err = s.Calendar.second(seconds)
	}
	d.AddMoment(s.Kind, s.Tag, record.Moment{Seconds: seconds, Nanos: int32(nanos)})
	return err
}

// Bytes adds a value that is stored as bytes.
func (d *Decoder) Bytes(s *Scalar, b []byte) error {
	switch {
	case s.UUID:
		return d.addUUID(b)
	case s.Kind == record.Decimal:
		if len(b) > record.MaxPrecision {
			return Corrupt("a decimal(%d,%d) takes %d bytes", s.Precision, s.Scale, len(b))
		}
		bigint.Set(&d.unscaled, b)
		d.addDecimal(s)
	case s.Kind == record.Null:
		d.AddNull()
	default:
		d.AddBytes(s.Kind, record.Plain, b)
	}
	return nil
}

func (d *Decoder) addDecimal(s *Scalar) {
	buf, start := d.BeginBytes()
	d.EndBytes(record.Decimal, record.Plain, record.AppendDecimal(buf, &d.unscaled, s.Scale), start)
}

func (d *Decoder) addUUID(b []byte) error {
	if len(b) != UUIDSize {
		return Corrupt("a UUID takes %d bytes", len(b))
	}
	buf, start := d.BeginBytes()
	for _, size := range [...]int{4, 2, 2, 2} {
		buf, b = append(hex.AppendEncode(buf, b[:size]), '-'), b[size:]
	}
	d.EndBytes(record.String, record.Plain, hex.AppendEncode(buf, b), start)
	return nil
}
