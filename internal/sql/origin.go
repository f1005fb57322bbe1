package sql

import (
	"cmp"
	"slices"

	"github.com/hfmt/hfmt/record"
)

// origin is where values come from: a table's column, a call, or any literal or expression of one type.
type origin struct {
	name string
	typ  *record.Type
	// meaning is the kind that values stand for in the query, where the result's type is another.
	meaning  record.Kind
	isColumn bool
	// asDigits says that decimals reach SQLite as text under the decimal collation, which holds
	// any of them. Otherwise they are SQLite's numbers, which mix freely with others.
	asDigits bool
	// fields, for a row that SQLite has packed into one value, are the origins of its parts.
	fields []origins
}

// origins is a set. Its memory is shared, so it is never changed in place.
type origins []*origin

// The origins of what SQLite computes.
var (
	anInteger = origins{{typ: &record.Type{Kind: record.Int, Tag: record.Int64}}}
	aFloat    = origins{{typ: &record.Type{Kind: record.Float}}}
	aString   = origins{{typ: &record.Type{Kind: record.String}}}
	aBlob     = origins{{typ: &record.Type{Kind: record.Bytes}}}
	aBoolean  = origins{{typ: &record.Type{Kind: record.Bool}}}
	anything  = origins{{typ: &record.Type{Open: true}}}
	// aNumber is an integer or a float, as only the data shows.
	aNumber = origins{{typ: anything[0].typ, meaning: record.Float}}
	// aFraction is a literal such as 0.1, which is a decimal to Spark, or what is computed from it and integers.
	aFraction = origins{{typ: aFloat[0].typ, meaning: record.Decimal}}
	aDate     = origins{{typ: &record.Type{Kind: record.Date}}}
	// SQLite's date functions give text.
	aDateText      = origins{{typ: aString[0].typ, meaning: record.Date}}
	aTimeText      = origins{{typ: aString[0].typ, meaning: record.Time}}
	aTimestampText = origins{{typ: aString[0].typ, meaning: record.Timestamp}}
)

// anyDecimal is the type of decimals whose scale only the data shows.
var anyDecimal = &record.Type{Kind: record.Decimal, Open: true}

// sparkDigits is the most digits in a decimal that Spark reads.
const sparkDigits = 38

func decimalType(precision, scale int) *record.Type {
	return &record.Type{Kind: record.Decimal, Precision: min(max(precision, scale), record.MaxPrecision), Scale: scale}
}

func (o *origin) kind() record.Kind { return cmp.Or(o.meaning, o.typ.Kind) }
func (o *origin) isDecimal() bool   { return o.typ.Kind == record.Decimal }
func (o *origin) isFloat() bool     { return o.typ.Kind == record.Float && o.meaning == record.Null }
func (o *origin) isNumber() bool    { return o.kind() >= record.Bool && o.kind() <= record.Decimal }
func (o *origin) isUnknown() bool   { return o.kind() == record.Null && o.typ.Open }

// isNumeric reports whether SQLite has the values as numbers.
func (o *origin) isNumeric() bool { return o.isNumber() && !o.asDigits }

// isText reports whether SQLite has the values as text, compared byte by byte.
func (o *origin) isText() bool { return o.typ.Kind >= record.String && o.typ.Kind != record.Bytes }

// declaration returns a column's type in SQLite, which decides how it compares with other types.
func (o *origin) declaration() string {
	switch {
	case o.asDigits:
		return "TEXT COLLATE " + decimalCollation
	case o.typ.Kind == record.Float:
		return "REAL"
	case o.isNumeric():
		return "NUMERIC"
	case o.isText():
		return "TEXT"
	default:
		return "BLOB"
	}
}

func (s origins) with(others origins) origins {
	if len(s) == 0 {
		return others
	}
	for _, o := range others {
		if !slices.Contains(s, o) {
			s = append(slices.Clip(s), o)
		}
	}
	return s
}

func (s origins) hasDecimal() bool { return slices.ContainsFunc(s, (*origin).isDecimal) }
func (s origins) hasUnknown() bool { return slices.ContainsFunc(s, (*origin).isUnknown) }
func (s origins) allDigits() bool  { return s.all(func(o *origin) bool { return o.asDigits }) }

func (s origins) all(holds func(*origin) bool) bool {
	return !slices.ContainsFunc(s, func(o *origin) bool { return !holds(o) })
}

func (s origins) has(kinds ...record.Kind) bool {
	return slices.ContainsFunc(s, func(o *origin) bool { return slices.Contains(kinds, o.kind()) })
}

// are reports whether there are values, and all are of the given kinds.
func (s origins) are(kinds ...record.Kind) bool {
	return len(s) > 0 && s.all(func(o *origin) bool { return slices.Contains(kinds, o.kind()) })
}

// commonType returns a type that holds the values of every origin.
func (s origins) commonType() *record.Type {
	common := &record.Type{}
	for _, o := range s {
		common = widen(common, o.typ)
	}
	return common
}

func widen(a, b *record.Type) *record.Type {
	if a.Kind > b.Kind || a.Kind == b.Kind && a.Open {
		a, b = b, a
	}
	switch {
	case a.Kind == record.Null && !a.Open:
		return b
	case b.Kind == record.Decimal && a.Kind != record.Null && (a.Open || b.Open):
		return anyDecimal
	case a.Open || b.Open:
		return anything[0].typ
	case a.String() == b.String():
		return b
	case b.Kind <= record.Int:
		return anInteger[0].typ
	case b.Kind == record.Float || a.Kind == record.Float && b.Kind == record.Decimal:
		return aFloat[0].typ
	case b.Kind == record.Decimal:
		const longDigits = 19
		whole, scale := max(b.Precision-b.Scale, a.Precision-a.Scale), max(a.Scale, b.Scale)
		if a.Kind != record.Decimal {
			whole = max(whole, min(longDigits, sparkDigits-scale))
		}
		return decimalType(whole+scale, scale)
	case a.Kind == record.Date && b.Kind == record.Timestamp, a.Kind == b.Kind && a.Kind == record.Timestamp:
		return b
	case a.Kind == record.Bytes || b.Kind == record.Bytes:
		return anything[0].typ
	default:
		return aString[0].typ
	}
}
