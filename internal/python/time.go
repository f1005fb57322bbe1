package python

import (
	"bytes"
	"sync"
	"time"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

// The years that Python's dates can have.
const (
	MinYear = 1
	MaxYear = 9999
)

// Civil returns the seconds since 1970 of a wall-clock reading, and whether Python would accept it.
func Civil(year, month, day, hour, minute, second int) (int64, bool) {
	t := time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC)
	ok := year >= MinYear && year <= MaxYear && month >= 1 && month <= 12 && t.Day() == day &&
		uint(day) <= 31 && uint(hour) < 24 && uint(minute) < 60 && uint(second) < 60
	return t.Unix(), ok
}

// zones caches the time zones that have been loaded, by name.
var zones sync.Map

// LoadZone returns the time zone that a ZoneInfo's key names, or nil.
func LoadZone(key []byte) *time.Location {
	if zone, ok := zones.Load(string(key)); ok {
		return zone.(*time.Location)
	}
	// Go reads these two in its own way, and a path spelled in many ways would fill the cache.
	if len(key) == 0 || string(key) == "Local" || bytes.Contains(key, []byte("./")) || bytes.Contains(key, []byte("//")) {
		return nil
	}
	zone, err := time.LoadLocation(string(key))
	if err != nil {
		return nil
	}
	zones.Store(string(key), zone)
	return zone
}

// zoneOffset returns the offset from UTC of a wall-clock reading. Where the
// clocks change, Python takes the old offset, or the new one under fold.
func zoneOffset(zone *time.Location, wall int64, fold bool) int32 {
	dayBefore := time.Unix(wall-epoch.SecondsPerDay, 0).In(zone)
	_, old := dayBefore.Zone()
	_, change := dayBefore.ZoneBounds()
	if change.IsZero() {
		return int32(old)
	}
	_, next := change.Zone()
	shift := max(old, next)
	if fold {
		shift = min(old, next)
	}
	if wall < change.Unix()+int64(shift) {
		return int32(old)
	}
	return int32(next)
}

// Zone is what a tzinfo says of offsets. The zero Zone is no tzinfo at all.
type Zone struct {
	Fixed  bool
	Offset int32          // if Fixed
	Place  *time.Location // if the offset depends on the date
}

// AddMoment adds a Time or a Timestamp, given its wall-clock reading.
func AddMoment(t *record.Tree, kind record.Kind, wall record.Moment, zone Zone, clock ClockNote) {
	tag := record.Plain
	if zone.Fixed {
		tag, wall.Offset = record.Zoned, zone.Offset
	} else if zone.Place != nil && kind == record.Timestamp {
		tag, wall.Offset = record.Zoned, zoneOffset(zone.Place, wall.Seconds, clock.Fold)
	}
	wall.Seconds -= int64(wall.Offset)
	ref := t.AddMoment(kind, tag, wall)
	if clock.Fold || len(clock.ZoneRepr) > 0 {
		var room [240]byte
		Note{Type: Clock, Detail: clock.append(room[:0])}.Attach(t, ref)
	}
}

// SplitOffset returns an offset from UTC as a timedelta holds it.
func SplitOffset(offset int32) (days, seconds int64) {
	if offset < 0 {
		return -1, int64(offset) + epoch.SecondsPerDay
	}
	return 0, int64(offset)
}
