package show

import (
	"fmt"

	"github.com/hfmt/hfmt/record"
)

// AppendSchema appends what Spark's DataFrame.printSchema() prints for a table that it has read from files.
func AppendSchema(dst []byte, schema *record.Schema) []byte {
	dst = appendChildren(append(dst, "root\n"...), " |", record.StructOf(record.Row, schema.Columns()))
	return append(dst, '\n')
}

func appendChildren(dst []byte, margin string, t *record.Type) []byte {
	line := func(name string, child *record.Type, remark string) {
		dst = appendEscaped(append(dst, margin+"-- "...), []byte(name))
		dst = appendChildren(fmt.Appendf(dst, ": %s%s\n", typeName(child), remark), margin+"    |", child)
	}
	switch t.Kind {
	case record.List:
		line("element", t.Elem, " (containsNull = true)")
	case record.Map:
		line("key", t.Key, "")
		line("value", t.Elem, " (valueContainsNull = true)")
	case record.Struct:
		for _, f := range t.Fields {
			line(f.Name, f.Type, " (nullable = true)")
		}
	}
	return dst
}

// typeName differs from the DDL's name for integers and containers.
func typeName(t *record.Type) string {
	switch t.Kind {
	case record.Int:
		return map[int]string{8: "byte", 16: "short", 32: "integer", 64: "long"}[t.Tag.Bits()]
	case record.List:
		return "array"
	case record.Map, record.Struct:
		return t.Kind.String()
	default:
		return t.String()
	}
}
