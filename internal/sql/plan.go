package sql

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/internal/sql/syntax"
	"github.com/hfmt/hfmt/record"
)

// What SQLite is told of every table, whose real number of rows is not known.
const (
	nominalRows = 1_000_000
	lookupCost  = 20
	// mostConditions is how many conditions SQLite agrees not to check again.
	mostConditions = 16
)

// plan is one way to scan a table.
type plan struct {
	table   *table
	columns []int // that SQLite or a filter uses, which make up a row of cells
	filters []filter
	keys    []lookupKey // whose values SQLite gives at the start of each scan
	order   []sqlite3.IndexOrderBy
	grouped bool // the order is for GROUP BY
	scans   int  // begun so far
}

// filter compares a column with a constant that SQLite would not convert.
type filter struct {
	column   int
	op       sqlite3.IndexConstraintOp
	constant cell
}

type lookupKey struct {
	column    int
	argument  int
	folds     bool // the collation ignores letter case or trailing spaces
	findsNull bool // the operator is IS
}

// virtualTable is a table as one connection sees it.
type virtualTable struct {
	c     *connection
	table *table
}

// BestIndex offers SQLite a plan for the given conditions and order.
func (v *virtualTable) BestIndex(info *sqlite3.IndexInfo) error {
	p := &plan{table: v.table}
	for i := range v.table.columns {
		if info.ColumnsUsed>>min(i, 63)&1 != 0 { // the last bit stands for all later columns
			p.columns = append(p.columns, i)
		}
	}
	if !v.c.plain {
		p.takeConditions(info)
		p.takeOrder(info, slices.Contains(v.c.text.Words, "order"))
	}
	info.EstimatedCost, info.EstimatedRows = nominalRows, nominalRows
	if len(p.keys) > 0 {
		// Lookups need a copy of the table, so they are dearer in a larger one.
		info.EstimatedCost, info.EstimatedRows = float64(lookupCost*(1+v.table.rank))/float64(len(p.keys)), 2
	}
	info.IdxNum, info.IdxStr = len(v.c.plans), strconv.Itoa(len(v.c.plans))
	v.c.plans = append(v.c.plans, p)
	return nil
}

func (p *plan) takeConditions(info *sqlite3.IndexInfo) {
	for i, condition := range info.Constraint {
		if !condition.Usable || condition.Column < 0 || condition.Op > sqlite3.INDEX_CONSTRAINT_IS || info.In(i, -1) {
			continue
		}
		argument, binary := len(p.filters)+len(p.keys), syntax.Fold(info.Collation(i)) == "binary"
		f := filter{column: condition.Column, op: condition.Op}
		constant, err := info.RHSValue(i)
		if err == nil {
			f.constant = cellOf(constant)
			f.constant.bytes = bytes.Clone(f.constant.bytes)
		}
		switch {
		case i < mostConditions && argument < mostConditions && f.isExact(p.table.columns[f.column], binary):
			p.filters = append(p.filters, f)
			info.ConstraintUsage[i] = sqlite3.IndexConstraintUsage{ArgvIndex: argument + 1, Omit: true}
		case err != nil && (f.op == sqlite3.INDEX_CONSTRAINT_EQ || f.op == sqlite3.INDEX_CONSTRAINT_IS):
			p.keys = append(p.keys, lookupKey{f.column, argument, !binary, f.op == sqlite3.INDEX_CONSTRAINT_IS})
			info.ConstraintUsage[i].ArgvIndex = argument + 1
		default:
			continue
		}
		p.need(f.column)
	}
}

func (p *plan) need(column int) {
	if !slices.Contains(p.columns, column) {
		p.columns = append(p.columns, column)
	}
}

// takeOrder sorts on every core, where SQLite would on one. It leaves SQLite what that
// does in little memory: DISTINCT, ORDER BY with a LIMIT, and the order that it would like for max.
func (p *plan) takeOrder(info *sqlite3.IndexInfo, hasOrderBy bool) {
	const sorted, grouped = 0, 1
	limited := slices.ContainsFunc(info.Constraint, func(c sqlite3.IndexConstraint) bool { return c.Op == sqlite3.INDEX_CONSTRAINT_LIMIT })
	if wish := info.Distinct(); len(info.OrderBy) == 0 || len(p.keys) > 0 || wish != grouped && (wish != sorted || limited || !hasOrderBy) {
		return
	}
	p.order, p.grouped, info.OrderByConsumed = info.OrderBy, info.Distinct() == grouped, true
	for _, term := range p.order {
		p.need(term.Column)
	}
}

// isExact reports whether passes gives SQLite's answer, whatever affinity the constant has.
func (f *filter) isExact(column *origin, binary bool) bool {
	switch f.op {
	case sqlite3.INDEX_CONSTRAINT_ISNULL, sqlite3.INDEX_CONSTRAINT_ISNOTNULL:
		return true
	case sqlite3.INDEX_CONSTRAINT_EQ, sqlite3.INDEX_CONSTRAINT_LT, sqlite3.INDEX_CONSTRAINT_LE,
		sqlite3.INDEX_CONSTRAINT_GT, sqlite3.INDEX_CONSTRAINT_GE:
	case sqlite3.INDEX_CONSTRAINT_NE:
		// SQLite reports the wrong collation for <>, which matters only between texts.
		binary = column.isNumeric() && binary
	default:
		return false
	}
	if f.constant.kind == record.String {
		return binary && (column.isText() || column.isNumeric() && string(f.constant.bytes) == notANumber)
	}
	return f.constant.isNumber() && column.isNumeric()
}

func (f *filter) passes(c cell) bool {
	if c.kind == record.Null {
		return f.op == sqlite3.INDEX_CONSTRAINT_ISNULL
	}
	switch order := c.compare(f.constant); f.op {
	case sqlite3.INDEX_CONSTRAINT_EQ:
		return order == 0
	case sqlite3.INDEX_CONSTRAINT_NE:
		return order != 0
	case sqlite3.INDEX_CONSTRAINT_LT:
		return order < 0
	case sqlite3.INDEX_CONSTRAINT_LE:
		return order <= 0
	case sqlite3.INDEX_CONSTRAINT_GT:
		return order > 0
	case sqlite3.INDEX_CONSTRAINT_GE:
		return order >= 0
	default:
		return f.op == sqlite3.INDEX_CONSTRAINT_ISNOTNULL
	}
}
