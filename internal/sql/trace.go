package sql

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hfmt/hfmt/record"
)

// use is a set of things that a query does with values.
type use uint8

const (
	neededAsNumber use = 1 << iota // where digits in text would be in the wrong order, or be no number
	inRange                        // of a window's frame, which SQLite computes in floats
	metByNumbers                   // in a comparison of SQLite's own, which does not take text for the number that it spells
	amongNumbers                   // in a sort or a set, where SQLite keeps the two apart
	metByDates                     // in a comparison of SQLite's own
)

// trace is what a program does with each origin of values, on any path through it.
type trace struct {
	program
	successors [][]int
	text       *statement
	plans      []*plan
	bound      []boundValue
	tables     map[int]*table // by cursor

	uses         map[*origin]use
	results      []origins
	exactResults origins // of decimal_sum and its kin

	made    map[int]*origin // by the instruction at an address
	cursors map[int]*contents
	changed bool
}

// registers holds the origins of what may be in each register.
type registers map[int]origins

// contents is what one of SQLite's own tables or sorters may hold.
type contents struct {
	row        origin
	collations []string // of its keys
	register   int      // that holds its one row, if it is a pseudo-table
}

func (c *connection) trace() (*trace, error) {
	p, err := c.compile(c.text.translated)
	if err != nil {
		return nil, err
	}
	tr := &trace{
		program: p, successors: p.successors(), text: c.text, plans: c.plans, bound: c.bound,
		tables: map[int]*table{}, uses: map[*origin]use{}, made: map[int]*origin{}, cursors: map[int]*contents{},
	}
	for _, at := range p.find("VFilter") {
		if plan := tr.planAt(at); plan != nil {
			tr.tables[p[at].p1] = plan.table
		}
	}
	return tr, tr.run()
}

// planAt returns the plan of a VFilter, or nil if it scans one of SQLite's own functions, such as json_each.
func (tr *trace) planAt(at int) *plan {
	if n, err := strconv.Atoi(tr.program[at].p4); err == nil && n < len(tr.plans) {
		return tr.plans[n]
	}
	return nil
}

// run follows every path until no register or cursor gains an origin.
func (tr *trace) run() error {
	const mostHeld = 10e6 // registers at all branches together, which grow with the square of a statement's size
	entries := make([]registers, len(tr.program))
	entries[0] = registers{}
	isEntry := make([]bool, len(tr.program))
	for at, next := range tr.successors {
		for _, to := range next {
			isEntry[to] = isEntry[to] || to != at+1
		}
	}
	for tr.changed = true; tr.changed; {
		tr.changed = false
		var r registers // nil: no path falls through to here
		held := 0
		for at, next := range tr.successors {
			if entries[at] != nil {
				r = maps.Clone(entries[at])
				if held += len(r); held > mostHeld {
					return errTooLarge()
				}
			}
			if r == nil {
				continue
			}
			tr.step(at, r)
			for _, to := range next {
				if isEntry[to] && r.mergeInto(&entries[to]) && to <= at {
					tr.changed = true
				}
			}
			if !slices.Contains(next, at+1) {
				r = nil
			}
		}
	}
	return nil
}

func (r registers) mergeInto(entry *registers) (grew bool) {
	if *entry == nil {
		*entry = maps.Clone(r)
		return true
	}
	for n, held := range r {
		if all := (*entry)[n].with(held); len(all) > len((*entry)[n]) {
			(*entry)[n], grew = all, true
		}
	}
	return grew
}

func (r registers) span(first, count int) []origins {
	span := make([]origins, count)
	for i := range span {
		span[i] = r[first+i]
	}
	return span
}

// extend adds the origins of a row's fields to those of others.
func (tr *trace) extend(all *[]origins, row []origins) {
	for i, field := range row {
		if i == len(*all) {
			*all = append(*all, nil)
		}
		if more := (*all)[i].with(field); len(more) > len((*all)[i]) {
			(*all)[i], tr.changed = more, true
		}
	}
}

func (tr *trace) mark(values origins, u use) {
	for _, o := range values {
		tr.uses[o] |= u
	}
}

func (tr *trace) madeAt(at int) *origin {
	if tr.made[at] == nil {
		tr.made[at] = &origin{typ: anything[0].typ}
	}
	return tr.made[at]
}

func (tr *trace) cursor(n int) *contents {
	if tr.cursors[n] == nil {
		tr.cursors[n] = &contents{row: origin{typ: anything[0].typ}}
	}
	return tr.cursors[n]
}

// scans returns the addresses at which a scan of t starts.
func (tr *trace) scans(t *table) []int {
	return slices.DeleteFunc(tr.find("VFilter"), func(at int) bool { return tr.tables[tr.program[at].p1] != t })
}

func (tr *trace) rescans(t *table) bool {
	scans := tr.scans(t)
	return len(scans) > 1 || len(scans) == 1 && tr.repeats(tr.successors, scans[0])
}

func (tr *trace) reads(t *table, column int) bool {
	return slices.ContainsFunc(tr.scans(t), func(at int) bool { return slices.Contains(tr.planAt(at).columns, column) })
}

// refusal returns an error if the program would give a wrong answer unseen.
func (tr *trace) refusal() error {
	for _, kind := range []record.Kind{record.Decimal, record.String, record.Date, record.Time, record.Timestamp} {
		if name, found := tr.first(inRange, kind); found {
			return record.Errorf(record.ErrUsage, "a RANGE with an offset needs integers or floats, and %s is a %s; "+
				"order by CAST(x AS REAL), julianday(x) or unixepoch(x)", name, kind)
		}
	}
	if name, found := tr.first(metByNumbers, record.String); found {
		return record.Errorf(record.ErrUsage, "the column %s is text, and is joined with numbers; write CAST(%[1]s AS INTEGER), or give it a type with --columns", name)
	}
	if name, found := tr.first(amongNumbers, record.String); found {
		return record.Errorf(record.ErrUsage, "the column %s is text, and is sorted or grouped together with numbers; "+
			"write CAST(%[1]s AS REAL), or make the numbers text", name)
	}
	if name, found := tr.first(metByDates, record.Timestamp); found {
		return record.Errorf(record.ErrUsage, "the column %s has timestamps, and is joined with dates; write the condition with ON", name)
	}
	return nil
}

// first returns the first name among the origins of a kind that have a use.
func (tr *trace) first(u use, kind record.Kind) (name string, found bool) {
	for o, uses := range tr.uses {
		if uses&u != 0 && o.typ.Kind == kind && o.name != "" && (!found || o.name < name) {
			name, found = o.name, true
		}
	}
	return name, found
}
