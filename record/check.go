package record

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

const mixedWayOut = "make the records agree with --map or --where, or write jsonl, which holds any mix"

func errStrayPair() error {
	return Errorf(ErrLossy, "the record is a pair, but the output holds single values; %s", mixedWayOut)
}

func errTypes(here, elsewhere *Type) error {
	return Errorf(ErrLossy, "the type is %.200s here but %.200s elsewhere; %s", here, elsewhere, mixedWayOut)
}

func errMismatch(v Value, t *Type) error { return errTypes(typeOfValue(v), t) }

func typeOfValue(v Value) *Type {
	var sv surveyor
	var s shape
	sv.observe(&s, v, Deep)
	return s.resolve(Deep)
}

// InField says that err is about the named field. Calls from the inside out build a path, as in "address.zip".
func InField(name string, err error) error {
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{name + "." + inner.path, inner.err}
	}
	return &fieldError{name, err}
}

type fieldError struct {
	path string
	err  error
}

func (e *fieldError) Error() string { return fmt.Sprintf("field %.200q: %v", e.path, e.err) }
func (e *fieldError) Unwrap() error { return e.err }

// Check reports whether s holds b's records as far as needs asks, so that a
// [Survey] would not have to widen it. If not, it returns [Batch.Fail] with
// [ErrLossy]. No value is converted: the String "5" does not fit an int.
// It decodes b only if b.Schema does not settle the matter.
func (s *Schema) Check(b *Batch, needs Needs) error {
	if needs == (Needs{}) {
		return nil
	}
	if s.Key != nil {
		needs = needs.ofPair()
	}
	declared := cmp.Or(b.Schema, &Schema{})
	if s.Avro != "" && b.Schema != nil && s.Avro != declared.Avro && needs.Value == Deep {
		return b.Fail(0, Errorf(ErrLossy, "not all inputs have the same Avro schema"))
	}
	keyKnown, valueKnown := declared.covers(needs)
	keyFits, keyErr := s.Key.checkDeclared(declared.Key, needs.Key, keyKnown)
	valueFits, valueErr := s.Value.checkDeclared(declared.Value, needs.Value, valueKnown)
	if keyFits {
		needs.Key = Untyped
	}
	if valueFits {
		needs.Value = Untyped
	}
	if !keyFits || !valueFits {
		if err := s.checkRows(b, needs); err != nil {
			return err
		}
	}
	if err := cmp.Or(keyErr, valueErr); err != nil && b.Len() > 0 {
		return b.Fail(0, err)
	}
	return nil
}

// CheckTypes is [Schema.Check] for a batch whose values may have been left unread:
// it also refuses declared types that share nothing with those of s.
func (s *Schema) CheckTypes(b *Batch) error {
	if err := s.Check(b, AllTypes); err != nil || !b.Schema.Covers(AllTypes) {
		return err
	}
	columns := s.Columns()
	for _, declared := range b.Schema.Columns() {
		at := slices.IndexFunc(columns, func(f Field) bool { return f.Name == declared.Name })
		if at < 0 || (s.Key == nil) != (b.Schema.Key == nil) {
			continue
		}
		if fits, _ := columns[at].Type.checkDeclared(declared.Type, Deep, true); !fits && columns[at].Type.Tag != Tuple {
			return b.Fail(0, InField(declared.Name, errTypes(declared.Type, columns[at].Type)))
		}
	}
	return nil
}

// checkDeclared reports whether all values of the declared type fit t, and fails if that type would widen t.
func (t *Type) checkDeclared(declared *Type, depth Depth, known bool) (fits bool, err error) {
	switch {
	case t == nil:
		return known && declared == nil, nil
	case depth == Untyped:
		return true, nil
	case t.Class != "" && (declared == nil && !known || declared != nil && declared.Class != t.Class):
		return false, Errorf(ErrLossy, "not all inputs have the class %s; name one with --key-class or --value-class", t.Class)
	case !known:
		return false, nil
	case declared == nil || reflect.DeepEqual(t, declared):
		return true, nil
	case t.Tag == Tuple && t.Kind == Struct, depth == Names:
		return false, nil
	}
	var sv surveyor
	var s shape
	sv.declare(&s, t)
	before := s.resolve(depth)
	if sv.declare(&s, declared); !reflect.DeepEqual(before, s.resolve(depth)) {
		return false, errTypes(declared, t)
	}
	return !s.clashes(), nil
}

func (s *Schema) checkRows(b *Batch, needs Needs) error {
	decodeErr := b.Decode()
	key, value := newChecker(s.Key, needs.Key), newChecker(s.Value, needs.Value)
	for i := range b.Rows.Len() {
		rec := b.Rows.At(i)
		if rec.IsPair() {
			if s.Key == nil {
				return b.Fail(i, errStrayPair())
			}
			if err := key.check(rec.Key); err != nil {
				return b.Fail(i, InField("key", err))
			}
		}
		if err := value.check(rec.Value); err != nil {
			if s.Key != nil {
				err = InField("value", err)
			}
			return b.Fail(i, err)
		}
	}
	return decodeErr
}

// checker tests values against a type. A nil checker passes everything.
type checker struct {
	typ       *Type
	tag       Tag
	depth     Depth
	key, elem *checker
	cells     *Cells
	fields    []*checker
}

func newChecker(t *Type, depth Depth) *checker {
	if t == nil || depth == Untyped || t.Open && t.Kind == Null && depth != Names {
		return nil
	}
	c := &checker{typ: t, tag: typeTag(t.Kind, t.Tag), depth: depth}
	if depth == Shallow && t.Kind > List {
		return c
	}
	depth = depth.inside()
	c.key, c.elem = newChecker(t.Key, depth), newChecker(t.Elem, depth)
	if t.Kind == Struct {
		c.cells = t.Cells()
		for _, f := range t.Fields {
			c.fields = append(c.fields, newChecker(f.Type, depth))
		}
	}
	return c
}

func (c *checker) check(v Value) error {
	if c == nil || v.Kind() == Null {
		return nil
	}
	switch n := v.node(); {
	case !c.admits(v, n):
		return errMismatch(v, c.typ)
	case n.kind < List:
		return nil
	case c.cells != nil:
		return c.checkFields(v)
	case n.kind == List:
		for item := range v.Elements() {
			if err := c.elem.check(item); err != nil {
				return err
			}
		}
	default:
		for key, value := range v.Entries() {
			if err := cmp.Or(c.key.check(key), c.elem.check(value)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) checkFields(v Value) error {
	cells, err := c.cells.OfValue(v)
	for i := 0; err == nil && i < len(cells); i++ {
		if err = c.fields[i].check(cells[i]); err != nil {
			return InField(c.typ.Fields[i].Name, err)
		}
	}
	return err
}

// admits reports whether v fits the type, apart from what it contains.
func (c *checker) admits(v Value, n *node) bool {
	switch t := c.typ; {
	case c.depth == Names && t.Kind != Struct:
		return t.Kind != Null || n.kind < Map && n.tag != Tuple // the first value that is not null may bring columns
	case t.Kind == Int:
		return n.kind == Int && uniteTags(Int, c.tag, intTag(n)) == c.tag
	case t.Kind == Float && c.tag == Plain:
		return numberKinds.has(n.kind) || n.kind == String && spellsNonFinite(v)
	case t.Kind == Decimal && n.kind == Int:
		return countDigits(magnitude(v.Int())) <= t.Precision-t.Scale
	case t.Kind == Decimal && n.kind == Decimal:
		digits, scale := decimalDigits(v.Bytes())
		return digits <= t.Precision-t.Scale && scale <= t.Scale
	case (n.kind == Time || n.kind == Timestamp) && t.Scale != NanoScale && hasNanos(v):
		return false
	case t.Kind == Struct && t.Tag == Tuple:
		return n.tag == Tuple
	case t.Kind > List && t.Kind != n.kind:
		return n.kind > List
	default:
		return t.Kind == n.kind && uniteTags(n.kind, c.tag, typeTag(n.kind, n.tag)) == c.tag
	}
}
