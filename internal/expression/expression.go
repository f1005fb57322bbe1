// Package expression evaluates expr-lang/expr expressions over records, exactly and strictly.
//
// Common shapes are compiled from expr's syntax tree into functions over [record.Value],
// which allocate nothing. Anything else runs in expr's own machine, with its operators
// and field access replaced by the same functions, so that both follow one set of rules.
package expression

import (
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/hfmt/hfmt/record"
)

// The names of a record's halves. Any other name is a field of the value.
const (
	keyName   = "key"
	valueName = "value"
)

// Program is an expression that has been checked. Many goroutines may use it.
type Program struct {
	source string
	limits record.Limits
	now    time.Time // what now() gives, however often a record is evaluated
	root   ast.Node
}

// Compile checks an expression. An error matches [record.ErrUsage].
func Compile(source string, limits record.Limits) (_ *Program, err error) {
	p := &Program{source: source, limits: limits, now: time.Now().UTC()}
	if p.root, err = p.parse(); err == nil {
		_, err = p.newEvaluator((*Evaluator).compile)
	}
	if err != nil {
		return nil, record.Errorf(record.ErrUsage, "%w%s", briefly(err, true), syntaxHint(err))
	}
	return p, nil
}

// briefly drops the lines that expr adds to point at a fault.
func briefly(err error, located bool) error {
	fault, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return err
	case located:
		return fmt.Errorf("%s, at character %d", fault.Message, fault.From+1)
	case fault.Prev != nil:
		return fault.Prev
	default:
		return errors.New(fault.Message)
	}
}

// Evaluator evaluates a Program. One goroutine uses it at a time.
type Evaluator struct {
	*Program
	root eval

	tree *record.Tree // takes the values that are computed
	rec  record.Record

	constants     record.Tree
	null, yes, no record.Value

	stack             []record.Value // arguments and elements that have been evaluated
	leftKey, rightKey []byte
	x, y              big.Int
	bridge
}

// eval evaluates a part of an expression for the current record.
type eval func() (record.Value, error)

// NewEvaluator returns an Evaluator of p.
func (p *Program) NewEvaluator() *Evaluator {
	e, _ := p.newEvaluator((*Evaluator).compile) // Compile has done this once
	return e
}

func (p *Program) newEvaluator(compile func(*Evaluator, ast.Node) (eval, error)) (*Evaluator, error) {
	e := &Evaluator{Program: p, bridge: bridge{fetched: map[int]any{}}}
	c := &e.constants
	e.null, e.yes, e.no = c.Value(c.AddNull()), c.Value(c.AddBool(true)), c.Value(c.AddBool(false))
	root, err := p.parse() // a tree of its own, since compiling changes it
	if err == nil {
		e.root, err = compile(e, root)
	}
	return e, err
}

// Eval returns the expression's value for rec. It may be part of rec, or of t, to which
// Eval adds what it computes. No container may be open in t.
func (e *Evaluator) Eval(t *record.Tree, rec record.Record) (record.Value, error) {
	e.tree, e.rec, e.stack = t, rec, e.stack[:0]
	return e.root()
}

// Test is Eval for a condition.
func (e *Evaluator) Test(t *record.Tree, rec record.Record) (bool, error) {
	return truth(e.Eval(t, rec))
}

func truth(v record.Value, err error) (bool, error) {
	if err == nil && v.Kind() != record.Bool {
		err = fmt.Errorf("%s is not true or false%s", v.Describe(), hint(v))
	}
	return err == nil && v.Bool(), err
}

func (e *Evaluator) boolean(b bool) record.Value {
	if b {
		return e.yes
	}
	return e.no
}

func (e *Evaluator) integer(n int64) record.Value {
	return e.tree.Value(e.tree.AddInt(record.Plain, n))
}

func (e *Evaluator) float(f float64) record.Value {
	return e.tree.Value(e.tree.AddFloat(record.Plain, f))
}

func (e *Evaluator) text(b []byte) record.Value {
	return e.tree.Value(e.tree.AddBytes(record.String, record.Plain, b))
}

// endText is [record.Tree.EndBytes] for a String.
func (e *Evaluator) endText(buf []byte, start int) record.Value {
	return e.tree.Value(e.tree.EndBytes(record.String, record.Plain, buf, start))
}
