// Package sql runs a query on embedded SQLite, over tables that are engine sources.
//
// Each table is a virtual table. Other cores decode, filter and sort its rows, and
// SQLite does the rest. SQLite has fewer types than records do, so the query's compiled
// program is traced first, to learn which columns reach each result and each operator.
// That gives the result its types, and lets the statement be translated where SQLite
// would compute or compare otherwise than Spark.
package sql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/internal/sql/syntax"
	"github.com/hfmt/hfmt/record"
)

// Table is an input of a query.
type Table struct {
	Name string
	// Size is about how many bytes the table has, or -1. A join streams the larger side.
	Size int64
	// Open returns the records. It is called with nil if the query names the table, and then
	// once more with the columns that are used; it may leave the others null.
	Open func(only []string) (*engine.Source, error)
}

// Options are what a query is given besides its tables.
type Options struct {
	shuffle.Options
	Parameters []Parameter
	// plain leaves all the work to SQLite, for tests to compare with.
	plain bool
}

// query is a statement, and all that is known of it before it runs.
type query struct {
	Options
	text   *statement
	tables []*table
	names  []string     // of the result's columns
	bound  []boundValue // for each parameter of the statement
	trace  *trace
}

// Query checks one SELECT statement, and returns its result. The statement runs each time the
// source does. A mistake in it is [record.ErrUsage].
func Query(ctx context.Context, text string, tables []Table, opts Options) (_ *engine.Source, err error) {
	defer catchOutOfMemory(&err)
	q, err := prepareQuery(ctx, text, tables, opts)
	if err != nil {
		return nil, err
	}
	if src := q.withoutSQLite(); src != nil {
		return src, nil
	}
	return q.result(), nil
}

func prepareQuery(ctx context.Context, text string, tables []Table, opts Options) (_ *query, err error) {
	q := &query{Options: opts}
	if q.text, err = parseStatement(text); err != nil {
		return nil, err
	}
	if q.tables, err = newTables(tables); err != nil {
		return nil, err
	}
	for settled := false; !settled; {
		if settled, err = q.study(ctx); err != nil {
			return nil, err
		}
	}
	if err := q.trace.refusal(); err != nil {
		return nil, err
	}
	for _, t := range q.tables {
		if err := t.open(q.trace); err != nil {
			return nil, err
		}
	}
	return q, nil
}

// study traces the statement, and reports whether it can run as it stands. If not, it has been adjusted.
func (q *query) study(ctx context.Context) (settled bool, err error) {
	c, err := connect(ctx, q)
	if err != nil {
		return false, err
	}
	defer c.close()
	if q.names == nil {
		if err := c.readSignature(); err != nil {
			return false, err
		}
		if err := c.probe(); err != nil {
			return false, err
		}
	}
	if err := q.translate(false); err != nil {
		return false, err
	}
	if q.trace, err = c.trace(); err != nil {
		return false, err
	}
	settled = !q.text.unquoteWhereNeeded(q.trace)
	for _, t := range q.tables {
		for _, column := range t.columns {
			if column.asDigits && q.trace.uses[column]&neededAsNumber != 0 {
				column.asDigits, settled = false, false
			}
		}
	}
	return settled, nil
}

// probe learns the types that the translation depends on, from a program that is traced and never run.
func (c *connection) probe() error {
	err := c.translate(true)
	for name := range c.text.probes {
		err = cmp.Or(err, c.db.CreateFunction(name, 1, functionFlags, func(sqlite3.Context, ...sqlite3.Value) {}))
	}
	if err == nil && len(c.text.probes) > 0 {
		_, err = c.trace()
	}
	return err
}

func newTables(inputs []Table) ([]*table, error) {
	tables := make([]*table, len(inputs))
	for i, in := range inputs {
		sameName := func(other Table) bool { return syntax.Fold(other.Name) == syntax.Fold(in.Name) }
		if in.Name == "" || strings.ContainsRune(in.Name, 0) {
			return nil, record.Errorf(record.ErrUsage, "%q cannot name a table", in.Name)
		} else if slices.ContainsFunc(inputs[:i], sameName) {
			return nil, record.Errorf(record.ErrUsage, "two tables are named %q", in.Name)
		}
		tables[i] = &table{Table: in}
		for _, other := range inputs {
			if uint64(other.Size) < uint64(in.Size) { // an unknown size is the largest
				tables[i].rank++
			}
		}
	}
	return tables, nil
}

// distinctNames numbers the names that repeat an earlier one: id, id_2.
func distinctNames(names []string) []string {
	written, taken := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		written[syntax.Fold(name)] = true
	}
	distinct := make([]string, len(names))
	for i, name := range names {
		distinct[i] = name
		for n := 2; taken[syntax.Fold(distinct[i])] || n > 2 && written[syntax.Fold(distinct[i])]; n++ {
			distinct[i] = fmt.Sprintf("%s_%d", name, n)
		}
		taken[syntax.Fold(distinct[i])] = true
	}
	return distinct
}
