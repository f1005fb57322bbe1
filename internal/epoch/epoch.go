// Package epoch does the arithmetic of times that are counted from 1970.
package epoch

// SecondsPerDay has no leap seconds, like every format that hfmt reads.
const SecondsPerDay = 24 * 60 * 60

// HasFourDigitYear reports whether a day is in the years 1 to 9999, which are all that Python and SQL have.
func HasFourDigitYear(day int64) bool {
	const first, last = -719162, 2932896
	return first <= day && day <= last
}

// Split divides n into whole units and a rest that is never negative, as a time before 1970 needs.
func Split(n, unit int64) (whole, rest int64) {
	if whole, rest = n/unit, n%unit; rest < 0 {
		return whole - 1, rest + unit
	}
	return whole, rest
}
