// Package dircolumns turns the key=value directories of a partitioned table into columns.
package dircolumns

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hfmt/hfmt/internal/floattext"
	"github.com/hfmt/hfmt/record"
)

// nullValue is Hive's name for the partition of nulls and empty strings.
const nullValue = "__HIVE_DEFAULT_PARTITION__"

// Columns are those that the directories of a set of files give.
type Columns []record.Field

// Discover returns the columns in the directories of paths, which have slashes and are
// relative to the table's root. A column has the type that Spark would give it if that
// type spells each value as its directory does, and is otherwise a string: 007 is not 7.
func Discover(paths []string) Columns {
	var columns Columns
	var seen []evidence
	for _, path := range paths {
		for _, s := range settingsOf(path) {
			at := slices.IndexFunc(columns, func(f record.Field) bool { return f.Name == s.name })
			if at < 0 {
				at, columns, seen = len(columns), append(columns, record.Field{Name: s.name}), append(seen, evidence{})
			}
			seen[at].add(s.value)
		}
	}
	for i := range columns {
		columns[i].Type = seen[i].typ()
	}
	return columns
}

type setting struct{ name, value string }

func settingsOf(path string) (settings []setting) {
	for {
		directory, rest, more := strings.Cut(path, "/")
		if !more {
			return settings
		}
		if name, value, found := strings.Cut(directory, "="); found && name != "" {
			settings = append(settings, setting{unescape(name), unescape(value)})
		}
		path = rest
	}
}

// unescape undoes Hive's %XX. A percent sign that starts no such code stands for itself.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var plain []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}

const (
	timestampLayout = "2006-01-02 15:04:05.999999"
	mostDigits      = 38 // of Spark's decimals
)

// evidence is what the values of a column spell.
type evidence struct {
	double, date, timestamp, text bool
	digits, bits                  int // that the integers need
}

func (e *evidence) add(value string) {
	spells := func(layout string) bool {
		t, err := time.Parse(layout, value)
		return err == nil && t.Format(layout) == value
	}
	f, notNumber := strconv.ParseFloat(value, 64)
	switch n, isInteger := new(big.Int).SetString(value, 10); {
	case value == nullValue:
	case isInteger && n.String() == value:
		if e.digits = max(e.digits, len(strings.TrimPrefix(value, "-"))); n.Sign() < 0 {
			n.Not(n)
		}
		e.bits = max(e.bits, n.BitLen()+1)
	case notNumber == nil && !math.IsNaN(f) && !math.IsInf(f, 0) && string(floattext.AppendJava(nil, f, 64)) == value:
		e.double = true
	case spells(time.DateOnly):
		e.date = true
	case spells(timestampLayout):
		e.timestamp = true
	default:
		e.text = true
	}
}

func (e evidence) typ() *record.Type {
	integers := evidence{digits: e.digits, bits: e.bits}
	switch {
	case e == evidence{}:
		return &record.Type{}
	case e == integers && e.bits <= 32:
		return &record.Type{Kind: record.Int, Tag: record.Int32}
	case e == integers && e.bits <= 64:
		return &record.Type{Kind: record.Int, Tag: record.Int64}
	case e == integers && e.digits <= mostDigits:
		return &record.Type{Kind: record.Decimal, Precision: e.digits}
	case e == evidence{double: true, digits: e.digits, bits: e.bits} && e.bits <= 32:
		return &record.Type{Kind: record.Float}
	case e == evidence{date: true}:
		return &record.Type{Kind: record.Date}
	case e == evidence{timestamp: true}:
		return &record.Type{Kind: record.Timestamp, Tag: record.Instant}
	default:
		return &record.Type{Kind: record.String}
	}
}
