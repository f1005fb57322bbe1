package expression

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/hfmt/hfmt/record"
)

// Type returns the declared type of the expression's values for records of the
// given schema, which may be nil. It is Open unless they are a part of the record.
func (p *Program) Type(schema *record.Schema) *record.Type { return typeOf(p.root, schema) }

// IsList reports whether the expression is written as a list.
func (p *Program) IsList() bool { return isList(p.root) }

// Pair returns the parts of an expression that is written as a pair: [k, v] or {key: k, value: v}.
// They serve only for Type and IsList.
func (p *Program) Pair() (key, value *Program, ok bool) {
	var halves []ast.Node
	switch n := p.root.(type) {
	case *ast.ArrayNode:
		halves = n.Nodes
	case *ast.MapNode:
		if e := entriesOf(n); len(e) == 4 && nameOf(e[0]) == keyName && nameOf(e[2]) == valueName {
			halves = []ast.Node{e[1], e[3]}
		}
	}
	if len(halves) != 2 {
		return nil, nil, false
	}
	return &Program{root: halves[0]}, &Program{root: halves[1]}, true
}

func isList(node ast.Node) bool {
	_, ok := node.(*ast.ArrayNode)
	return ok
}

// nameOf returns the text of a string literal.
func nameOf(node ast.Node) string {
	if literal, ok := node.(*ast.StringNode); ok {
		return literal.Value
	}
	return ""
}

func typeOf(node ast.Node, schema *record.Schema) *record.Type {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		key, value := schema.Halves()
		if n.Value == keyName {
			return key
		}
		return value
	case *ast.MemberNode:
		for _, f := range typeOf(n.Node, schema).Fields {
			if f.Name != "" && f.Name == nameOf(n.Property) {
				return f.Type
			}
		}
	case *ast.MapNode:
		if row := rowType(n, schema); row != nil {
			return row
		}
	}
	return &record.Type{Open: true}
}

// rowType returns nil unless the literal is a row, not a pair, and all its types are declared.
func rowType(n *ast.MapNode, schema *record.Schema) *record.Type {
	if !hasFixedNames(n) {
		return nil
	}
	var fields []record.Field
	for entry := range slices.Chunk(entriesOf(n), 2) {
		fields = append(fields, record.Field{Name: nameOf(entry[0]), Type: typeOf(entry[1], schema)})
	}
	if row := record.StructOf(record.JSON, fields); !row.Open && record.SchemaOf(fields).Key == nil {
		return row
	}
	return nil
}

func hasFixedNames(n *ast.MapNode) bool {
	return len(n.Pairs) > 0 && !slices.ContainsFunc(n.Pairs, func(pair ast.Node) bool { return nameOf(pair.(*ast.PairNode).Key) == "" })
}
