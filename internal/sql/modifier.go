package sql

import "github.com/hfmt/hfmt/record"

// dateModifier names the function that passes on a modifier such as '+1 day', and fails for other text.
const dateModifier = "date modifier"

// checkModifier tries a modifier on a day in the middle of SQLite's range, given as a number since 'unixepoch' needs one.
func (c *connection) checkModifier(modifier cell) (_ cell, err error) {
	if c.modifierTrial == nil {
		if c.modifierTrial, _, err = c.db.Prepare("SELECT 1 WHERE julianday(2451545, ?) NOTNULL"); err != nil {
			return cell{}, err
		}
	}
	text := modifier.appendDigits(nil)
	if err := c.modifierTrial.BindRawText(1, text); err != nil {
		return cell{}, err
	}
	works := c.modifierTrial.Step()
	if err := c.modifierTrial.Reset(); err != nil || works {
		return textCell(text), err
	}
	return cell{}, record.Errorf(record.ErrLossy, "%.60q is no modifier of a date, such as '+1 day', '-2 months' or 'start of year'", text)
}
