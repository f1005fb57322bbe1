package pickle

import (
	"time"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

func (e *encoder) moment(v record.Value) {
	var wall time.Time
	if v.Kind() == record.Date {
		wall = record.DateTime(min(max(v.Int(), -1<<32), 1<<32))
	} else {
		wall = v.Moment().WallClock()
	}
	year, month, day := wall.Date()
	hour, minute, second := wall.Clock()
	micros := wall.Nanosecond() / 1000
	if year < python.MinYear || year > python.MaxYear {
		e.refuse("Python's dates run from year 1 to 9999, and this one is in %d; write jsonl", year)
	} else if micros*1000 != wall.Nanosecond() && !e.lossy {
		e.refuse("Python's times have no nanoseconds, as %s has; write jsonl, or use --lossy to drop them", record.AppendISO(nil, v))
	}
	fields := [dateSize + timeSize]byte{
		byte(year >> 8), byte(year), byte(month), byte(day),
		byte(hour), byte(minute), byte(second), byte(micros >> 16), byte(micros >> 8), byte(micros),
	}
	class, packed, folded := "datetime\ndatetime", fields[:], &fields[2]
	switch v.Kind() {
	case record.Date:
		class, packed = "datetime\ndate", fields[:dateSize]
	case record.Time:
		class, packed, folded = "datetime\ntime", fields[dateSize:], &fields[dateSize]
	}
	clock := python.NoteOf(v).Clock()
	if clock.Fold {
		*folded |= foldBit
	}
	e.global(class)
	e.bytes(packed)
	if e.tzinfo(v, clock) {
		e.op(opTuple2, opReduce)
	} else {
		e.op(opTuple1, opReduce)
	}
}

// tzinfo appends v's time zone, if it has one.
func (e *encoder) tzinfo(v record.Value, clock python.ClockNote) bool {
	start := len(e.buf)
	switch {
	case len(clock.ZoneCode) > 0:
		e.op(clock.ZoneCode...)
	case v.Tag() == record.Zoned || v.Tag() == record.Instant:
		days, seconds := python.SplitOffset(v.Moment().Offset)
		e.buf = appendGlobal(appendGlobal(e.buf, "datetime\ntimezone"), "datetime\ntimedelta")
		e.int(days)
		e.int(seconds)
		e.op(opBinInt1, 0, opTuple3, opReduce, opTuple1, opReduce)
	default:
		return false
	}
	e.share(start)
	return true
}
