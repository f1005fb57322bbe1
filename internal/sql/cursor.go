package sql

import (
	"io"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/record"
)

// cursor is SQLite's place in a table. Its exported methods are [sqlite3.VTabCursor].
type cursor struct {
	c      *connection
	plan   *plan
	rows   rowReader // nil at the end
	lookup copyReader
	values []record.Value // by column
	number int64
}

// Open returns a cursor.
func (v *virtualTable) Open() (sqlite3.VTabCursor, error) {
	return &cursor{c: v.c, values: make([]record.Value, len(v.table.columns))}, nil
}

// Filter starts a scan. One that is likely to be repeated reads a copy of the table.
func (cur *cursor) Filter(number int, _ string, args ...sqlite3.Value) error {
	cur.endScan()
	p := cur.c.plans[number]
	cur.plan = p
	if p.scans++; len(p.order) == 0 && p.table.rescanned && (p.scans > 1 || len(p.keys) > 0) && !cur.c.plain {
		if err := cur.lookup.start(cur.c, p, args); err != nil {
			return cur.c.fail(err)
		}
		cur.rows = &cur.lookup
	} else {
		rows, err := cur.c.scan(p)
		if err != nil {
			return cur.c.fail(err)
		}
		cur.rows = rows
	}
	return cur.Next()
}

func (cur *cursor) Next() error {
	row, number, err := cur.rows.next()
	if err != nil {
		if cur.endScan(); err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return nil
		}
		return cur.c.fail(err)
	}
	cur.number = number
	v := row.First()
	for _, column := range cur.plan.columns {
		cur.values[column], v = v, v.Next()
	}
	return nil
}

func (cur *cursor) EOF() bool { return cur.rows == nil }

func (cur *cursor) Column(call sqlite3.Context, n int) error {
	storedCell(cur.values[n]).giveTo(call)
	return nil
}

func (cur *cursor) RowID() (int64, error) { return cur.number, nil }

func (cur *cursor) Close() error {
	cur.endScan()
	return nil
}

func (cur *cursor) endScan() {
	if cur.rows != nil {
		cur.rows.close()
		cur.rows = nil
	}
}
