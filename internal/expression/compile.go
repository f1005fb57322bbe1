package expression

import (
	"errors"
	"fmt"

	"github.com/expr-lang/expr/ast"

	"github.com/hfmt/hfmt/record"
)

// compile returns the function for a node. One that does not look at the record is evaluated once, here.
func (e *Evaluator) compile(node ast.Node) (eval, error) {
	constant := ast.Find(node, func(n ast.Node) bool { _, named := n.(*ast.IdentifierNode); return named }) == nil
	run, err := e.compileNode(node)
	if err != nil || !constant {
		return run, err
	}
	e.tree = &e.constants
	v, err := run()
	return func() (record.Value, error) { return v, err }, nil
}

func (e *Evaluator) compileNode(node ast.Node) (eval, error) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return e.compileName(n)
	case *ast.NilNode:
		return e.literal(nil), nil
	case *ast.BoolNode:
		return e.literal(n.Value), nil
	case *ast.IntegerNode:
		return e.literal(n.Value), nil
	case *ast.StringNode:
		return e.literal(n.Value), nil
	case *ast.ChainNode:
		if isPath(n.Node) {
			return e.compile(n.Node)
		}
	case *ast.MemberNode:
		return e.compileBinary(memberOperator(n.Optional), n.Node, n.Property)
	case *ast.UnaryNode:
		return e.compileCall(lookUp(n.Operator).call, n.Node)
	case *ast.BinaryNode:
		return e.compileOperator(n)
	case *ast.ConditionalNode:
		return e.compileConditional(n)
	case *ast.ArrayNode:
		return e.compileCall(makeList, n.Nodes...)
	case *ast.MapNode:
		return e.compileCall(mapMaker(n), entriesOf(n)...)
	case *ast.BuiltinNode:
		if f := lookUp(n.Name); f.call != nil && f.arguments == len(n.Arguments) {
			return e.compileCall(f.call, n.Arguments...)
		}
	}
	return e.compileForMachine(node)
}

func (e *Evaluator) literal(value any) eval {
	return func() (record.Value, error) { return e.fromGo(value) }
}

func (e *Evaluator) compileName(n *ast.IdentifierNode) (eval, error) {
	switch n.Value {
	case valueName:
		return func() (record.Value, error) { return e.rec.Value, nil }, nil
	case keyName:
		return func() (record.Value, error) {
			if e.rec.IsPair() {
				return e.rec.Key, nil
			}
			if column := fieldOf(e.rec.Value, keyName); column.Present() {
				return column, nil
			}
			return e.rec.Key, errors.New("the record is a single value, which has no key")
		}, nil
	default:
		return nil, fmt.Errorf("the variable %s is used outside its let", n.Value)
	}
}

// fieldOf returns the named field, which is absent if v has none.
func fieldOf(v record.Value, name string) record.Value {
	if !hasEntries(v) {
		return record.Value{}
	}
	return v.Field(name)
}

// entriesOf returns a map literal's keys and values in turn.
func entriesOf(n *ast.MapNode) (nodes []ast.Node) {
	for _, entry := range n.Pairs {
		pair := entry.(*ast.PairNode)
		nodes = append(nodes, pair.Key, pair.Value)
	}
	return nodes
}

func (e *Evaluator) compileAll(nodes ...ast.Node) (all []eval, err error) {
	all = make([]eval, len(nodes))
	for i := 0; i < len(nodes) && err == nil; i++ {
		all[i], err = e.compile(nodes[i])
	}
	return all, err
}

func (e *Evaluator) compileCall(call function, nodes ...ast.Node) (eval, error) {
	arguments, err := e.compileAll(nodes...)
	return func() (record.Value, error) {
		base := len(e.stack)
		for _, argument := range arguments {
			v, err := argument()
			if err != nil {
				return v, err
			}
			e.stack = append(e.stack, v)
		}
		values := e.stack[base:]
		e.stack = e.stack[:base]
		return call(e, values)
	}, err
}

func (e *Evaluator) compileBinary(apply operator, leftNode, rightNode ast.Node) (eval, error) {
	sides, err := e.compileAll(leftNode, rightNode)
	left, right := sides[0], sides[1]
	return func() (record.Value, error) {
		a, err := left()
		if err != nil {
			return a, err
		}
		b, err := right()
		if err != nil {
			return b, err
		}
		return apply(e, a, b)
	}, err
}

func (e *Evaluator) compileOperator(n *ast.BinaryNode) (eval, error) {
	if apply := operatorNamed(n.Operator); apply != nil {
		return e.compileBinary(apply, n.Left, n.Right)
	}
	if !isLogical(n.Operator) && n.Operator != "??" {
		return e.compileForMachine(n)
	}
	sides, err := e.compileAll(n.Left, n.Right)
	left, right := sides[0], sides[1]
	if n.Operator == "??" {
		return func() (record.Value, error) {
			if v, err := left(); err != nil || v.Kind() != record.Null {
				return v, err
			}
			return right()
		}, err
	}
	decisive := n.Operator == "||" || n.Operator == "or"
	return func() (record.Value, error) {
		b, err := truth(left())
		if err == nil && b != decisive {
			b, err = truth(right())
		}
		return e.boolean(b), err
	}, err
}

func isLogical(operator string) bool {
	return operator == "&&" || operator == "and" || operator == "||" || operator == "or"
}

func (e *Evaluator) compileConditional(n *ast.ConditionalNode) (eval, error) {
	parts, err := e.compileAll(n.Cond, n.Exp1, n.Exp2)
	return func() (record.Value, error) {
		switch holds, err := truth(parts[0]()); {
		case err != nil:
			return e.null, err
		case holds:
			return parts[1]()
		default:
			return parts[2]()
		}
	}, err
}
