package sql

import (
	"io"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/record"
)

// cursor is SQLite's place in a table. Its exported methods are [sqlite3.VTabCursor].
type cursor struct {
	c       *connection
	columns []int     // that a row has
	rows    rowReader // nil at the end
	lookup  copyReader
	values  []record.Value // by column
	number  int64
}

// Open returns a cursor.
func (v *virtualTable) Open() (sqlite3.VTabCursor, error) {
	return &cursor{c: v.c, values: make([]record.Value, len(v.table.columns))}, nil
}

func (cur *cursor) Filter(number int, _ string, args ...sqlite3.Value) error {
	cur.endScan()
	rows, err := cur.start(cur.c.plans[number], args)
	if err != nil {
		return cur.c.fail(err)
	}
	cur.rows = rows
	return cur.Next()
}

// start begins a scan. One that is likely to be repeated reads a copy of the table.
func (cur *cursor) start(p *plan, args []sqlite3.Value) (rowReader, error) {
	cur.columns = p.columns
	switch p.scans++; {
	case cur.c.summary != nil:
		cur.columns = cur.c.summary.keys
		return cur.c.summarize(cur.c.summary)
	case len(p.order) == 0 && p.table.rescanned && (p.scans > 1 || len(p.keys) > 0) && !cur.c.plain:
		return &cur.lookup, cur.lookup.start(cur.c, p, args)
	default:
		return cur.c.scan(p)
	}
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
	for _, column := range cur.columns {
		cur.values[column], v = v, v.Next()
	}
	cur.c.rest = v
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
