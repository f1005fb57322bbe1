package expression

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

// bridge is the state of carrying values into expr's machine and back.
type bridge struct {
	calls []machineCall
	// fetched holds what the calls that fetch a part of the record gave, so that a loop converts it only once.
	fetched map[int]any
	// originals gives a slice or a map that comes back unchanged its order, tags and notes again.
	originals map[identity]original
	zones     *zones
}

type identity struct {
	address uintptr
	length  int
}

type original struct {
	value record.Value
	held  any // keeps the address from being used again
}

// zones are all UTC. Which of them a time.Time is in says what sort of value it was.
type zones struct{ date, wallClock, timeOfDay *time.Location }

// zonedTimeOfDay names the zone of a Time with an offset.
const zonedTimeOfDay = "offset"

// durationNote marks an Int of nanoseconds that stands for a time.Duration.
const durationNote = "\x00duration"

func isDuration(v record.Value) bool { return string(v.Note()) == durationNote }

func identityOf(v reflect.Value) identity { return identity{v.Pointer(), v.Len()} }

// toGo returns v as a value that expr's functions know. A Decimal is a json.Number.
func (e *Evaluator) toGo(v record.Value) (held any, err error) {
	switch v.Kind() {
	case record.Int:
		if isDuration(v) {
			return time.Duration(v.Int()), nil
		}
		return int(v.Int()), nil
	case record.Decimal:
		return json.Number(v.Bytes()), nil
	case record.Date, record.Time, record.Timestamp:
		return e.toTime(v), nil
	case record.Bytes:
		held = append(make([]byte, 0, len(v.Bytes())+1), v.Bytes()...) // never empty, so that it has an address
	case record.List:
		held, err = e.toSlice(v)
	case record.Map, record.Struct:
		held, err = e.toMap(v)
	default:
		return bind.Plain(v)
	}
	if err != nil {
		return nil, err
	}
	if e.originals == nil {
		e.originals = map[identity]original{}
	}
	e.originals[identityOf(reflect.ValueOf(held))] = original{v, held}
	return held, nil
}

func (e *Evaluator) toSlice(list record.Value) (held []any, err error) {
	held = make([]any, list.Len(), list.Len()+1)
	for i, item := 0, list.First(); i < len(held) && err == nil; i, item = i+1, item.Next() {
		held[i], err = e.toGo(item)
	}
	return held, err
}

func (e *Evaluator) toMap(v record.Value) (any, error) {
	for key := range v.Entries() {
		if key.Kind() != record.String {
			return mapOf[any](e, v)
		}
	}
	return mapOf[string](e, v)
}

func mapOf[K comparable](e *Evaluator, v record.Value) (map[K]any, error) {
	held := make(map[K]any, v.Len())
	for key, value := range v.Entries() {
		if key.Kind() == record.Bytes || key.Kind() >= record.List {
			return nil, fmt.Errorf("this function cannot take a map whose key is %s", key.Describe())
		}
		goKey, _ := e.toGo(key)
		goValue, err := e.toGo(value)
		if err != nil {
			return nil, err
		}
		typedKey, _ := goKey.(K) // nil stays nil
		held[typedKey] = goValue
	}
	return held, nil
}

func (e *Evaluator) toTime(v record.Value) time.Time {
	if e.zones == nil {
		e.zones = &zones{time.FixedZone("UTC", 0), time.FixedZone("UTC", 0), time.FixedZone("UTC", 0)}
	}
	if v.Kind() == record.Date {
		return record.DateTime(v.Int()).In(e.zones.date)
	}
	m, zone := v.Moment(), e.zones.wallClock
	switch isTime := v.Kind() == record.Time; {
	case isTime && v.Tag() == record.Plain:
		zone = e.zones.timeOfDay
	case isTime:
		zone = time.FixedZone(zonedTimeOfDay, int(m.Offset))
	case v.Tag() == record.Instant:
		zone = time.UTC
	case v.Tag() == record.Zoned:
		zone = time.FixedZone("", int(m.Offset))
	}
	return time.Unix(m.Seconds, int64(m.Nanos)).In(zone)
}

func (e *Evaluator) addTime(t time.Time) {
	m, zone, own := record.MomentOf(t), t.Location(), zones{}
	if e.zones != nil {
		own = *e.zones
	}
	switch {
	case zone == own.date && m.Nanos == 0 && m.Seconds%epoch.SecondsPerDay == 0:
		e.tree.AddDate(m.Seconds / epoch.SecondsPerDay)
	case zone == own.date, zone == own.wallClock:
		e.tree.AddMoment(record.Timestamp, record.Plain, m)
	case zone == own.timeOfDay:
		_, m.Seconds = epoch.Split(m.Seconds, epoch.SecondsPerDay)
		e.tree.AddMoment(record.Time, record.Plain, m)
	case zone.String() == zonedTimeOfDay:
		e.tree.AddMoment(record.Time, record.Zoned, m)
	case zone == time.UTC:
		e.tree.AddMoment(record.Timestamp, record.Instant, m)
	default:
		e.tree.AddMoment(record.Timestamp, record.Zoned, m)
	}
}

// fromGo returns a value of the machine's as one of ours.
func (e *Evaluator) fromGo(held any) (record.Value, error) {
	if v := e.originalOf(reflect.ValueOf(held)); v.Present() {
		return v, nil
	}
	ref := e.tree.Next()
	return e.tree.Value(ref), e.addGo(held, 0)
}

func (e *Evaluator) originalOf(v reflect.Value) record.Value {
	if v.Kind() != reflect.Slice && v.Kind() != reflect.Map {
		return record.Value{}
	}
	return e.originals[identityOf(v)].value
}

func (e *Evaluator) addGo(held any, depth int) error {
	switch t := e.tree; held := held.(type) {
	case nil:
		t.AddNull()
	case bool:
		t.AddBool(held)
	case string:
		t.AddString(record.Plain, held)
	case float64:
		t.AddFloat(record.Plain, held)
	case float32:
		t.AddFloat(record.Float32, float64(held))
	case json.Number:
		t.AddBytes(record.Decimal, decimalTag([]byte(held)), []byte(held))
	case time.Time:
		e.addTime(held)
	case time.Duration:
		t.Annotate(t.AddInt(record.Plain, int64(held)), []byte(durationNote))
	default:
		return e.addReflected(reflect.ValueOf(held), depth)
	}
	return nil
}

// decimalTag marks an integer that is too long for 64 bits.
func decimalTag(text []byte) record.Tag {
	if _, err := json.Number(text).Int64(); err != nil && len(bytes.TrimLeft(text, "-0123456789")) == 0 {
		return record.BigInt
	}
	return record.Plain
}

func (e *Evaluator) addReflected(v reflect.Value, depth int) error {
	switch known := e.originalOf(v); {
	case known.Present():
		e.tree.Add(known)
	case v.CanInt():
		e.tree.AddInt(record.Plain, v.Int())
	case v.CanUint(): // a byte
		e.tree.AddInt(record.Plain, int64(v.Uint()))
	case v.Type() == reflect.TypeFor[[]byte]():
		e.tree.AddBytes(record.Bytes, record.Plain, v.Bytes())
	case depth >= e.limits.MaxDepth():
		return e.limits.TooDeep()
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		return e.addContainer(record.List, v.Len(), v.Len(), v.Index, depth)
	case v.Kind() == reflect.Map:
		return e.addGoMap(v, depth)
	default:
		return fmt.Errorf("no record can hold a %s", v.Type())
	}
	return nil
}

func (e *Evaluator) addContainer(kind record.Kind, count, children int, child func(int) reflect.Value, depth int) error {
	ref := e.tree.Begin(kind, record.Plain)
	for i := range children {
		if err := e.addGo(child(i).Interface(), depth+1); err != nil {
			return err
		}
		if e.tree.Size() > e.limits.MaxRecordSize() {
			return e.limits.RecordTooLarge()
		}
	}
	e.tree.End(ref, count)
	return nil
}

// addGoMap puts the entries in key order, since Go's own order changes from run to run.
func (e *Evaluator) addGoMap(m reflect.Value, depth int) error {
	type entry struct {
		order  []byte
		halves [2]reflect.Value
	}
	var all []entry
	for key, value := range m.Seq2() {
		mark := e.tree.Next()
		if err := e.addGo(key.Interface(), depth+1); err != nil {
			return err
		}
		order := record.AppendPacked(record.AppendKey(nil, e.tree.Value(mark)), e.tree.Value(mark))
		all = append(all, entry{order, [2]reflect.Value{key, value}})
		e.tree.Rewind(mark)
	}
	slices.SortFunc(all, func(a, b entry) int { return bytes.Compare(a.order, b.order) })
	return e.addContainer(record.Map, len(all), 2*len(all), func(i int) reflect.Value { return all[i/2].halves[i%2] }, depth)
}
