package diff

import (
	"strconv"

	"github.com/hfmt/hfmt/internal/delimited"
	"github.com/hfmt/hfmt/record"
)

// table spells records as a table with a given schema holds them: a missing
// field is a null one, a tuple has the fields _1 and _2, and a lone value is the column "value".
type table struct {
	schema *record.Schema
	asText bool // every cell is a string
	digester
	fields map[*record.Type]map[string]*record.Type
	tree   *record.Tree
	err    error
}

// newTable returns nil if there is no schema, as of a file with no rows.
func newTable(schema *record.Schema, asText bool, d digester) *table {
	if schema == nil || schema.Value == nil {
		return nil
	}
	return &table{schema: schema, asText: asText, digester: d, fields: map[*record.Type]map[string]*record.Type{}}
}

func (t *table) conform(tree *record.Tree, rec record.Record) (record.Record, error) {
	t.tree, t.err = tree, nil
	if t.schema.Key != nil || rec.Key.Kind() != record.Null {
		key, value := t.addCell(rec.Key, t.schema.Key), t.addCell(rec.Value, t.schema.Value)
		return record.Record{Key: tree.Value(key), Value: tree.Value(value)}, t.err
	}
	row, v := t.schema.Value, rec.Value
	if lone := t.field(row, []byte("value")); lone != nil && len(row.Fields) == 1 && (v.Kind() < record.Map || !v.Field("value").Present()) {
		wrapped := tree.Begin(record.Struct, record.Plain)
		tree.End(wrapped, t.addField([]byte("value"), v, row))
		return record.Record{Value: tree.Value(wrapped)}, t.err
	}
	if v.Kind() < record.List {
		return rec, nil
	}
	v = tree.Value(t.addFields(v, row))
	return record.Record{Value: v}, t.err
}

func (t *table) addCell(v record.Value, typ *record.Type) record.Ref {
	switch kind := v.Kind(); {
	case t.asText && t.isLong(v):
		return t.addDigest(t.tree, v)
	case t.asText && kind != record.Null && kind != record.String:
		buf, start := t.tree.BeginBytes()
		buf, err := delimited.AppendCellText(buf, v)
		if err != nil {
			t.err = err
		}
		ref := t.tree.EndBytes(record.String, record.Plain, buf, start)
		if text := t.tree.Value(ref); t.isLong(text) {
			digest := t.tree.Value(t.addDigest(t.tree, text)).Bytes()
			t.tree.Rewind(ref)
			return t.tree.AddBytes(record.String, record.Plain, digest)
		}
		return ref
	case kind < record.List || typ == nil:
		return t.tree.Add(v)
	case typ.Kind == record.Struct:
		return t.addFields(v, typ)
	case kind == record.List:
		list := t.tree.Begin(record.List, record.Plain) // a table's list keeps a set's order
		for element := range v.Elements() {
			t.addCell(element, typ.Elem)
		}
		return t.tree.End(list, v.Len())
	default:
		entries := t.tree.Begin(record.Map, record.Plain)
		for key, value := range v.Entries() {
			t.addCell(key, typ.Key)
			t.addCell(value, typ.Elem)
		}
		return t.tree.End(entries, v.Len())
	}
}

// addFields adds the fields of v that are not null.
func (t *table) addFields(v record.Value, typ *record.Type) record.Ref {
	fields, count := t.tree.Begin(record.Struct, record.Plain), 0
	if v.Kind() == record.List {
		var name [24]byte
		position := int64(0)
		for element := range v.Elements() {
			position++
			count += t.addField(strconv.AppendInt(append(name[:0], '_'), position, 10), element, typ)
		}
		return t.tree.End(fields, count)
	}
	for name, value := range v.Entries() {
		if name.Kind() != record.String {
			t.tree.Rewind(fields)
			return t.tree.Add(v)
		}
		count += t.addField(name.Bytes(), value, typ)
	}
	return t.tree.End(fields, count)
}

func (t *table) addField(name []byte, value record.Value, of *record.Type) (added int) {
	if value.Kind() == record.Null {
		return 0
	}
	t.tree.AddBytes(record.String, record.Plain, name)
	t.addCell(value, t.field(of, name))
	return 1
}

// field returns the type of a struct's field, or nil.
func (t *table) field(typ *record.Type, name []byte) *record.Type {
	byName := t.fields[typ]
	if byName == nil {
		byName = map[string]*record.Type{}
		for _, f := range typ.Fields {
			byName[f.Name] = f.Type
		}
		t.fields[typ] = byName
	}
	return byName[string(name)]
}
