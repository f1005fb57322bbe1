package tabular

import (
	"errors"
	"testing"
	"time"

	"github.com/hfmt/hfmt/record"
)

// It walks back through the Julian calendar from its last day, 1582-10-04.
func TestHybridDaysKeepTheirNames(t *testing.T) {
	year, month, day := 1582, time.October, 4
	for stored := int64(firstGregorianDay - 1); year > -5; stored-- {
		want := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
		got, err := Calendar{Hybrid: true}.day(stored)
		if want.Day() != day && errors.Is(err, record.ErrLossy) {
			got, err = Calendar{Hybrid: true, Lossy: true}.day(stored)
		} else if want.Day() != day {
			t.Fatalf("%d-02-29 is not refused", year)
		}
		if err != nil || !record.DateTime(got).Equal(want) {
			t.Fatalf("day %d: got %v and %v, want %v", stored, record.DateTime(got), err, want)
		}
		if day--; day == 0 {
			if month--; month == 0 {
				year, month = year-1, time.December
			}
			day = time.Date(2000+year&3, month+1, 0, 0, 0, 0, 0, time.UTC).Day() // every fourth year leaps
		}
	}
}

func TestCalendars(t *testing.T) {
	const version = "org.apache.spark.version"
	for _, c := range []struct {
		metadata     map[string]string
		usual, int96 bool
	}{
		{nil, false, false},
		{map[string]string{"org.apache.spark.sql.parquet.row.metadata": "{}"}, true, true},
		{map[string]string{version: "2.4.8"}, true, true},
		{map[string]string{version: "3.0.3"}, false, true},
		{map[string]string{version: "3.1.0"}, false, false},
		{map[string]string{version: "4.0.0", "org.apache.spark.legacyDateTime": ""}, true, false},
		{map[string]string{"writer.date.proleptic": "false"}, true, false},
	} {
		if usual, int96 := Calendars(c.metadata, false); usual.Hybrid != c.usual || int96.Hybrid != c.int96 {
			t.Errorf("%v: got %v and %v", c.metadata, usual, int96)
		}
	}
}
