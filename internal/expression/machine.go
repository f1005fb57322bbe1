package expression

import (
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/hfmt/hfmt/record"
)

// ourCall is the name that expr's machine calls our functions by. Its first argument is an index in bridge.calls.
const ourCall = "$call"

// compileForMachine has expr's machine evaluate a node.
func (e *Evaluator) compileForMachine(node ast.Node) (eval, error) {
	config := conf.New(map[string]any{})
	config.Functions[ourCall] = &builtin.Function{Name: ourCall, Func: e.callFromMachine}
	tree := &parser.Tree{Node: node, Source: file.NewSource(e.source)}
	p := patcher{Evaluator: e, paths: map[ast.Node]ast.Node{}}
	if ast.Walk(&tree.Node, visitor(p.patch)); p.err != nil {
		return nil, p.err
	}
	if _, err := checker.Check(tree, config); err != nil {
		return nil, err
	}
	program, err := compiler.Compile(tree, config)
	const elementCost = 16
	machine := &vm.VM{MemoryBudget: uint(e.limits.MaxRecordSize()/elementCost + 1)}
	return func() (record.Value, error) {
		clear(e.originals)
		clear(e.fetched)
		result, err := machine.Run(program, nil)
		if err != nil {
			return e.null, briefly(err, false)
		}
		return e.fromGo(result)
	}, err
}

// machineCall is one of our functions, as the machine calls it.
type machineCall func(arguments []any) (any, error)

func (e *Evaluator) callFromMachine(arguments ...any) (any, error) {
	return e.calls[arguments[0].(int)](arguments[1:])
}

// heldMember finds a member without walking its container, which would make a loop over one quadratic.
func heldMember(container, key any) (member any, found bool) {
	switch container := container.(type) {
	case []any:
		if i, ok := key.(int); ok && 0 <= i && i < len(container) {
			return container[i], true
		}
	case map[string]any:
		if name, ok := key.(string); ok {
			member, found = container[name]
		}
	}
	return member, found
}

func (e *Evaluator) callWithHeld(call function, arguments []any) (any, error) {
	base := len(e.stack)
	for _, argument := range arguments {
		v, err := e.fromGo(argument)
		if err != nil {
			return nil, err
		}
		e.stack = append(e.stack, v)
	}
	values := e.stack[base:]
	e.stack = e.stack[:base]
	result, err := call(e, values)
	if err != nil {
		return nil, err
	}
	return e.toGo(result)
}

// patcher replaces whatever expr would do loosely with a call to one of our functions.
type patcher struct {
	*Evaluator
	paths map[ast.Node]ast.Node // for each call that fetches a part of the record, the path to it
	err   error
}

// isPath reports whether a node is a name followed by any number of literal members.
func isPath(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return true
	case *ast.MemberNode:
		return isPlainMember(n) && isPath(n.Node)
	default:
		return false
	}
}

func isPlainMember(n *ast.MemberNode) bool {
	_, named := n.Property.(*ast.StringNode)
	_, numbered := n.Property.(*ast.IntegerNode)
	return !n.Method && (named || numbered)
}

func (p *patcher) patch(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if n.Value == keyName || n.Value == valueName {
			p.fetch(node, n)
		}
	case *ast.MemberNode:
		if path := p.paths[n.Node]; path != nil && isPlainMember(n) {
			p.fetch(node, &ast.MemberNode{Node: path, Property: n.Property, Optional: n.Optional})
		} else if !n.Method {
			p.member(node, n)
		}
	case *ast.UnaryNode:
		p.replace(node, lookUp(n.Operator).call, n.Node)
	case *ast.BinaryNode:
		if apply := operatorNamed(n.Operator); apply != nil {
			p.replace(node, apply.call, n.Left, n.Right)
		} else if isLogical(n.Operator) {
			p.replace(&n.Left, condition, n.Left)
			p.replace(&n.Right, condition, n.Right)
		}
	case *ast.ConditionalNode:
		p.replace(&n.Cond, condition, n.Cond)
	case *ast.MapNode:
		p.replace(node, mapMaker(n), entriesOf(n)...)
	case *ast.BuiltinNode:
		if f := lookUp(n.Name); f.replaces {
			p.replace(node, f.call, n.Arguments...)
		}
	}
}

// fetch follows a path outside the machine, so that only what it leads to becomes a Go value.
func (p *patcher) fetch(node *ast.Node, path ast.Node) {
	follow, err := p.compile(path)
	if err != nil {
		p.err = err
	}
	id := len(p.calls)
	p.patchCall(node, func([]any) (any, error) {
		if held, ok := p.fetched[id]; ok {
			return held, nil
		}
		v, err := follow()
		if err != nil {
			return nil, err
		}
		held, err := p.toGo(v)
		if v.Kind() >= record.String {
			p.fetched[id] = held
		}
		return held, err
	})
	p.paths[*node] = path
}

func (p *patcher) member(node *ast.Node, n *ast.MemberNode) {
	call := memberOperator(n.Optional).call
	p.patchCall(node, func(arguments []any) (any, error) {
		if member, found := heldMember(arguments[0], arguments[1]); found {
			return member, nil
		}
		return p.callWithHeld(call, arguments)
	}, n.Node, n.Property)
}

func (p *patcher) replace(node *ast.Node, call function, arguments ...ast.Node) {
	p.patchCall(node, func(held []any) (any, error) { return p.callWithHeld(call, held) }, arguments...)
}

func (p *patcher) patchCall(node *ast.Node, call machineCall, arguments ...ast.Node) {
	arguments = append([]ast.Node{&ast.IntegerNode{Value: len(p.calls)}}, arguments...)
	p.calls = append(p.calls, call)
	ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: ourCall}, Arguments: arguments})
}
