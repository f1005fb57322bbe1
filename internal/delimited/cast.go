package delimited

import (
	"math"

	"github.com/hfmt/hfmt/internal/fit"
	"github.com/hfmt/hfmt/internal/plural"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// caster adds values to a tree as the types that the user named.
type caster struct {
	tree  *record.Tree
	lossy bool // leave out fields that a type lacks
	cells map[*record.Type]*fit.Cells
}

// Caster converts values as --columns does. One goroutine uses it at a time.
type Caster struct{ caster }

// Add adds v, a value of another tree, to tree as type t.
func (c *Caster) Add(tree *record.Tree, v record.Value, t *record.Type) error {
	c.tree = tree
	return c.cast(v, t)
}

// AddParsed adds the scalar of type t that text spells, as it would be read from a cell.
func AddParsed(tree *record.Tree, text []byte, t *record.Type) error {
	return (&caster{tree: tree}).parse(text, t)
}

// parse adds the scalar that text spells. Where text is no String, an empty one is null.
func (c *caster) parse(text []byte, t *record.Type) error {
	switch {
	case t.Kind == record.String:
		c.tree.AddBytes(record.String, record.Plain, text)
	case len(text) == 0 && t.Kind != record.Bytes:
		c.tree.AddNull()
	case !c.parseSimpleNumber(text, t):
		mark := c.tree.AddBytes(record.String, record.JSON, text)
		return c.convert(c.tree.Value(mark), t, mark)
	}
	return nil
}

// parseSimpleNumber adds a short number of plain digits, as most are, if it fits t.
func (c *caster) parseSimpleNumber(text []byte, t *record.Type) bool {
	const mostDigits = 15 // which a float64 holds exactly
	if len(text) == 0 || len(text) > mostDigits {
		return false
	}
	n, sign, point := int64(0), int64(1), 0
	if text[0] == '-' && len(text) > 1 {
		sign, text = -1, text[1:]
	}
	for i, digit := range text {
		if digit-'0' <= 9 {
			n = n*10 + int64(digit-'0')
		} else if digit != '.' || point > 0 || i == 0 {
			return false
		} else {
			point = i + 1
		}
	}
	switch {
	case t.Kind == record.Int && point == 0 && n>>(t.Tag.Bits()-1) == 0:
		c.tree.AddInt(t.Tag, sign*n)
	case t.Kind == record.Float && t.Tag == record.Plain && point > 0:
		c.tree.AddFloat(t.Tag, float64(sign)*float64(n)/math.Pow10(len(text)-point))
	default:
		return false
	}
	return true
}

// cast adds v, a value of another tree, as type t.
func (c *caster) cast(v record.Value, t *record.Type) error {
	switch kind := v.Kind(); {
	case kind == record.Null || t.Open:
		c.tree.Add(v)
		return nil
	case t.Kind == record.String:
		return c.castToString(v)
	case t.Kind == record.Decimal && kind == record.Float && v.Tag() == record.JSON:
		return c.parse(v.Note(), t) // the digits as they were written
	case t.Kind < record.List:
		return c.convert(v, t, c.tree.Next())
	case t.Kind == record.List && kind == record.List:
		return c.castList(v, t)
	case t.Kind == record.Map && kind > record.List:
		return c.castMap(v, t)
	case t.Kind == record.Struct && kind >= record.List:
		return c.castStruct(v, t)
	default:
		return errNotA(v, t)
	}
}

func errNotA(v record.Value, t *record.Type) error {
	return record.Errorf(record.ErrLossy, "%s is not of type %.200s", v.Describe(), t)
}

// convert adds the scalar v as type t, in place of whatever stands from mark on.
func (c *caster) convert(v record.Value, t *record.Type, mark record.Ref) error {
	var err error
	switch tree := c.tree; t.Kind {
	case record.Bool:
		var truth bool
		truth, err = v.ToBool()
		tree.Rewind(mark)
		tree.AddBool(truth)
	case record.Int:
		var n int64
		n, err = v.ToInt(t.Tag.Bits())
		tree.Rewind(mark)
		tree.AddInt(t.Tag, n)
	case record.Float:
		var f float64
		f, err = v.ToFloat(t.Tag.Bits())
		tree.Rewind(mark)
		tree.AddFloat(t.Tag, f)
	case record.Date:
		var days int64
		days, err = v.ToDate()
		tree.Rewind(mark)
		tree.AddDate(days)
	case record.Time, record.Timestamp:
		return c.convertMoment(v, t, mark)
	case record.Decimal, record.Bytes:
		buf, start := tree.BeginBytes()
		if t.Kind == record.Bytes {
			buf, err = v.ToBytes(buf)
		} else {
			buf, err = v.ToDecimal(buf, t.Precision, t.Scale)
		}
		tree.Rewind(mark)
		tree.EndBytes(t.Kind, record.Plain, buf, start)
	default:
		return errNotA(v, t)
	}
	return err
}

// convertMoment takes a reading with no offset as UTC, where the type is an instant.
func (c *caster) convertMoment(v record.Value, t *record.Type, mark record.Ref) error {
	m, tag, err := v.ToMoment(t.Kind)
	if err == nil && t.Tag == record.Plain && tag != record.Plain {
		return record.Errorf(record.ErrLossy, "%s has a time zone, which the type %s cannot hold", v.Describe(), t)
	}
	m.Offset = 0
	c.tree.Rewind(mark)
	c.tree.AddMoment(t.Kind, t.Tag, m)
	return err
}

// castToString gives what is not text its JSON spelling, as Spark does.
func (c *caster) castToString(v record.Value) (err error) {
	if v.Kind() == record.String || v.Kind() == record.Bytes {
		c.tree.AddBytes(record.String, record.Plain, v.Bytes())
		return nil
	}
	buf, start := c.tree.BeginBytes()
	buf, err = AppendCellText(buf, v)
	c.tree.EndBytes(record.String, record.Plain, buf, start)
	return err
}

// AppendCellText appends the text that a cell holds for v: JSON for a container.
func AppendCellText(dst []byte, v record.Value) ([]byte, error) {
	if v.Kind() < record.List {
		return textformat.AppendBare(dst, v), nil
	}
	return textformat.AppendJSON(dst, v)
}

func (c *caster) castList(v record.Value, t *record.Type) error {
	list := c.tree.Begin(record.List, record.Plain)
	for element := range v.Elements() {
		if err := c.cast(element, t.Elem); err != nil {
			return err
		}
	}
	c.tree.End(list, v.Len())
	return nil
}

func (c *caster) castMap(v record.Value, t *record.Type) error {
	entries := c.tree.Begin(record.Map, record.Plain)
	for key, value := range v.Entries() {
		if err := c.cast(key, t.Key); err != nil {
			return err
		}
		if err := c.cast(value, t.Elem); err != nil {
			return err
		}
	}
	c.tree.End(entries, v.Len())
	return nil
}

func (c *caster) castStruct(v record.Value, t *record.Type) error {
	cells, err := c.fieldsOf(v, t)
	if err != nil {
		return err
	}
	row := c.tree.Begin(record.Struct, record.Row)
	for i, field := range t.Fields {
		c.tree.AddString(record.Plain, field.Name)
		if err := c.cast(cells[i], field.Type); err != nil {
			return record.InField(field.Name, err)
		}
	}
	c.tree.End(row, len(t.Fields))
	return nil
}

// fieldsOf returns v's value for each field of t: by name, or from a List by place.
func (c *caster) fieldsOf(v record.Value, t *record.Type) ([]record.Value, error) {
	if c.cells[t] == nil {
		if c.cells == nil {
			c.cells = map[*record.Type]*fit.Cells{}
		}
		c.cells[t] = fit.FieldsOf(t)
	}
	if v.Kind() != record.List {
		if cells, err := c.cells[t].OfValue(v); err == nil {
			return cells, nil
		} else if !c.lossy {
			return nil, explainStrayField(v, t, err)
		}
	} else if v.Len() != len(t.Fields) && !c.lossy {
		return nil, errWidth(v.Len(), len(t.Fields), padOrCut)
	}
	cells, _ := c.cells[t].OfValue(record.Value{})
	for i, item := 0, v.First(); i < len(cells); i++ {
		if v.Kind() != record.List {
			cells[i] = v.Field(t.Fields[i].Name)
		} else if i < v.Len() {
			cells[i], item = item, item.Next()
		}
	}
	return cells, nil
}

func explainStrayField(v record.Value, t *record.Type, err error) error {
	known := make(map[string]bool, len(t.Fields))
	for _, field := range t.Fields {
		known[field.Name] = true
	}
	for key := range v.Entries() {
		if key.Kind() == record.String && !known[string(key.Bytes())] {
			return record.Errorf(record.ErrLossy, "--columns does not name the field %.100q; add it, or use --lossy to leave it out", key.Bytes())
		}
	}
	return err
}

const padOrCut = "--lossy pads a row with nulls or cuts it"

func errWidth(fields, columns int, wayOut string) error {
	return record.Errorf(record.ErrLossy, "the row has %s for %s; %s", plural.Of(fields, "field"), plural.Of(columns, "column"), wayOut)
}
