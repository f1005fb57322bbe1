// Package query runs SQL on Datasets, as Spark's createTempView and sql do.
//
// A table's columns come from its element type: a struct gives one for each field, a
// [dataset.Pair] gives key and value, and any other type gives value. The dialect is
// SQLite's, with Spark's arithmetic and comparisons; docs/sql.md says how types map to it.
// Only programs that import this package link SQLite.
package query

import (
	"reflect"
	"strings"
	"sync"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/lazy"
	"github.com/hfmt/hfmt/internal/sql"
	"github.com/hfmt/hfmt/record"
)

// Input is a [Table] or a [Param] of a query.
type Input struct {
	name  string
	table *lazy.Node
	value record.Value
	err   error
}

// Table makes d the table with the given name, which may be any text.
// Of two tables that are joined, name the larger first: the other is copied for lookups.
func Table[T any](name string, d dataset.Dataset[T]) Input {
	return Input{name: name, table: lazy.Plan[T](d).Node()}
}

// Param gives :name a value, which is never read as SQL.
func Param[T any](name string, value T) Input {
	binding, err := bind.For[T]()
	if err != nil {
		return Input{err: err}
	}
	tree := new(record.Tree)
	ref, err := binding.Add(tree, &value)
	return Input{name: name, value: tree.Value(ref), err: err}
}

// Select describes the rows of one SELECT statement as elements of type T; nothing runs until an action.
// A struct takes the columns by name, as does a map. A [dataset.Pair] takes two columns, and
// any other type takes one. A mistake in the statement is a [record.ErrUsage] from the action.
func Select[T any](statement string, inputs ...Input) dataset.Dataset[T] {
	var parents []*lazy.Node
	var parameters []sql.Parameter
	var invalid error
	var names []string
	for _, in := range inputs {
		switch {
		case in.err != nil:
			invalid = in.err
		case in.table != nil:
			parents, names = append(parents, in.table), append(names, in.name)
		default:
			parameters = append(parameters, sql.Parameter{Name: in.name, Value: in.value})
		}
	}
	run := func(a *lazy.Action) (*engine.Source, error) {
		if invalid != nil {
			return nil, invalid
		}
		tables := make([]sql.Table, len(parents))
		for i, node := range parents {
			records := sync.OnceValues(func() (*engine.Source, error) { return node.Records(a) })
			tables[i] = sql.Table{Name: names[i], Size: int64(len(parents) - i), Open: func([]string) (*engine.Source, error) { return records() }}
		}
		rows, err := sql.Query(a.Ctx, statement, tables, sql.Options{Options: a.Budget(), Parameters: parameters})
		if err != nil || len(rows.Schema.Columns()) != width[T]() {
			return rows, err
		}
		return sql.Unnamed(rows), nil
	}
	rows := dataset.Dataset[T](lazy.Of[T](lazy.FromRecords(run, parents...)))
	return rows.With(dataset.Options{}) // so that a later query sees the columns of T, not of the statement
}

// width returns how many columns T takes by their place, or 0 if it takes them by name.
func width[T any]() int {
	t := reflect.TypeFor[T]()
	if t.PkgPath() == reflect.TypeFor[dataset.Options]().PkgPath() && strings.HasPrefix(t.Name(), "Pair[") {
		return 2
	}
	if binding, err := bind.For[T](); err != nil || binding.Type().Kind > record.List || t.Kind() == reflect.Interface {
		return 0
	}
	return 1
}
