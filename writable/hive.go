package writable

import (
	"bytes"
	"fmt"
	"math"
	"math/big"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

// hiveTimestamp is the low 31 bits of the seconds. If the top bit is set, the
// nanoseconds follow with their digits reversed; if those are negative, so do the other bits.
type hiveTimestamp record.Tag

const (
	lowSecondsBits = 31
	nanoDigits     = 9
)

// valueType is open, since only the data shows whether nanoseconds are in use.
func (s hiveTimestamp) valueType() *record.Type {
	return &record.Type{Kind: record.Timestamp, Tag: record.Tag(s), Open: true}
}

func (s hiveTimestamp) read(d *decoder) {
	start := d.at
	first := d.Int32()
	m := record.Moment{Seconds: int64(first & math.MaxInt32)}
	if first < 0 {
		reversed := vintShape.get(d)
		if reversed < 0 {
			reversed, m.Seconds = ^reversed, m.Seconds|d.VInt()<<lowSecondsBits
		}
		if reversed >= nanosPerSecond {
			d.failAt(start, "the fraction has more than %d digits", nanoDigits)
		}
		m.Nanos = int32(reverseDigits(reversed))
	}
	d.tree.AddMoment(record.Timestamp, record.Tag(s), m)
}

func (hiveTimestamp) write(e *encoder, v record.Value) {
	m := e.momentOf(v, record.Timestamp, nil)
	low, high, reversed := int32(m.Seconds&math.MaxInt32), m.Seconds>>lowSecondsBits, reverseDigits(int64(m.Nanos))
	switch {
	case high != 0:
		e.Int32(low | math.MinInt32)
		e.VInt(^reversed)
		e.VInt(high)
	case reversed != 0:
		e.Int32(low | math.MinInt32)
		e.VInt(reversed)
	default:
		e.Int32(low)
	}
}

func reverseDigits(n int64) (reversed int64) {
	for range nanoDigits {
		reversed, n = reversed*10+n%10, n/10
	}
	return reversed
}

// hiveChar is a Text whose padding takes no part in its hashCode or its order.
type hiveChar struct{ *text }

func (s hiveChar) read(d *decoder) {
	ref := d.tree.Next()
	if s.text.read(d); d.err == nil {
		d.remark(ref, aboutOrder, "", bytes.TrimRight(d.tree.Value(ref).Bytes(), " "))
	}
}

// hiveMonths is an interval, as an Int of months.
type hiveMonths struct{ *integer }

func (s hiveMonths) read(d *decoder) {
	ref := d.tree.Next()
	s.integer.read(d)
	d.remark(ref, aboutUnit, "months", nil)
}

// hiveSeconds is an interval, as a Decimal of seconds. It is stored as seconds and nanoseconds of one sign.
type hiveSeconds struct{}

const secondsPrecision = 19 + nanoDigits

func (hiveSeconds) valueType() *record.Type {
	return &record.Type{Kind: record.Decimal, Precision: secondsPrecision, Scale: nanoDigits}
}

func (hiveSeconds) read(d *decoder) {
	d.big.SetInt64(d.VInt())
	d.big.Mul(&d.big, big.NewInt(nanosPerSecond))
	d.big.Add(&d.big, big.NewInt(vintShape.get(d)))
	d.remark(d.addDecimal(nanoDigits), aboutUnit, "seconds", nil)
}

func (hiveSeconds) write(e *encoder, v record.Value) {
	seconds, nanos, err := splitSeconds(v)
	if !e.blank(v) {
		e.Fail(err)
	}
	e.VInt(seconds)
	e.VInt(nanos)
}

func splitSeconds(v record.Value) (seconds, nanos int64, err error) {
	var whole, part big.Int
	if err := v.ToUnscaled(&whole, secondsPrecision, nanoDigits); err != nil {
		return 0, 0, err
	}
	if whole.QuoRem(&whole, big.NewInt(nanosPerSecond), &part); !whole.IsInt64() {
		return 0, 0, record.Errorf(record.ErrLossy, "%s is too long an interval", v.Describe())
	}
	return whole.Int64(), part.Int64(), nil
}

// appendInterval prints months as 1-2, and seconds as 1 02:03:04.000000005.
func appendInterval(dst []byte, v record.Value) []byte {
	if v.Kind() == record.Int {
		months := v.Int()
		if months < 0 {
			dst, months = append(dst, '-'), -months
		}
		return fmt.Appendf(dst, "%d-%d", months/12, months%12)
	}
	seconds, nanos, _ := splitSeconds(v)
	if seconds < 0 || nanos < 0 {
		dst, seconds, nanos = append(dst, '-'), -seconds, -nanos
	}
	s := uint64(seconds)
	return fmt.Appendf(dst, "%d %02d:%02d:%02d.%09d", s/epoch.SecondsPerDay, s/3600%24, s/60%60, s%60, nanos)
}
