package tabular

import (
	"slices"
	"time"

	"github.com/hfmt/hfmt/internal/epoch"
	"github.com/hfmt/hfmt/record"
)

// Calendar says how a file counts days. The zero Calendar is ISO 8601's, which is Gregorian for all time.
type Calendar struct {
	// Hybrid is java.sql's calendar: Julian before 1582-10-15, and with no local mean times before 1900.
	Hybrid bool
	// UTC says that the writer's time zone is known to have been UTC.
	UTC bool
	// Lossy takes the nearest reading where the exact one is unknown or does not exist.
	Lossy bool
}

// Calendars returns the calendars that a file's metadata gives to its dates and
// timestamps, and to its INT96 timestamps. The rules are those of Spark's reader.
func Calendars(metadata map[string]string, lossy bool) (usual, int96 Calendar) {
	has := func(key string) bool {
		_, found := metadata[key]
		return found
	}
	version, bySpark := metadata["org.apache.spark.version"]
	// The oldest Sparks wrote their schema but not their version.
	bySpark = bySpark || has("org.apache.spark.sql.parquet.row.metadata")
	byHive := metadata["writer.date.proleptic"] == "false"
	zones := []string{"UTC", "GMT", "Z", "Etc/UTC", "Etc/GMT", "+00:00"}
	usual = Calendar{Lossy: lossy, UTC: slices.Contains(zones, metadata["org.apache.spark.timeZone"]) || slices.Contains(zones, metadata["writer.time.zone"])}
	int96 = usual
	usual.Hybrid = byHive || bySpark && (version < "3.0.0" || has("org.apache.spark.legacyDateTime"))
	int96.Hybrid = bySpark && (version < "3.1.0" || has("org.apache.spark.legacyINT96"))
	return usual, int96
}

const (
	firstGregorianDay = -141427     // 1582-10-15
	firstSecondOf1900 = -2208988800 // in UTC
	julianMarchOfZero = -719470     // 1 March of the year 0 in the Julian calendar
	daysInFourYears   = 4*365 + 1
)

// day returns the ISO day that has the year, month and day that the writer meant.
func (c Calendar) day(days int64) (int64, error) {
	if !c.Hybrid || days >= firstGregorianDay {
		return days, nil
	}
	// Counted from March, a leap day is the last of its four years, and months repeat every 153 days.
	cycles, inCycle := epoch.Split(days-julianMarchOfZero, daysInFourYears)
	years := min(inCycle/365, 3)
	inYear := inCycle - 365*years
	months := (5*inYear + 2) / 153
	day := int(inYear - (153*months+2)/5 + 1)
	date := time.Date(int(4*cycles+years), time.March+time.Month(months), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day && !c.Lossy {
		return 0, record.Errorf(record.ErrLossy,
			"the file uses the Julian calendar's %04d-02-29, which ISO 8601 lacks; --lossy reads it as 1 March, as Spark does", date.Year())
	}
	return date.Unix() / epoch.SecondsPerDay, nil
}

func (c Calendar) second(seconds int64) (int64, error) {
	if seconds >= firstSecondOf1900 {
		return seconds, nil
	}
	if !c.UTC && !c.Lossy {
		return 0, record.Errorf(record.ErrLossy,
			"a timestamp before 1900 is in Spark's legacy calendar, where its meaning depends on the writer's time zone; --lossy takes that to be UTC")
	}
	days, rest := epoch.Split(seconds, epoch.SecondsPerDay)
	days, err := c.day(days)
	return days*epoch.SecondsPerDay + rest, err
}
