package record

import (
	"bytes"
	"time"

	"github.com/hfmt/hfmt/internal/epoch"
)

// ToDate converts a Date, a Timestamp at midnight that has no offset, or a
// String that spells either, to days since 1970-01-01.
func (v Value) ToDate() (int64, error) {
	m, _, err := v.ToMoment(Date)
	if err == nil && m != (Moment{Seconds: m.Seconds - m.Seconds%epoch.SecondsPerDay}) {
		return 0, Errorf(ErrLossy, "%s has a time of day, which a date cannot hold", v.Describe())
	}
	return m.Seconds / epoch.SecondsPerDay, err
}

// ToMoment converts to a Time or a Timestamp, as kind says. The tag is Plain for
// a wall-clock reading, and otherwise Instant or Zoned. A date is its midnight.
//
// A String's date has the year first (2020-01-31, 2020/1/31, 20200131) or names
// the month (31 Jan 2020, January 31, 2020). After T or a space comes a time such
// as 13:05, 13:05:09.25 or 1:05 PM, and perhaps Z, UTC or an offset.
func (v Value) ToMoment(kind Kind) (Moment, Tag, error) {
	switch from := v.Kind(); {
	case from == Date && kind != Time:
		return Moment{Seconds: v.Int() * epoch.SecondsPerDay}, Plain, nil
	case from == Time && kind == Time, from == Timestamp && kind != Time:
		return v.Moment(), v.Tag(), nil
	case from != String:
		return Moment{}, Plain, v.isNot("a " + kind.String())
	}
	s := timeScanner{text: v.trimmed()}
	m, tag := s.moment(kind)
	switch {
	case s.ambiguous:
		return Moment{}, Plain, Errorf(ErrLossy, "%s is ambiguous, since day, month and year could be in another order; write dates as 2020-01-31", v.Describe())
	case s.failed || len(s.text) > 0:
		example := map[Kind]string{Date: "2020-01-31", Time: "13:05:09", Timestamp: "2020-01-31 13:05:09"}[kind]
		return Moment{}, Plain, v.isNot("a " + kind.String() + " such as " + example)
	}
	return m, tag, nil
}

// timeScanner reads the spellings of a date and a time. Package time would need
// one attempt, and one allocated error, for each spelling.
type timeScanner struct {
	text              []byte
	failed, ambiguous bool
}

func (s *timeScanner) require(ok bool) { s.failed = s.failed || !ok }

// skip passes over one of the characters, if it is next.
func (s *timeScanner) skip(characters string) bool {
	for i := range len(characters) {
		if len(s.text) > 0 && s.text[0] == characters[i] {
			s.text = s.text[1:]
			return true
		}
	}
	return false
}

func (s *timeScanner) skipWord(word string) bool {
	text := bytes.TrimLeft(s.text, " \u202f")
	if len(text) < len(word) || !spells(text[:len(word)], word) {
		return false
	}
	s.text = text[len(word):]
	return true
}

func (s *timeScanner) digitsAhead() int {
	run, _ := leadingDigits(s.text)
	return len(run)
}

func (s *timeScanner) number(fewest, most int) int {
	n, count := 0, min(most, s.digitsAhead())
	s.require(count >= fewest)
	for _, c := range s.text[:count] {
		n = n*10 + int(c-'0')
	}
	s.text = s.text[count:]
	return n
}

func (s *timeScanner) moment(kind Kind) (m Moment, tag Tag) {
	if kind != Time {
		if m.Seconds = s.date(); len(s.text) == 0 {
			return m, Plain
		}
		s.skip(",")
		s.require(s.skip("Tt "))
	}
	seconds, nanos := s.clock()
	offset, tag := s.zone()
	if tag == Instant && kind == Time {
		tag = Zoned
	}
	return Moment{Seconds: m.Seconds + int64(seconds-offset), Nanos: int32(nanos), Offset: int32(offset)}, tag
}

// date returns the seconds at a date's midnight.
func (s *timeScanner) date() int64 {
	const separators = "-/. "
	var year, month, day int
	beforeYearZero := s.skip("-")
	s.skip("+")
	switch ahead := s.digitsAhead(); {
	case ahead == 8 && !bytes.HasPrefix(s.text[ahead:], []byte("-")):
		year, month, day = s.number(4, 4), s.number(2, 2), s.number(2, 2)
	case ahead >= 4:
		year = s.number(4, 9)
		s.require(s.skip(separators))
		if month = s.monthName(); month == 0 {
			month = s.number(1, 2)
		}
		s.require(s.skip(separators))
		day = s.number(1, 2)
	case ahead == 0:
		month = s.monthName()
		s.require(s.skip(separators))
		day = s.number(1, 2)
		s.skip(",")
		s.require(s.skip(separators))
		year = s.number(4, 4)
	default:
		day = s.number(1, 2)
		s.require(s.skip(separators))
		month = s.monthName()
		s.ambiguous = !s.failed && month == 0 && s.number(1, 2) > 0 && !s.failed
		s.require(s.skip(separators))
		s.ambiguous = !s.failed && (s.ambiguous || month > 0 && s.digitsAhead() == 2)
		year = s.number(4, 4)
	}
	if beforeYearZero {
		year = -year
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	s.require(t.Month() == time.Month(month) && t.Day() == day)
	return t.Unix()
}

// monthName reads an English month, in full or in three letters, or returns 0.
func (s *timeScanner) monthName() int {
	for month := time.January; month <= time.December && s.digitsAhead() == 0; month++ {
		if name := month.String(); s.skipWord(name) || s.skipWord(name[:3]) {
			return int(month)
		}
	}
	return 0
}

func (s *timeScanner) clock() (seconds, nanos int) {
	var hour, minute, second int
	if s.digitsAhead() == 6 {
		hour, minute, second = s.number(2, 2), s.number(2, 2), s.number(2, 2)
		nanos = s.fraction()
	} else {
		hour = s.number(1, 2)
		s.require(s.skip(":"))
		if minute = s.number(2, 2); s.skip(":") {
			second = s.number(2, 2)
			nanos = s.fraction()
		}
	}
	if afternoon := s.skipWord("pm"); afternoon || s.skipWord("am") {
		s.require(hour >= 1 && hour <= 12)
		if hour %= 12; afternoon {
			hour += 12
		}
	}
	s.require(hour < 24 && minute < 60 && second < 60)
	return (hour*60+minute)*60 + second, nanos
}

func (s *timeScanner) fraction() (nanos int) {
	const places = 9
	if !s.skip(".,") {
		return 0
	}
	missing := places - s.digitsAhead()
	nanos = s.number(1, places)
	for range missing {
		nanos *= 10
	}
	s.text = bytes.TrimLeft(s.text, "0")
	return nanos
}

func (s *timeScanner) zone() (offset int, tag Tag) {
	if s.skipWord("z") || s.skipWord("utc") || s.skipWord("gmt") {
		tag = Instant
	}
	west := s.skipWord("-")
	if !west && !s.skipWord("+") {
		return 0, tag
	}
	offset = s.number(1, 2) * 3600
	for unit := 60; unit > 0 && (s.skip(":") || s.digitsAhead() > 0); unit /= 60 {
		n := s.number(2, 2)
		s.require(n < 60)
		offset += n * unit
	}
	s.require(offset < epoch.SecondsPerDay)
	if west {
		offset = -offset
	}
	return offset, Zoned
}
