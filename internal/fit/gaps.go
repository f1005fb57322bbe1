package fit

import (
	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/record"
)

// gaps is the reasons that a field has had no value. A table has a null for
// either, so they are kept for a MapWritable to be written back as it was.
type gaps uint8

const (
	wasNull gaps = 1 << iota
	wasMissing
)

// isStoredMap reports whether v was a map on the JVM: such a one has a note that is not Python's.
func isStoredMap(v record.Value) bool {
	return v.Kind() == record.Map && v.Note() != nil && python.NoteOf(v).Type == python.Untyped
}

func gapsOf(v record.Value) gaps {
	if v.Kind() != record.Null {
		return 0
	}
	return gapsUnder(v.Tag())
}

func gapsUnder(nullTag record.Tag) gaps {
	switch nullTag {
	case record.Missing:
		return wasMissing
	case record.MaybeMissing:
		return wasNull | wasMissing
	default:
		return wasNull
	}
}

func (c *contents) addGaps(name string, g gaps, inStoredMaps int64) {
	if at := c.index[name] - 1; at >= 0 {
		c.fields[at].gaps |= g
		c.fields[at].inStoredMaps += inStoredMaps
	}
}

// nullTag returns the [record.Type.NullTag] of one of c's fields.
func (c *contents) nullTag(f *shapeField) record.Tag {
	switch {
	case f.gaps&wasMissing == 0 && f.inStoredMaps == c.storedMaps:
		return record.Plain
	case f.gaps&wasNull == 0:
		return record.Missing
	default:
		return record.MaybeMissing
	}
}

// checkNull tests a cell of container that is null or absent against its field's type.
func checkNull(container, cell record.Value, t *record.Type) error {
	found := gapsOf(cell)
	if !cell.Present() {
		if !isStoredMap(container) {
			return nil
		}
		found = wasMissing
	}
	if found&^gapsUnder(t.NullTag) != 0 {
		return record.Errorf(record.ErrLossy, "some maps lack it, and the schema does not say so; %s", mixedWayOut)
	}
	return nil
}
