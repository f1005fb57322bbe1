package expression

import (
	"errors"
	"strings"
	"unicode"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/file"
)

// People come to an expression from Python, Java or SQL. Their spellings work where
// Expr's parser takes them, and are answered with Expr's own where it does not.

// constantNamed returns the literal that a name stands for, or nil.
func constantNamed(name string) ast.Node {
	switch name {
	case "null", "NULL", "None":
		return &ast.NilNode{}
	case "True", "TRUE":
		return &ast.BoolNode{Value: true}
	case "False", "FALSE":
		return &ast.BoolNode{Value: false}
	default:
		return nil
	}
}

// usualName returns Expr's name for a function or a test on text.
func usualName(name string) string {
	switch name {
	case "length", "size":
		return "len"
	case "str", "toString":
		return "string"
	case "strip":
		return "trim"
	case "toLowerCase":
		return "lower"
	case "toUpperCase":
		return "upper"
	case "startswith":
		return "startsWith"
	case "endswith":
		return "endsWith"
	default:
		return name
	}
}

// rewriteCall turns f(x, y) and x.f(y) into the built-in function or operator f.
func (r *rewriter) rewriteCall(node *ast.Node, n *ast.CallNode) {
	name, arguments := "", n.Arguments
	switch callee := n.Callee.(type) {
	case *ast.IdentifierNode:
		name = callee.Value
	case *ast.MemberNode:
		name, arguments = nameOf(callee.Property), append([]ast.Node{callee.Node}, arguments...)
		if strings.IndexFunc(name, unicode.IsLower) != 0 { // a method of a time or a duration
			return
		}
	default:
		return
	}
	name = usualName(name)
	known, isBuiltIn := builtin.Index[name]
	switch {
	case len(arguments) == 2 && (name == "contains" || name == "startsWith" || name == "endsWith"):
		ast.Patch(node, &ast.BinaryNode{Operator: name, Left: arguments[0], Right: arguments[1]})
	case isBuiltIn && builtin.Builtins[known].Predicate:
		r.fail(n.Callee, "write %s(LIST, EXPR), where # is an element", name)
	case !isBuiltIn && lookUp(name).call == nil:
		r.fail(n.Callee, "unknown function %s", name)
	default:
		ast.Patch(node, &ast.BuiltinNode{Name: name, Arguments: arguments})
	}
}

// syntaxHint returns Expr's form for what its parser stopped at.
func syntaxHint(err error) string {
	fault, ok := errors.AsType[*file.Error](err)
	if !ok {
		return ""
	}
	_, token, _ := strings.Cut(strings.TrimSuffix(fault.Message, `")`), `("`)
	switch strings.ToLower(token) {
	case "=", ">":
		return "; compare with == or !=, and write no lambda: the record is key and value"
	case "and", "or", "in":
		return "; write and, or, not and in in lower case"
	case ",":
		return "; write a pair or a list as [a, b], and a row as {a: a, b: b}"
	case "is":
		return "; test for null with == nil or != nil"
	case "like", "rlike":
		return "; test text with contains, startsWith, endsWith or matches"
	case "between":
		return "; write a range as 1 <= x <= 9"
	default:
		return ""
	}
}
