package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/internal/headroom"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/internal/sql/syntax"
	"github.com/hfmt/hfmt/record"
)

const (
	// addressSpace is the most that SQLite can address. It is reserved, not used.
	addressSpace = 1<<32 - 1
	// mostCached is what SQLite sorts in memory before it spills to a file.
	mostCached = 32 << 20
)

// connection is one use of SQLite. One goroutine uses it at a time.
type connection struct {
	*query
	db      *sqlite3.Conn
	ctx     context.Context
	plans   []*plan // by the number that SQLite knows them by
	copies  map[copyKey]*tableCopy
	summary *summary     // that stands in for the scan, or nil
	rest    record.Value // what follows the columns in the latest row
	// modifierTrial is prepared when a date first has a modifier.
	modifierTrial *sqlite3.Stmt
	// fault is the error behind SQLite's, which keeps only the words.
	fault error
}

func connect(ctx context.Context, q *query) (*connection, error) {
	space := min(addressSpace, headroom.Left()/3) // the rest is for the scans
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, space), ":memory:")
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	c := &connection{query: q, db: db, ctx: ctx, copies: map[copyKey]*tableCopy{}}
	db.SetInterrupt(ctx)
	cache := min(cmp.Or(q.Memory, shuffle.DefaultMemory)/16, space/8, mostCached)
	err = errors.Join(
		db.Exec(fmt.Sprintf("PRAGMA case_sensitive_like=ON; PRAGMA temp_store=FILE; PRAGMA cache_size=-%d", cache>>10)),
		db.SetAuthorizer(c.authorize),
		keepPlans(db),
		c.defineFunctions(),
	)
	for _, t := range q.tables {
		declare := func(*sqlite3.Conn, string, string, string, ...string) (*virtualTable, error) {
			return &virtualTable{c, t}, c.fail(t.declare(c))
		}
		err = errors.Join(err, sqlite3.CreateModule(db, t.Name, nil, declare)) //nolint:staticcheck // its successor needs Go 1.27
	}
	if err != nil {
		c.close()
		return nil, c.explain(err)
	}
	return c, nil
}

// keepPlans makes the program that runs the one that was traced, whatever values its parameters get.
func keepPlans(db *sqlite3.Conn) error {
	_, err := db.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true)
	return err
}

// authorize allows reading and nothing else. A row's number is no column, and a sorted scan has none.
func (c *connection) authorize(action sqlite3.AuthorizerActionCode, from, column, _, _ string) sqlite3.AuthorizerReturnCode {
	hasColumn := func(t *table) bool { return t.Name == from && slices.Contains(t.columnNames(), column) }
	isRowID := func(word string) bool {
		return slices.Contains([]string{"rowid", "_rowid_", "oid"}, syntax.Unquote(word))
	}
	switch {
	case action == sqlite3.AUTH_SELECT, action == sqlite3.AUTH_FUNCTION, action == sqlite3.AUTH_RECURSIVE,
		action == sqlite3.AUTH_READ && (column != "ROWID" || slices.ContainsFunc(c.tables, hasColumn)):
		return sqlite3.AUTH_OK
	case action == sqlite3.AUTH_READ && !slices.ContainsFunc(c.text.Words, isRowID):
		return sqlite3.AUTH_IGNORE // SQLite itself asks for it, in a join in parentheses
	default:
		return sqlite3.AUTH_DENY
	}
}

func (c *connection) close() {
	_ = c.modifierTrial.Close() // it only reads
	_ = c.db.Close()            // it holds only temporary data
	for _, kept := range c.copies {
		kept.close()
	}
}

// fail keeps the first error that is handed to SQLite.
func (c *connection) fail(err error) error {
	if err != nil && c.fault == nil {
		c.fault = err
	}
	return err
}

// explain returns the reason for an error from SQLite.
func (c *connection) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause := cmp.Or(context.Cause(c.ctx), c.fault); cause != nil {
		return cause
	}
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	switch {
	case errors.Is(err, sqlite3.AUTH) && strings.Contains(message, "ROWID"):
		return record.Errorf(record.ErrUsage, "tables have no rowid; row_number() OVER () numbers rows")
	case errors.Is(err, sqlite3.AUTH):
		return record.Errorf(record.ErrUsage, "a query can only read the tables that it is given")
	case message == "Recursion limit", strings.HasPrefix(message, "Expression tree is too large"):
		return record.Errorf(record.ErrUsage, "the query is nested too deeply, or chains too many operators; group a long chain, as in (a + b) + (c + d)")
	case errors.Is(err, sqlite3.TOOBIG):
		return record.Errorf(record.ErrLimit, "a value or a row is over 1 GB, which SQLite cannot hold")
	case errors.Is(err, sqlite3.FULL), errors.Is(err, sqlite3.IOERR), errors.Is(err, sqlite3.CANTOPEN):
		return fmt.Errorf("spilling to a temporary file: %s; set TMPDIR to a place with room", message)
	default:
		return errors.New(message)
	}
}

// catchOutOfMemory is deferred around calls of SQLite, whose binding panics when an allocation fails.
func catchOutOfMemory(err *error) {
	switch cause := recover(); {
	case cause == nil:
	case cause == syscall.ENOMEM, fmt.Sprint(cause) == "sqlite3: out of memory":
		*err = record.Errorf(record.ErrLimit, "the query needs more memory than SQLite can hold at once: 4 GB, or a third of what 'ulimit -v' leaves")
	default:
		panic(cause)
	}
}

func (c *connection) prepare(text string) (*sqlite3.Stmt, error) {
	stmt, _, err := c.db.Prepare(text)
	switch {
	case err == nil:
		return stmt, nil
	case c.fault != nil || c.ctx.Err() != nil:
		return nil, c.explain(err)
	default:
		message := c.explain(err).Error()
		return nil, record.Errorf(record.ErrUsage, "%s%s", message, c.choices(message))
	}
}

// choices lists what a name that was not found could have been.
func (c *connection) choices(message string) string {
	var names []string
	for _, t := range c.tables {
		if strings.HasPrefix(message, "no such table") {
			names = append(names, t.Name)
		} else if strings.HasPrefix(message, "no such column") && t.columns != nil {
			names = append(names, fmt.Sprintf("%s(%.500s)", t.Name, strings.Join(t.columnNames(), ", ")))
		}
	}
	if names == nil {
		return ""
	}
	return "; the query has " + strings.Join(names, ", ")
}

// readSignature learns the names of the results and of the parameters, from the statement as it was written.
func (c *connection) readSignature() error {
	stmt, err := c.prepare(c.text.ForSQLite())
	if err != nil {
		return err
	}
	defer stmt.Close() //nolint:errcheck // it never ran
	names := make([]string, stmt.ColumnCount())
	for i := range names {
		names[i] = stmt.ColumnName(i)
	}
	c.names = distinctNames(names)
	c.bound, err = matchParameters(stmt, c.Parameters)
	return err
}
