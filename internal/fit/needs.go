package fit

import "github.com/hfmt/hfmt/record"

// Depth is how much of a type a writer must know before its first record.
type Depth uint8

// The depths, from least to most.
const (
	Untyped Depth = iota // nothing: the format holds any value, or the user named the type
	Shallow              // all but the contents of a Map or Struct, as for a Writable class
	Names                // the names of the columns, as for a header row
	Deep                 // everything
)

// Needs is the Depth that a writer needs of keys and of values.
type Needs struct{ Key, Value Depth }

// AllTypes is what a format with a full schema, such as Parquet, needs.
var AllTypes = Needs{Deep, Deep}

// Covers reports whether s says all that needs asks for, with no look at the data. s may be nil.
func Covers(s *record.Schema, needs Needs) bool {
	key, value := covers(s, needs)
	return key && value
}

func covers(s *record.Schema, needs Needs) (key, value bool) {
	switch {
	case needs == Needs{}:
		return true, true
	case s == nil || s.Value == nil:
		return false, false
	case s.Key != nil:
		needs = needs.ofPair()
		return closed(s.Key, needs.Key), closed(s.Value, needs.Value)
	case s.Value.Open && s.Value.Kind == record.Null: // some records may even be pairs
		return false, false
	default:
		return true, closed(s.Value, needs.Value) && (needs.Value < Names || !hasColumnsForKeys(s.Value))
	}
}

// ofPair returns what is needed of a pair, whose columns are known without a look.
func (n Needs) ofPair() Needs { return Needs{n.Key.inside(), n.Value.inside()} }

// inside returns what is needed of a table's cells.
func (d Depth) inside() Depth {
	if d == Names {
		return Untyped
	}
	return d
}

func hasColumnsForKeys(t *record.Type) bool {
	return t.Kind == record.Map && (t.Key == nil || t.Key.Open || t.Key.Kind == record.String)
}

func closed(t *record.Type, depth Depth) bool {
	switch {
	case depth == Untyped:
		return true
	case t == nil:
		return false
	case !t.Open:
		return true
	case depth == Shallow:
		return t.Class != "" || t.Kind > record.List || t.Kind == record.List && closed(t.Elem, Shallow)
	case depth == Names:
		return t.Kind != record.Null && (t.Kind != record.Struct || len(t.Fields) > 0)
	default:
		return false
	}
}
