package avro

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// object is a part of a schema, as JSON.
type object = map[string]any

// describer spells types as Avro schemas.
type describer struct{ records int }

// describe returns the schema of a table, in which every value may be null.
func describe(columns []record.Field) (string, error) {
	text, err := json.Marshal(new(describer).record(columns))
	return string(text), err
}

func (d *describer) record(fields []record.Field) object {
	name := "topLevelRecord" // as Spark names it
	if d.records > 0 {
		name = "record" + strconv.Itoa(d.records)
	}
	d.records++
	described := make([]object, len(fields))
	for i, allowed := range allowedNames(fields) {
		described[i] = object{"name": allowed, "type": d.nullable(fields[i].Type), "default": nil}
		if allowed != fields[i].Name {
			described[i][originalName] = fields[i].Name
		}
	}
	return object{"type": "record", "name": name, "fields": described}
}

// allowedNames returns distinct names of ASCII letters, digits and underscores. Names that are so already stay.
func allowedNames(fields []record.Field) []string {
	names, taken := make([]string, len(fields)), map[string]bool{}
	for _, f := range fields {
		taken[f.Name] = true
	}
	for i, f := range fields {
		name := strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
				return r
			}
			return '_'
		}, f.Name)
		if name == "" || name[0] <= '9' {
			name = "_" + name
		}
		for name != f.Name && taken[name] {
			name += "_" + strconv.Itoa(i+1)
		}
		names[i], taken[name] = name, true
	}
	return names
}

func (d *describer) nullable(t *record.Type) any {
	if t.Kind == record.Null {
		return "null"
	}
	return []any{"null", d.value(t)}
}

func (d *describer) value(t *record.Type) any {
	unit := "-micros"
	if t.Scale == record.NanoScale {
		unit = "-nanos"
	}
	switch narrow := t.Tag.Bits() <= 32; {
	case t.Kind == record.Int && narrow:
		return "int"
	case t.Kind == record.Int:
		return "long"
	case t.Kind == record.Float && !narrow:
		return "double"
	case t.Kind == record.Decimal:
		return object{"type": "bytes", "logicalType": "decimal", "precision": t.Precision, "scale": t.Scale}
	case t.Kind == record.Date:
		return object{"type": "int", "logicalType": "date"}
	case t.Kind == record.Time:
		return object{"type": "long", "logicalType": "time-micros"}
	case t.Kind == record.Timestamp && t.Tag == record.Plain:
		return object{"type": "long", "logicalType": "local-timestamp" + unit}
	case t.Kind == record.Timestamp:
		return object{"type": "long", "logicalType": "timestamp" + unit}
	case t.Kind == record.List:
		return object{"type": "array", "items": d.nullable(t.Elem)}
	case t.Kind == record.Map && (t.Key.Kind == record.String || t.Key.Kind == record.Null && t.Elem.Kind == record.Null):
		return object{"type": "map", "values": d.nullable(t.Elem)}
	case t.Kind == record.Map:
		return object{"type": "array", "logicalType": "map", "items": d.record([]record.Field{{Name: "key", Type: t.Key}, {Name: "value", Type: t.Elem}})}
	case t.Kind == record.Struct:
		return d.record(t.Fields)
	default:
		return t.Kind.String() // boolean, float, string and bytes are Avro's names too
	}
}
