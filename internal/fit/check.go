package fit

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/hfmt/hfmt/record"
)

const mixedWayOut = "make the records agree with --map or --where, or write jsonl, which holds any mix"

func errStrayPair() error {
	return record.Errorf(record.ErrLossy, "the record is a pair, but the output holds single values; %s", mixedWayOut)
}

func errTypes(here, elsewhere *record.Type) error {
	return record.Errorf(record.ErrLossy, "the type is %.200s here but %.200s elsewhere; %s", here, elsewhere, mixedWayOut)
}

func errMismatch(v record.Value, t *record.Type) error { return errTypes(typeOfValue(v), t) }

func typeOfValue(v record.Value) *record.Type {
	var sv surveyor
	var s shape
	sv.observe(&s, v, Deep)
	return s.resolve(Deep)
}

// Check reports whether s holds b's records as far as needs asks, so that a
// [Survey] would not have to widen it. If not, it returns [record.Batch.Fail] with
// [record.ErrLossy]. No value is converted: the String "5" does not fit an int.
// It decodes b only if b.Schema does not settle the matter.
func Check(s *record.Schema, b *record.Batch, needs Needs) error {
	if needs == (Needs{}) {
		return nil
	}
	if s.Key != nil {
		needs = needs.ofPair()
	}
	declared := cmp.Or(b.Schema, &record.Schema{})
	if s.Avro != "" && b.Schema != nil && s.Avro != declared.Avro && needs.Value == Deep {
		return b.Fail(0, record.Errorf(record.ErrLossy, "not all inputs have the same Avro schema"))
	}
	keyKnown, valueKnown := covers(declared, needs)
	keyFits, keyErr := checkDeclared(s.Key, declared.Key, needs.Key, keyKnown)
	valueFits, valueErr := checkDeclared(s.Value, declared.Value, needs.Value, valueKnown)
	if keyFits {
		needs.Key = Untyped
	}
	if valueFits {
		needs.Value = Untyped
	}
	if !keyFits || !valueFits {
		if err := checkRows(s, b, needs); err != nil {
			return err
		}
	}
	if err := cmp.Or(keyErr, valueErr); err != nil && b.Len() > 0 {
		return b.Fail(0, err)
	}
	return nil
}

// CheckTypes is [Check] for a batch whose values may have been left unread:
// it also refuses declared types that share nothing with those of s.
func CheckTypes(s *record.Schema, b *record.Batch) error {
	if err := Check(s, b, AllTypes); err != nil || !Covers(b.Schema, AllTypes) {
		return err
	}
	columns := s.Columns()
	for _, declared := range b.Schema.Columns() {
		at := slices.IndexFunc(columns, func(f record.Field) bool { return f.Name == declared.Name })
		if at < 0 || (s.Key == nil) != (b.Schema.Key == nil) {
			continue
		}
		if fits, _ := checkDeclared(columns[at].Type, declared.Type, Deep, true); !fits && columns[at].Type.Tag != record.Tuple {
			return b.Fail(0, record.InField(declared.Name, errTypes(declared.Type, columns[at].Type)))
		}
	}
	return nil
}

// checkDeclared reports whether all values of the declared type fit t, and fails if that type would widen t.
func checkDeclared(t *record.Type, declared *record.Type, depth Depth, known bool) (fits bool, err error) {
	switch {
	case t == nil:
		return known && declared == nil, nil
	case depth == Untyped:
		return true, nil
	case t.Class != "" && (declared == nil && !known || declared != nil && declared.Class != t.Class):
		return false, record.Errorf(record.ErrLossy, "not all inputs have the class %s; name one with --key-class or --value-class", t.Class)
	case !known:
		return false, nil
	case declared == nil || reflect.DeepEqual(t, declared):
		return true, nil
	case t.Tag == record.Tuple && t.Kind == record.Struct, depth == Names:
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

func checkRows(s *record.Schema, b *record.Batch, needs Needs) error {
	decodeErr := b.Decode()
	key, value := newChecker(s.Key, needs.Key), newChecker(s.Value, needs.Value)
	for i := range b.Rows.Len() {
		rec := b.Rows.At(i)
		if rec.IsPair() {
			if s.Key == nil {
				return b.Fail(i, errStrayPair())
			}
			if err := key.check(rec.Key); err != nil {
				return b.Fail(i, record.InField("key", err))
			}
		}
		if err := value.check(rec.Value); err != nil {
			if s.Key != nil {
				err = record.InField("value", err)
			}
			return b.Fail(i, err)
		}
	}
	return decodeErr
}

// checker tests values against a type. A nil checker passes everything.
type checker struct {
	typ       *record.Type
	tag       record.Tag
	depth     Depth
	key, elem *checker
	cells     *Cells
	fields    []*checker
}

func newChecker(t *record.Type, depth Depth) *checker {
	if t == nil || depth == Untyped || t.Open && t.Kind == record.Null && depth != Names {
		return nil
	}
	c := &checker{typ: t, tag: typeTag(t.Kind, t.Tag), depth: depth}
	if depth == Shallow && t.Kind > record.List {
		return c
	}
	depth = depth.inside()
	c.key, c.elem = newChecker(t.Key, depth), newChecker(t.Elem, depth)
	if t.Kind == record.Struct {
		c.cells = FieldsOf(t)
		for _, f := range t.Fields {
			c.fields = append(c.fields, newChecker(f.Type, depth))
		}
	}
	return c
}

func (c *checker) check(v record.Value) error {
	if c == nil || v.Kind() == record.Null {
		return nil
	}
	switch n := (head{v.Kind(), v.Tag()}); {
	case !c.admits(v, n):
		return errMismatch(v, c.typ)
	case n.kind < record.List:
		return nil
	case c.cells != nil:
		return c.checkFields(v)
	case n.kind == record.List:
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

func (c *checker) checkFields(v record.Value) error {
	cells, err := c.cells.OfValue(v)
	for i := 0; err == nil && i < len(cells); i++ {
		if cells[i].Kind() == record.Null {
			err = checkNull(v, cells[i], c.typ.Fields[i].Type)
		} else {
			err = c.fields[i].check(cells[i])
		}
		if err != nil {
			return record.InField(c.typ.Fields[i].Name, err)
		}
	}
	return err
}

// admits reports whether v fits the type, apart from what it contains.
func (c *checker) admits(v record.Value, n head) bool {
	switch t := c.typ; {
	case c.depth == Names && t.Kind != record.Struct:
		return t.Kind != record.Null || n.kind < record.Map && n.tag != record.Tuple // the first value that is not null may bring columns
	case t.Kind == record.Int:
		return n.kind == record.Int && uniteTags(record.Int, c.tag, intTag(v)) == c.tag
	case t.Kind == record.Float && c.tag == record.Plain:
		return numberKinds.has(n.kind) || n.kind == record.String && spellsNonFinite(v)
	case t.Kind == record.Decimal && n.kind == record.Int:
		return countDigits(magnitude(v.Int())) <= t.Precision-t.Scale
	case t.Kind == record.Decimal && n.kind == record.Decimal:
		digits, scale := decimalDigits(v.Bytes())
		return digits <= t.Precision-t.Scale && scale <= t.Scale
	case (n.kind == record.Time || n.kind == record.Timestamp) && t.Scale != record.NanoScale && hasNanos(v):
		return false
	case t.Kind == record.Struct && t.Tag == record.Tuple:
		return n.tag == record.Tuple
	case t.Kind > record.List && t.Kind != n.kind:
		return n.kind > record.List
	default:
		return t.Kind == n.kind && uniteTags(n.kind, c.tag, typeTag(n.kind, n.tag)) == c.tag
	}
}
