package writable

import (
	"time"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

const nanosPerSecond = int64(time.Second)

// days is a Date, counted from 1970.
type days struct{ *integer }

func (days) valueType() *record.Type { return &record.Type{Kind: record.Date} }
func (s days) read(d *decoder)       { d.tree.AddDate(s.get(d)) }

func (s days) write(e *encoder, v record.Value) {
	n, _ := epoch.Split(e.momentOf(v, record.Date, time.UTC).Seconds, epoch.SecondsPerDay)
	s.put(e, n)
}

// epochTime is a count of seconds, or of parts of them, since 1970.
type epochTime struct {
	*integer
	perSecond int64
	withNanos bool           // an int follows with the whole fraction, as Sqoop writes a java.sql.Timestamp
	kind      record.Kind    // Date, Time or Timestamp
	zone      *time.Location // whose clock the value shows; nil for an instant
}

func (s *epochTime) valueType() *record.Type {
	t := &record.Type{Kind: s.kind, Open: s.withNanos} // only the data shows whether nanoseconds are in use
	if s.zone == nil {
		t.Tag = record.Instant
	}
	return t
}

func (s *epochTime) read(d *decoder) {
	start := d.at
	seconds, parts := epoch.Split(s.get(d), s.perSecond)
	m := record.Moment{Seconds: seconds, Nanos: int32(parts * (nanosPerSecond / s.perSecond))}
	if s.withNanos {
		if m.Nanos = d.Int32(); m.Nanos < 0 || int64(m.Nanos) >= nanosPerSecond {
			d.failAt(start, "%d nanoseconds are not a fraction of a second", m.Nanos)
		}
	}
	if s.zone == nil {
		d.tree.AddMoment(s.kind, record.Instant, m)
		return
	}
	_, offset := time.Unix(seconds, 0).In(s.zone).Zone()
	m.Seconds += int64(offset)
	day, clock := epoch.Split(m.Seconds, epoch.SecondsPerDay)
	switch {
	case s.kind == record.Date && clock == 0 && m.Nanos == 0:
		d.tree.AddDate(day)
	case s.kind == record.Timestamp, s.kind == record.Time && day == 0:
		d.tree.AddMoment(s.kind, record.Plain, m)
	default:
		d.failAt(start, "%s in %s is not a %s alone; give the writer's time zone, as in %[3]s(Asia/Tokyo), or read it as millis",
			m.WallClock().Format(time.DateTime), s.zone, s.kind)
	}
}

func (s *epochTime) write(e *encoder, v record.Value) {
	m := e.momentOf(v, s.kind, s.zone)
	parts, rest := epoch.Split(int64(m.Nanos), nanosPerSecond/s.perSecond)
	if rest != 0 && !s.withNanos && !e.lossy {
		e.refuse("%s is too fine for a count of 1/%d seconds", v.Describe(), s.perSecond)
	}
	n := m.Seconds*s.perSecond + parts
	if seconds, _ := epoch.Split(n, s.perSecond); seconds != m.Seconds {
		e.refuse("%s is too far from 1970", v.Describe())
	}
	if s.put(e, n); s.withNanos {
		e.Int32(m.Nanos)
	}
}

// momentOf converts v to an instant. A value with no offset is read on zone's clock, or on UTC's if zone is nil.
func (e *encoder) momentOf(v record.Value, kind record.Kind, zone *time.Location) record.Moment {
	if e.blank(v) {
		return record.Moment{}
	}
	m, tag, err := v.ToMoment(kind)
	if kind == record.Date && err == nil {
		if !e.lossy {
			_, err = v.ToDate()
		}
		day, _ := epoch.Split(m.Seconds+int64(m.Offset), epoch.SecondsPerDay)
		m, tag = record.Moment{Seconds: day * epoch.SecondsPerDay}, record.Plain
	}
	if e.Fail(err); tag == record.Plain && zone != nil && zone != time.UTC {
		t := m.WallClock()
		local := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
		if _, offset := local.Zone(); local.Unix()+int64(offset) != m.Seconds && !e.lossy {
			e.refuse("clocks in %s skipped %s", zone, t.Format(time.DateTime))
		}
		m.Seconds = local.Unix()
	}
	return m
}
