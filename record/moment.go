package record

import (
	"time"

	"github.com/hfmt/hfmt/internal/epoch"
)

// Moment is the content of a Time or a Timestamp.
type Moment struct {
	Seconds int64 // since 1970-01-01T00:00:00 in UTC; for a Plain value, on its own wall clock
	Nanos   int32 // from 0 to 999,999,999
	Offset  int32 // seconds east of UTC, for a Zoned value
}

// MomentOf returns t with its offset from UTC.
func MomentOf(t time.Time) Moment {
	_, offset := t.Zone()
	return Moment{Seconds: t.Unix(), Nanos: int32(t.Nanosecond()), Offset: int32(offset)}
}

// WallClock returns what a clock at m's offset shows, as a time in UTC.
func (m Moment) WallClock() time.Time {
	return time.Unix(m.Seconds+int64(m.Offset), int64(m.Nanos)).UTC()
}

// DateTime returns the midnight, in UTC, that starts a Date.
func DateTime(days int64) time.Time { return time.Unix(days*epoch.SecondsPerDay, 0).UTC() }

// AppendISO appends a Date, Time or Timestamp in ISO 8601 form. As in Python,
// a fraction has six digits and is left out when zero; nanoseconds take nine.
func AppendISO(dst []byte, v Value) []byte {
	if v.Kind() == Date {
		return DateTime(v.Int()).AppendFormat(dst, time.DateOnly)
	}
	m := v.Moment()
	clock := m.WallClock()
	if v.Kind() == Timestamp {
		dst = append(clock.AppendFormat(dst, time.DateOnly), 'T')
	}
	switch {
	case m.Nanos == 0:
		dst = clock.AppendFormat(dst, "15:04:05")
	case m.Nanos%1000 == 0:
		dst = clock.AppendFormat(dst, "15:04:05.000000")
	default:
		dst = clock.AppendFormat(dst, "15:04:05.000000000")
	}
	switch v.Tag() {
	case Instant:
		return append(dst, 'Z')
	case Zoned:
		return appendOffset(dst, m.Offset)
	default:
		return dst
	}
}

func appendOffset(dst []byte, seconds int32) []byte {
	sign, layout := byte('+'), "15:04"
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	if seconds%60 != 0 {
		layout = time.TimeOnly
	}
	return time.Unix(int64(seconds), 0).UTC().AppendFormat(append(dst, sign), layout)
}
