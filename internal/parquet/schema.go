package parquet

import (
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// node is a part of the schema, with the levels that tell its values apart.
type node struct {
	typ      *record.Type
	children []*node // a List's element, a Map's key and value, or a Struct's fields
	leaf     *leaf   // of a scalar
	// first and end give the leaves at and below the node.
	first, end int
	id         int // of a Struct, among layout.structs

	present uint8 // the definition level from which the value is not null
	entries levels
}

// levels are those of an entry in a List or Map, or of any value inside one.
type levels struct{ repetition, definition uint8 }

// layout is a file's schema.
type layout struct {
	root    *node
	leaves  []*leaf
	structs []*record.Type
}

// element is a schema element with its children.
type element struct {
	*format.SchemaElement
	children []*element
}

var errDeep = record.Errorf(record.ErrUnsupported, "the schema is nested too deeply: Parquet's levels stop at %d here; use jsonl or avro", math.MaxUint8)

// parseLayout gives meaning to a flattened schema. metadata decides its calendars.
func parseLayout(flat []format.SchemaElement, metadata map[string]string, lossy bool) (*layout, error) {
	root, err := unflatten(&flat, 0)
	if err != nil {
		return nil, err
	}
	if len(flat) > 0 {
		return nil, tabular.Corrupt("the schema has elements outside its root")
	}
	p := layoutParser{layout: &layout{}}
	p.calendar, p.int96Calendar = tabular.Calendars(metadata, lossy)
	p.root = p.group(root, nil, levels{})
	return p.layout, p.err
}

func unflatten(flat *[]format.SchemaElement, depth int) (*element, error) {
	switch {
	case len(*flat) == 0:
		return nil, tabular.Corrupt("the schema lacks elements that it counts")
	case depth > math.MaxUint8:
		return nil, errDeep
	}
	e := &element{SchemaElement: &(*flat)[0]}
	*flat = (*flat)[1:]
	for range e.NumChildren.V {
		child, err := unflatten(flat, depth+1)
		if err != nil {
			return nil, err
		}
		e.children = append(e.children, child)
	}
	return e, nil
}

func (e *element) repeated() bool { return e.RepetitionType.V == format.Repeated }

func (e *element) converted(to deprecated.ConvertedType) bool {
	return e.ConvertedType.Valid && e.ConvertedType.V == to
}

type layoutParser struct {
	*layout
	calendar, int96Calendar tabular.Calendar
	err                     error
}

// field parses a field of a group that has the given path and levels.
func (p *layoutParser) field(e *element, path []string, at levels) *node {
	switch e.RepetitionType.V {
	case format.Repeated:
		return p.repetition(at, func(inside levels) []*node { return []*node{p.value(e, path, inside)} })
	case format.Optional:
		at.definition++
	}
	return p.value(e, path, at)
}

// repetition returns a List if its entries have one part, and a Map if they have two.
func (p *layoutParser) repetition(at levels, parts func(inside levels) []*node) *node {
	n := &node{first: len(p.leaves), present: at.definition, entries: levels{at.repetition + 1, at.definition + 1}}
	n.children = parts(n.entries)
	if n.end, n.typ = len(p.leaves), record.ListOf(n.children[0].typ); len(n.children) == 2 {
		n.typ = record.MapOf(n.children[0].typ, n.children[1].typ)
	}
	return n
}

// value parses an element whose own repetition is already counted in its levels.
func (p *layoutParser) value(e *element, path []string, at levels) *node {
	path = append(slices.Clip(path), e.Name)
	if len(e.children) == 0 {
		return p.scalar(e, path, at)
	}
	entry := e.children[0]
	if len(e.children) > 1 || !entry.repeated() {
		return p.group(e, path, at)
	}
	_, isList := e.LogicalType.Value.(*format.ListType)
	_, isMap := e.LogicalType.Value.(*format.MapType)
	isList = isList || e.converted(deprecated.List)
	isMap = isMap || e.converted(deprecated.Map) || e.converted(deprecated.MapKeyValue)
	switch parts := len(entry.children); {
	case isMap && (parts == 1 || parts == 2), isList && wrapsElement(e, entry):
		return p.repetition(at, func(inside levels) (nodes []*node) {
			for _, part := range entry.children {
				nodes = append(nodes, p.field(part, append(slices.Clip(path), entry.Name), inside))
			}
			return nodes
		})
	case isList:
		return p.field(entry, path, at)
	default:
		return p.group(e, path, at)
	}
}

// wrapsElement tells the standard list from the older ones, whose repeated field is the element itself.
func wrapsElement(list, entry *element) bool {
	return len(entry.children) == 1 && !entry.children[0].repeated() && entry.Name != "array" && entry.Name != list.Name+"_tuple"
}

func (p *layoutParser) group(e *element, path []string, at levels) *node {
	n := &node{first: len(p.leaves), present: at.definition}
	fields := make([]record.Field, len(e.children))
	for i, child := range e.children {
		n.children = append(n.children, p.field(child, path, at))
		fields[i] = record.Field{Name: child.Name, Type: n.children[i].typ}
	}
	n.typ, n.end, n.id = record.StructOf(record.Row, fields), len(p.leaves), len(p.structs)
	p.structs = append(p.structs, n.typ)
	return n
}

func (p *layoutParser) scalar(e *element, path []string, at levels) *node {
	l, err := newLeaf(e.SchemaElement)
	if err != nil && p.err == nil {
		p.err = record.InField(strings.Join(path, "."), err)
	}
	l.path, l.max = path, at
	switch {
	case l.physical == format.Int96:
		l.Calendar = p.int96Calendar
	case l.Kind == record.Date || l.Tag == record.Instant:
		l.Calendar = p.calendar
	}
	p.leaves = append(p.leaves, l)
	return &node{typ: l.Type, leaf: l, first: len(p.leaves) - 1, end: len(p.leaves), present: at.definition}
}
