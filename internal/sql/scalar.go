package sql

import (
	"errors"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/record"
)

// The functions here take the place of SQLite's operators and functions where those give a wrong
// result unseen. The ones that only a translation calls have a space or a sign in their names.

const (
	functionFlags = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS
	anyArity      = -1
)

type (
	unaryFunc  func(a cell) (cell, error)
	binaryFunc func(a, b cell) (cell, error)
)

// definitions adds functions to a connection, and keeps the first error.
type definitions struct {
	*connection
	converter
	err error
}

func (c *connection) defineFunctions() error {
	d := &definitions{connection: c}
	for name, convert := range d.conversions() {
		if d.unary(name, convert); name == toInteger || name == toDouble || name == toNumber {
			d.unary(tryPrefix+name, orNull(convert))
		}
	}
	d.unary(dateModifier, c.checkModifier)
	d.defineArithmetic()
	d.defineMath()
	d.defineText()
	d.defineDecimals()
	d.defineTotals()
	d.aggregate(onlyRow, 1, func() sqlite3.AggregateFunction { return &only{c: c} })
	d.aggregate(onlyValue, 2, func() sqlite3.AggregateFunction { return &only{c: c} })
	return d.err
}

// scalar defines a function that gives null if any argument is null.
func (d *definitions) scalar(name string, arity int, f func(args []cell) (cell, error)) {
	var cells []cell
	d.err = errors.Join(d.err, d.db.CreateFunction(name, arity, functionFlags, func(call sqlite3.Context, args ...sqlite3.Value) {
		cells = cells[:0]
		for _, arg := range args {
			if cells = append(cells, cellOf(arg)); cells[len(cells)-1].kind == record.Null {
				return
			}
		}
		if result, err := f(cells); err != nil {
			call.ResultError(d.fail(err))
		} else {
			result.giveTo(call)
		}
	}))
}

func (d *definitions) unary(name string, f unaryFunc) {
	d.scalar(name, 1, func(args []cell) (cell, error) { return f(args[0]) })
}

func (d *definitions) binary(name string, f binaryFunc) {
	d.scalar(name, 2, func(args []cell) (cell, error) { return f(args[0], args[1]) })
}

func (d *definitions) aggregate(name string, arity int, newState sqlite3.AggregateConstructor) {
	d.err = errors.Join(d.err, d.db.CreateWindowFunction(name, arity, functionFlags, newState))
}

func orNull(convert unaryFunc) unaryFunc {
	return func(c cell) (cell, error) {
		if c, err := convert(c); err == nil {
			return c, nil
		}
		return cell{}, nil
	}
}
