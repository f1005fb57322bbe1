package python

import (
	"math"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

// moment reads the arguments of datetime.date, datetime.time or datetime.datetime.
func (p *parser) moment(class []byte) bool {
	fields := [7]int{1970, 1, 1}
	kind, given, least := record.Timestamp, fields[:], 3
	switch string(class) {
	case "date":
		kind, given = record.Date, fields[:3]
	case "time":
		kind, given, least = record.Time, fields[3:], 1
	}
	var zone Zone
	var clock ClockNote
	count := 0
	for ok, more := true, true; more; more = p.take(",") {
		switch {
		case kind != record.Date && p.take("fold=1"):
			clock.Fold = true
		case kind != record.Date && p.take("tzinfo="):
			zone, ok = p.zone()
		case count < len(given):
			var n int64
			n, ok = p.integer()
			given[count], count = int(min(max(n, -1), math.MaxInt32)), count+1
		default:
			ok = false
		}
		if !ok {
			return false
		}
	}
	seconds, ok := Civil(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5])
	if !ok || count < least || uint(fields[6]) >= 1e6 {
		return false
	}
	if kind == record.Date {
		p.tree.AddDate(seconds / epoch.SecondsPerDay)
	} else {
		AddMoment(p.tree, kind, record.Moment{Seconds: seconds, Nanos: int32(fields[6]) * 1000}, zone, clock)
	}
	return true
}

// zone reads a tzinfo, of which only the offsets are kept.
func (p *parser) zone() (Zone, bool) {
	switch {
	case p.take("datetime.timezone.utc"), p.take("<UTC>"), p.take("tzutc()"):
		return Zone{Fixed: true}, true
	case p.take("zoneinfo.ZoneInfo(key="):
		key, _ := p.word()
		place := LoadZone(key)
		return Zone{Place: place}, place != nil && p.take(")")
	case p.take("datetime.timezone(datetime.timedelta("):
		delta, ok := p.timeDelta()
		offset := delta[0]*epoch.SecondsPerDay + delta[1]
		ok = ok && p.take(")") && (delta[0] == 0 || delta[0] == -1) && delta[2] == 0 && offset > -epoch.SecondsPerDay && offset < epoch.SecondsPerDay
		if ok && p.take(",") {
			_, ok = p.word()
		}
		return Zone{Fixed: true, Offset: int32(offset)}, ok && p.take(")")
	default:
		return Zone{}, false
	}
}

// timeDelta reads days, seconds and microseconds, by name or, as before Python 3.7, by place.
func (p *parser) timeDelta() (fields [3]int64, ok bool) {
	for i, name := range timeDeltaFields {
		if p.take(name) || p.peek() < 'a' {
			if fields[i], ok = p.integer(); !ok || !p.take(",") {
				return fields, ok
			}
		}
	}
	return fields, false
}

func (p *parser) addTimeDelta() bool {
	fields, ok := p.timeDelta()
	addIntegersCall(p.tree, "datetime\ntimedelta", fields[:])
	return ok
}
