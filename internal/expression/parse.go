package expression

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// visitor is called for each node, after its children, and may replace it.
type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// parse returns the syntax tree, rewritten so that key, value and the variables
// of let are its only names, and a member is Optional wherever it may be missing.
func (p *Program) parse() (ast.Node, error) {
	tree, err := parser.Parse(p.source)
	if err != nil {
		return nil, err
	}
	r := rewriter{Program: p, names: map[string]bool{keyName: true, valueName: true}}
	ast.Walk(&tree.Node, visitor(r.declare))
	ast.Walk(&tree.Node, visitor(r.rewrite))
	return tree.Node, r.err
}

type rewriter struct {
	*Program
	names map[string]bool
	err   error
}

func (r *rewriter) fail(node ast.Node, format string, args ...any) {
	if r.err == nil {
		r.err = &file.Error{Location: node.Location(), Message: fmt.Sprintf(format, args...)}
	}
}

// declare notes variables, and finds the functions that expr's parser does not know.
func (r *rewriter) declare(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.VariableDeclaratorNode:
		if n.Name == keyName || n.Name == valueName {
			r.fail(n, "%s names a half of the record, so it cannot be a variable", n.Name)
		}
		r.names[n.Name] = true
	case *ast.CallNode:
		r.rewriteCall(node, n)
	}
}

func (r *rewriter) rewrite(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if n.Value == "$env" {
			ast.Patch(node, &ast.IdentifierNode{Value: valueName})
		} else if constant := constantNamed(n.Value); constant != nil && !r.names[n.Value] {
			ast.Patch(node, constant)
		} else if !r.names[n.Value] {
			ast.Patch(node, &ast.MemberNode{Node: &ast.IdentifierNode{Value: valueName}, Property: &ast.StringNode{Value: n.Value}})
		}
	case *ast.MemberNode:
		if inner, ok := n.Node.(*ast.MemberNode); ok && inner.Optional {
			n.Optional = true
		}
	case *ast.SliceNode:
		var open ast.Node = &ast.NilNode{}
		ast.Patch(node, &ast.BuiltinNode{Name: sliceName, Arguments: []ast.Node{n.Node, cmp.Or(n.From, open), cmp.Or(n.To, open)}})
	case *ast.BinaryNode:
		r.rewriteBinary(node, n)
	case *ast.BuiltinNode:
		r.rewriteBuiltin(node, n)
	}
}

func (r *rewriter) rewriteBinary(node *ast.Node, n *ast.BinaryNode) {
	switch n.Operator {
	case "??":
		if member, ok := n.Left.(*ast.MemberNode); ok {
			member.Optional = true
		}
	case "in":
		if span, ok := n.Right.(*ast.BinaryNode); ok && span.Operator == ".." { // without making the list
			ast.Patch(node, &ast.BinaryNode{
				Operator: "&&",
				Left:     &ast.BinaryNode{Operator: ">=", Left: n.Left, Right: span.Left},
				Right:    &ast.BinaryNode{Operator: "<=", Left: n.Left, Right: span.Right},
			})
		}
	case "matches":
		if pattern, ok := n.Right.(*ast.StringNode); ok {
			if _, err := regexp.Compile(pattern.Value); err != nil {
				r.fail(pattern, "%v", err)
			}
		}
	}
}

func (r *rewriter) rewriteBuiltin(node *ast.Node, n *ast.BuiltinNode) {
	switch f := lookUp(n.Name); {
	case n.Name == "now" && len(n.Arguments) == 0:
		ast.Patch(node, &ast.ConstantNode{Value: r.now})
	case n.Name == "split" && len(n.Arguments) == 1:
		n.Name = wordsName
	case n.Name == "sum" && len(n.Arguments) == 2:
		n.Arguments = []ast.Node{&ast.BuiltinNode{Name: "map", Arguments: n.Arguments}}
	case f.replaces && len(n.Arguments) != f.arguments:
		r.fail(n, "%s takes %d argument%s, not %d", n.Name, f.arguments, "s"[:min(f.arguments-1, 1)], len(n.Arguments))
	}
}
