package record

// Halves returns the types of the keys and of the values. One that s does not
// declare is Open, so both can go into another Schema. s may be nil.
func (s *Schema) Halves() (key, value *Type) {
	open := &Type{Open: true}
	switch {
	case s == nil || s.Value == nil || s.Key == nil && s.Value.Open && s.Value.Kind == Null:
		return open, open
	case s.Key == nil:
		return open, s.Value
	default:
		return s.Key, s.Value
	}
}
