package javaser

import (
	"time"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

const millisPerDay = epoch.SecondsPerDay * 1000

func (o instance) millis() (int64, bool) {
	b := o.block()
	return int64(bigEndian(b)), len(b) == 8
}

func (o instance) addInstant(t time.Time, label string) id {
	return o.add(node{kind: record.Timestamp, tag: record.Instant, moment: record.MomentOf(t.UTC()), label: o.label(label)})
}

func readDate(o instance) (id, bool) {
	millis, ok := o.millis()
	return o.addInstant(time.UnixMilli(millis), ""), ok
}

// readSQLDate finds a midnight in the writer's time zone, which the stream does not name. Only UTC's is sure to be a date.
func readSQLDate(o instance) (id, bool) {
	if millis, ok := o.millis(); ok && millis%millisPerDay == 0 {
		return o.addNumber(record.Date, record.Plain, millis/millisPerDay), true
	}
	return readDate(o)
}

func readSQLTimestamp(o instance) (id, bool) {
	millis, hasMillis := o.millis()
	nanos, hasNanos := o.integer("nanos")
	return o.addInstant(time.Unix(time.UnixMilli(millis).Unix(), nanos), sqlLabel), hasMillis && hasNanos
}

// The first byte of a java.time value.
const (
	serInstant        = 2
	serLocalDate      = 3
	serLocalTime      = 4
	serLocalDateTime  = 5
	serZonedDateTime  = 6
	serZoneRegion     = 7
	serOffsetTime     = 9
	serOffsetDateTime = 10
)

// timeFields reads signed numbers from the bytes of a java.time value.
type timeFields struct {
	rest  []byte
	short bool
}

func (f *timeFields) next(size int) int {
	if len(f.rest) < size {
		f.short = true
		return 0
	}
	unused := 64 - 8*size
	n := int64(bigEndian(f.rest[:size])<<unused) >> unused
	f.rest = f.rest[size:]
	return int(n)
}

// clock reads an hour, a minute, a second and nanoseconds. The last that is stored has its bits flipped, unless all are.
func (f *timeFields) clock() (fields [4]int) {
	for i := range 3 {
		if fields[i] = f.next(1); fields[i] < 0 {
			fields[i] = ^fields[i]
			return fields
		}
	}
	fields[3] = f.next(4)
	return fields
}

func (f *timeFields) offset() int32 {
	const quarterHour, inSeconds = 900, 127
	if quarters := f.next(1); quarters != inSeconds {
		return int32(quarters * quarterHour)
	}
	return int32(f.next(4))
}

func readJavaTime(o instance) (id, bool) {
	f := timeFields{rest: o.block()}
	n := node{kind: record.Timestamp}
	year, month, day := 1970, 1, 1
	code := f.next(1)
	switch code {
	case serInstant:
		seconds := f.next(8)
		return o.addInstant(time.Unix(int64(seconds), int64(f.next(4))), ""), !f.short
	case serLocalTime, serOffsetTime:
		n.kind = record.Time
	case serLocalDate, serLocalDateTime, serZonedDateTime, serOffsetDateTime:
		year, month, day = f.next(4), f.next(1), f.next(1)
	default:
		return null, false
	}
	var clock [4]int
	if code != serLocalDate {
		clock = f.clock()
	}
	n.moment = record.MomentOf(time.Date(year, time.Month(month), day, clock[0], clock[1], clock[2], clock[3], time.UTC))
	switch code {
	case serLocalDate:
		n.kind, n.moment.Seconds = record.Date, n.moment.Seconds/epoch.SecondsPerDay
	case serOffsetTime, serOffsetDateTime, serZonedDateTime:
		n.tag, n.moment.Offset = record.Zoned, f.offset()
		n.moment.Seconds -= int64(n.moment.Offset)
	}
	if code == serZonedDateTime && f.next(1) == serZoneRegion && f.next(2) == len(f.rest) {
		n.label = o.endMade(append(o.made, f.rest...))
	}
	return o.add(n), !f.short
}
