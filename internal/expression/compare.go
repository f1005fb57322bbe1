package expression

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

// outcome is how two values compare. Nothing compares with NaN, which gives none of these.
type outcome uint8

const (
	less outcome = 1 << iota
	same
	greater
	// unlike values are of kinds that have no order between them.
	unlike
)

func outcomeOf(order int) outcome { return less << (order + 1) }

func ordering(name string, wanted outcome) operator {
	return func(e *Evaluator, a, b record.Value) (record.Value, error) {
		got, err := e.compare(a, b)
		if got == unlike {
			err = errOperands(name, a, b)
		}
		return e.boolean(got&wanted != 0), err
	}
}

func equality(wanted bool) operator {
	return func(e *Evaluator, a, b record.Value) (record.Value, error) {
		equal, err := e.equal(a, b)
		return e.boolean(equal == wanted), err
	}
}

func (e *Evaluator) compare(a, b record.Value) (outcome, error) {
	switch {
	case a.Kind() == record.Int && b.Kind() == record.Int:
		return outcomeOf(cmp.Compare(a.Int(), b.Int())), nil
	case isText(a) && isText(b):
		return outcomeOf(bytes.Compare(a.Bytes(), b.Bytes())), nil
	case isNumber(a) && isNumber(b):
		return e.compareNumbers(a, b), nil
	case isTime(a) && (isTime(b) || b.Kind() == record.String), isTime(b) && a.Kind() == record.String:
		return compareTimes(a, b)
	default:
		return unlike, nil
	}
}

func (e *Evaluator) compareNumbers(a, b record.Value) outcome {
	switch x, y := comparedFloat(a, b), comparedFloat(b, a); {
	case math.IsNaN(x) || math.IsNaN(y):
		return 0
	case x != y || a.Kind() == b.Kind() && a.Kind() == record.Float || a.Tag() == record.Float32 || b.Tag() == record.Float32:
		return outcomeOf(cmp.Compare(x, y))
	case x == 0 && (a.Kind() == record.Float || b.Kind() == record.Float): // keys set -0.0 apart
		return same
	default:
		return outcomeOf(e.compareKeys(a, b))
	}
}

// comparedFloat takes a 32-bit float for the digits that it prints as, unless the other is one too.
func comparedFloat(v, other record.Value) float64 {
	f, _ := v.CastFloat(64)
	if v.Tag() == record.Float32 && other.Tag() != record.Float32 && f != math.Trunc(f) {
		var buf [32]byte
		f, _ = strconv.ParseFloat(string(strconv.AppendFloat(buf[:0], f, 'e', -1, 32)), 64)
	}
	return f
}

func (e *Evaluator) compareKeys(a, b record.Value) int {
	e.leftKey, e.rightKey = record.AppendLooseKey(e.leftKey[:0], a), record.AppendLooseKey(e.rightKey[:0], b)
	return bytes.Compare(e.leftKey, e.rightKey)
}

// compareTimes takes a date for its midnight, and a reading with no zone to be in UTC.
func compareTimes(a, b record.Value) (outcome, error) {
	kind := record.Timestamp
	if a.Kind() == record.Time || b.Kind() == record.Time {
		kind = record.Time
	}
	x, _, errA := a.ToMoment(kind)
	y, _, errB := b.ToMoment(kind)
	return outcomeOf(cmp.Or(cmp.Compare(x.Seconds, y.Seconds), cmp.Compare(x.Nanos, y.Nanos))), cmp.Or(errA, errB)
}

func (e *Evaluator) equal(a, b record.Value) (bool, error) {
	switch got, err := e.compare(a, b); {
	case got != unlike:
		return got == same, err
	case a.Kind() == b.Kind() || hasEntries(a) && hasEntries(b):
		return e.compareKeys(a, b) == 0, nil
	default:
		return false, cmp.Or(checkSpelling(a, b), checkSpelling(b, a), checkColumn(a, b), checkColumn(b, a))
	}
}

// checkColumn refuses to call a row unequal to a scalar that was surely meant for its column named value.
func checkColumn(row, scalar record.Value) error {
	if scalar.Kind() == record.Null || scalar.Kind() >= record.List || !fieldOf(row, valueName).Present() {
		return nil
	}
	return fmt.Errorf("a whole row is compared with %s%s", scalar.Describe(), hint(row))
}

// checkSpelling refuses to call a number unequal to the text that spells it, which would hide a missing conversion.
func checkSpelling(text, number record.Value) error {
	if text.Kind() != record.String || !isNumber(number) {
		return nil
	}
	x, err := text.CastFloat(64)
	if y, _ := number.CastFloat(64); err != nil || x != y {
		return nil
	}
	return fmt.Errorf("%s is compared with %s%s", text.Describe(), number.Describe(), hint(text, number))
}
