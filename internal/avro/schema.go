package avro

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/avro"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// wire is how a value is stored.
type wire uint8

const (
	wireNull wire = iota
	wireBool
	wireInt
	wireLong
	wireFloat
	wireDouble
	wireBytes // strings too
	wireFixed
	wireEnum
	wireArray // maps too
	wireRecord
	wireUnion
)

// node is a part of a schema. A named type has one node, however often it is used.
type node struct {
	tabular.Scalar
	wire     wire
	children []*node // an entry's one or two parts, a record's fields, or a union's branches
	symbols  []string
	plain    bool // an integer, text or bytes, with no logical type

	// A union of several types besides null is a Struct with a field for each.
	spread      bool
	nullBranch  int // or -1
	usualBranch int // holds every value of a union that is not spread; or -1
	// usual is that branch, if its number is stored as the one byte usualMark.
	usual     *node
	usualMark byte
	id        int // of a Struct, among layout.structs

	size  int  // of the node with its named types written out
	empty bool // a value takes no bytes
}

// layout is a parsed schema.
type layout struct {
	root    *node
	structs []*node
}

// originalName is the property that keeps a field's name where Avro forbids it.
const originalName = "hfmt.name"

func parseLayout(text string, calendar tabular.Calendar, limits record.Limits) (*layout, error) {
	schema, err := parseLeniently(text)
	if err != nil {
		const shown = 120 // the library names every level above the fault
		why := err.Error()
		return nil, tabular.Corrupt("the Avro schema cannot be used: %s", strings.ToValidUTF8(why[max(0, len(why)-shown):], ""))
	}
	p := layoutParser{layout: &layout{}, calendar: calendar, named: map[string]*node{}, largest: limits.MaxExpansion() * len(text)}
	p.root = p.parse(schema.Root(), "")
	if p.root.size > min(p.largest, limits.MaxRecordSize()>>8) {
		return nil, limits.TooExpanded()
	}
	return p.layout, p.err
}

type layoutParser struct {
	*layout
	calendar tabular.Calendar
	named    map[string]*node
	largest  int
	err      error
}

func (p *layoutParser) parse(s *avro.SchemaNode, namespace string) *node {
	n := &node{size: 1}
	if slices.Contains([]string{"record", "error", "enum", "fixed"}, s.Type) {
		name := s.Name
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			namespace, name = name[:dot], name[dot+1:]
		} else {
			namespace = s.Namespace
		}
		p.named[namespace+"."+name] = n
	}
	switch s.Type {
	case "record", "error":
		p.record(n, s, namespace)
	case "union":
		p.union(n, s, namespace)
	case "array":
		p.array(n, s, namespace)
	case "map":
		n.wire = wireArray
		key, value := p.add(n, &avro.SchemaNode{Type: "string"}, ""), p.add(n, s.Values, namespace)
		n.Type = record.MapOf(key, value)
	default:
		if !n.primitive(s) {
			return p.reference(s.Type, namespace)
		}
		if n.annotate(s); n.Kind == record.Date || n.Tag == record.Instant {
			n.Calendar = p.calendar
		}
		n.plain = n.Kind == record.Int || n.wire == wireBytes && n.Kind != record.Decimal
	}
	return n
}

func (p *layoutParser) reference(name, namespace string) *node {
	n := cmp.Or(p.named[namespace+"."+name], p.named[name], p.named["."+name])
	if n == nil {
		p.err = tabular.Corrupt("the schema does not define %q", name)
		return &node{Scalar: tabular.Scalar{Type: &record.Type{}}}
	}
	return n
}

// add gives n a child, and returns the child's type.
func (p *layoutParser) add(n *node, s *avro.SchemaNode, namespace string) *record.Type {
	child := p.parse(s, namespace)
	n.children, n.size = append(n.children, child), min(n.size+child.size, p.largest+1)
	return child.Type
}

func (p *layoutParser) setFields(n *node, fields []record.Field) {
	n.Type, n.id, p.structs = record.StructOf(record.Row, fields), len(p.structs), append(p.structs, n)
}

func (p *layoutParser) record(n *node, s *avro.SchemaNode, namespace string) {
	// Where a record holds itself, only the data can say how deep it goes.
	n.wire, n.Type = wireRecord, &record.Type{Kind: record.Struct, Tag: record.Row, Open: true}
	fields := make([]record.Field, len(s.Fields))
	for i, f := range s.Fields {
		fields[i] = record.Field{Name: f.Name, Type: p.add(n, &f.Type, namespace)}
		if name, renamed := f.Props[originalName].(string); renamed {
			fields[i].Name = name
		}
	}
	p.setFields(n, fields)
	n.empty = !slices.ContainsFunc(n.children, func(child *node) bool { return !child.empty })
}

func (p *layoutParser) array(n *node, s *avro.SchemaNode, namespace string) {
	n.wire = wireArray
	n.Type = record.ListOf(p.add(n, s.Items, namespace))
	// Iceberg's spelling of a map whose keys are not strings.
	if entry := n.children[0]; s.LogicalType == "map" && len(entry.Fields) == 2 && entry.wire == wireRecord {
		n.children, n.Type = entry.children, record.MapOf(entry.Fields[0].Type, entry.Fields[1].Type)
	}
}

func (p *layoutParser) union(n *node, s *avro.SchemaNode, namespace string) {
	n.wire, n.nullBranch, n.Type = wireUnion, -1, &record.Type{}
	var members []record.Field
	for i := range s.Branches {
		if t := p.add(n, &s.Branches[i], namespace); n.children[i].wire == wireNull {
			n.nullBranch = i
		} else {
			members = append(members, record.Field{Name: "member" + strconv.Itoa(len(members)), Type: t})
		}
	}
	switch {
	case len(members) == 1:
		n.Type = members[0].Type
	case len(members) == 2 && members[0].Type.Kind == members[1].Type.Kind && isPlainNumber(members[0].Type):
		if n.Type = members[0].Type; n.Tag.Bits() < 64 {
			n.Type = members[1].Type
		}
	case len(members) > 0:
		n.spread = true
		p.setFields(n, members)
	}
	n.usualBranch = slices.IndexFunc(n.children, func(child *node) bool { return child.Type == n.Type })
	if mark := 2 * n.usualBranch; 0 <= mark && mark < 0x80 {
		n.usual, n.usualMark = n.children[n.usualBranch], byte(mark)
	}
}

func isPlainNumber(t *record.Type) bool { return t.Kind == record.Int || t.Kind == record.Float }

// primitive reports whether s is a type with no parts, rather than a name.
func (n *node) primitive(s *avro.SchemaNode) bool {
	n.Type = &record.Type{}
	switch s.Type {
	case "null":
		n.empty = true
	case "boolean":
		n.wire, n.Kind = wireBool, record.Bool
	case "int":
		n.wire, n.Kind, n.Tag = wireInt, record.Int, record.Int32
	case "long":
		n.wire, n.Kind, n.Tag = wireLong, record.Int, record.Int64
	case "float":
		n.wire, n.Kind, n.Tag = wireFloat, record.Float, record.Float32
	case "double":
		n.wire, n.Kind = wireDouble, record.Float
	case "bytes":
		n.wire, n.Kind = wireBytes, record.Bytes
	case "string":
		n.wire, n.Kind = wireBytes, record.String
	case "fixed":
		n.wire, n.Kind, n.Size, n.empty = wireFixed, record.Bytes, s.Size, s.Size == 0
	case "enum":
		n.wire, n.Kind, n.symbols = wireEnum, record.String, s.Symbols
	default:
		return false
	}
	return true
}

// annotate applies a logical type. As the specification asks, one that is unknown or out of place is ignored.
func (n *node) annotate(s *avro.SchemaNode) {
	name, unit, _ := strings.Cut(strings.TrimPrefix(s.LogicalType, "local-"), "-")
	perSecond := map[string]int64{"millis": tabular.Millis, "micros": tabular.Micros, "nanos": tabular.Nanos}[unit]
	switch {
	case s.LogicalType == "decimal" && n.Kind == record.Bytes && s.Precision > 0 && s.Precision <= record.MaxPrecision:
		n.Kind, n.Precision, n.Scale = record.Decimal, s.Precision, s.Scale
	case s.LogicalType == "uuid" && n.Size == tabular.UUIDSize:
		n.Kind, n.UUID = record.String, true
	case s.LogicalType == "date" && n.wire == wireInt:
		n.Type = &record.Type{Kind: record.Date}
	case name == "time" && perSecond > 0 && n.Kind == record.Int && (n.wire == wireInt) == (unit == "millis"):
		n.Scalar = tabular.Moment(record.Time, false, perSecond)
	case name == "timestamp" && perSecond > 0 && n.wire == wireLong:
		n.Scalar = tabular.Moment(record.Timestamp, !strings.HasPrefix(s.LogicalType, "local-"), perSecond)
	}
}
