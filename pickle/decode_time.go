package pickle

import (
	"encoding/binary"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

const (
	dateSize = 4    // year (two bytes), month, day
	timeSize = 6    // hour, minute, second, microseconds (three bytes)
	foldBit  = 0x80 // in a datetime's month, or a time's hour
)

// addMoment adds a date, a time or a datetime from its packed fields and its tzinfo, if it has one.
func (d *decoder) addMoment(class known, packed item, tzinfo []item, depth int) bool {
	if !packed.isBinary() || len(tzinfo) > 1 {
		return false
	}
	fields := [dateSize + timeSize]byte{1970 >> 8, 1970 & 0xff, 1, 1}
	kind, into, folded := record.Timestamp, fields[:], &fields[2]
	switch class {
	case knownDate:
		kind, into = record.Date, fields[:dateSize]
	case knownTime:
		kind, into, folded = record.Time, fields[dateSize:], &fields[dateSize]
	}
	if int(packed.size) != len(into) {
		return false
	}
	copy(into, d.bytes(packed))
	clock := python.ClockNote{Fold: *folded&foldBit != 0}
	*folded &^= foldBit
	seconds, ok := python.Civil(int(binary.BigEndian.Uint16(fields[:])), int(fields[2]), int(fields[3]), int(fields[4]), int(fields[5]), int(fields[6]))
	micros := binary.BigEndian.Uint32(fields[6:]) & (1<<24 - 1)
	if !ok || micros >= 1e6 {
		return false
	}
	if kind == record.Date {
		d.tree.AddDate(seconds / epoch.SecondsPerDay)
		return len(tzinfo) == 0
	}
	zone := python.Zone{}
	if len(tzinfo) == 1 && tzinfo[0].kind != kindNone {
		if !d.findZone(tzinfo[0], depth) {
			return false
		}
		zone, clock.ZoneRepr, clock.ZoneCode = d.zone.Zone, d.zone.repr, d.zone.code.buf
	}
	python.AddMoment(d.tree, kind, record.Moment{Seconds: seconds, Nanos: int32(micros) * 1000}, zone, clock)
	return true
}

// zone is a tzinfo, with what it takes to print it and to write it back.
type zone struct {
	python.Zone
	source item
	repr   []byte
	code   encoder
}

// findZone fills d.zone, and reports whether v is a tzinfo whose offsets are known.
func (d *decoder) findZone(v item, depth int) bool {
	if v.kind != kindObject || d.tree == &d.spare {
		return false
	}
	z, o := &d.zone, &d.objects[v.word]
	if z.source == v {
		return true
	}
	rule, ok := d.zoneRule(o)
	if !ok {
		return false
	}
	z.Zone, z.source, z.repr = rule, v, z.repr[:0]
	z.code.reset(false, d.limits)
	if o.known == knownTimeZone && o.args.size == 1 {
		return true // the offset says it all
	}

	tree, base := d.tree, d.base
	d.tree, d.base = &d.spare, -1
	d.spare.Reset(nil)
	value := d.spare.Value(d.add(v, depth))
	d.tree, d.base = tree, base
	z.repr = python.AppendRepr(z.repr, value)
	if z.code.value(value); z.code.err != nil {
		z.source = item{}
	}
	return z.source == v
}

func (d *decoder) zoneRule(o *object) (python.Zone, bool) {
	const mostOffset = epoch.SecondsPerDay - 1
	var offset int64
	ok := true
	switch args := d.children(o.args); {
	case o.how == python.Reference:
		ok = false
	case o.known == knownUTC:
	case o.known == knownDateutilOffset:
		offset, ok = d.wholeSeconds(d.lookup(o.state, "_offset"))
	case o.known == knownTimeZone && len(args) > 0:
		offset, ok = d.wholeSeconds(args[0])
	case o.known == knownPytzOffset && len(args) == 1 && args[0].kind == kindInt:
		offset = min(max(args[0].int(), -mostOffset), mostOffset) * 60
	case o.known == knownPytzZone && len(args) > 1 && args[1].kind == kindInt:
		offset = args[1].int()
	case (o.known == knownZoneInfo || o.known == knownPytzZone) && len(args) > 0 && args[0].isText():
		place := python.LoadZone(d.bytes(args[0]))
		return python.Zone{Place: place}, place != nil
	default:
		ok = false
	}
	return python.Zone{Fixed: true, Offset: int32(offset)}, ok && offset >= -mostOffset && offset <= mostOffset
}

// wholeSeconds returns the length of a timedelta of less than two days that has no fraction.
func (d *decoder) wholeSeconds(v item) (int64, bool) {
	if v.kind != kindObject || d.objects[v.word].known != knownTimeDelta {
		return 0, false
	}
	args := d.children(d.objects[v.word].args)
	if len(args) != 3 || args[0].kind != kindInt || args[1].kind != kindInt || args[2] != (item{kind: kindInt}) {
		return 0, false
	}
	days := args[0].int()
	return days*epoch.SecondsPerDay + args[1].int(), days == 0 || days == -1
}
