package python

import (
	"strconv"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

// fitsPython reports whether the datetime module can hold a Date, a Time or a Timestamp.
func fitsPython(v record.Value) bool {
	if v.Kind() == record.Date {
		return epoch.HasFourDigitYear(v.Int())
	}
	m := v.Moment()
	days, _ := epoch.Split(m.Seconds+int64(m.Offset), epoch.SecondsPerDay)
	return m.Nanos%1000 == 0 && epoch.HasFourDigitYear(days)
}

// appendMoment appends one that Python cannot hold as a string, so that no digit is lost.
func appendMoment(dst []byte, v record.Value) []byte {
	if !fitsPython(v) {
		return append(record.AppendISO(append(dst, '\''), v), '\'')
	}
	if v.Kind() == record.Date {
		year, month, day := record.DateTime(v.Int()).Date()
		return append(appendInts(append(dst, "datetime.date("...), year, int(month), day), ')')
	}
	wall, clock := v.Moment().WallClock(), NoteOf(v).Clock()
	year, month, day := wall.Date()
	hour, minute, second := wall.Clock()
	fields := []int{year, int(month), day, hour, minute, second, wall.Nanosecond() / 1000}
	for len(fields) > 5 && fields[len(fields)-1] == 0 {
		fields = fields[:len(fields)-1]
	}
	fold := ""
	if clock.Fold {
		fold = ", fold=1"
	}
	if v.Kind() == record.Time {
		dst = appendInts(append(dst, "datetime.time("...), fields[3:]...)
		return append(append(appendTZInfo(dst, v, clock), fold...), ')')
	}
	dst = appendInts(append(dst, "datetime.datetime("...), fields...)
	return append(appendTZInfo(append(dst, fold...), v, clock), ')')
}

func appendInts(dst []byte, numbers ...int) []byte {
	for i, n := range numbers {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = strconv.AppendInt(dst, int64(n), 10)
	}
	return dst
}

func appendTZInfo(dst []byte, v record.Value, clock ClockNote) []byte {
	switch offset := v.Moment().Offset; {
	case len(clock.ZoneRepr) > 0:
		return append(append(dst, ", tzinfo="...), clock.ZoneRepr...)
	case v.Tag() != record.Zoned && v.Tag() != record.Instant:
		return dst
	case offset == 0:
		return append(dst, ", tzinfo=datetime.timezone.utc"...)
	default:
		days, seconds := SplitOffset(offset)
		return append(appendTimeDelta(append(dst, ", tzinfo=datetime.timezone("...), [3]int64{days, seconds}), ')')
	}
}

var timeDeltaFields = [3]string{"days=", "seconds=", "microseconds="}

func appendTimeDelta(dst []byte, fields [3]int64) []byte {
	dst = append(dst, "datetime.timedelta("...)
	comma := ""
	for i, n := range fields {
		if n != 0 {
			dst, comma = strconv.AppendInt(append(append(dst, comma...), timeDeltaFields[i]...), n, 10), ", "
		}
	}
	if comma == "" {
		dst = append(dst, '0')
	}
	return append(dst, ')')
}
