package sql

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/shuffle"
	"github.com/hfmt/hfmt/record"
)

// summary stands in for a scan whose rows only go into simple aggregates of their columns. These
// are computed on every core. SQLite gets one row for each group, and its aggregates are
// replaced by a function that takes the finished values in turn.
type summary struct {
	scan       *plan
	keys       []int // the columns of GROUP BY
	aggregates []aggregate
}

type aggregate struct {
	function string
	column   int // or everyRow
}

const everyRow = -1

// groupingOpcodes keep track of groups. No condition or expression is made of them alone.
var groupingOpcodes = []string{"Compare", "Jump", "Gosub", "Move", "IfPos", "Integer", "CollSeq"}

// findSummary returns nil unless the program has one scan, and all of its aggregates suit a summary.
func (tr *trace) findSummary() *summary {
	starts, ends, steps := tr.find("VFilter"), tr.find("VNext"), tr.find("AggStep")
	if len(starts) != 1 || len(ends) != 1 || len(steps) == 0 || steps[0] < starts[0] || steps[len(steps)-1] > ends[0] {
		return nil
	}
	s := &summary{scan: tr.planAt(starts[0])}
	if s.scan == nil || s.scan.table.rescanned || !s.findKeys() {
		return nil
	}
	for at := starts[0] + 1; at < ends[0]; at++ {
		in := tr.program[at]
		switch step := tr.stepThatTakes(at); {
		case in.op == "AggStep" && in.p5 == 0 && in.p4 == "count(0)":
			s.aggregates = append(s.aggregates, aggregate{"count", everyRow})
		case step > 0:
			if !s.addAggregate(in, tr.program[step]) {
				return nil
			}
			at = step
		case in.op == "VColumn" && slices.Contains(s.keys, in.p2):
		case in.op == "If" && at > steps[len(steps)-1]: // it spares reading the keys again
		case !slices.Contains(groupingOpcodes, in.op):
			return nil
		}
	}
	return s
}

func (s *summary) findKeys() bool {
	for _, term := range s.scan.order {
		if s.keys = append(s.keys, term.Column); term.Desc || !s.scan.grouped || s.scan.table.columns[term.Column].asDigits {
			return false
		}
	}
	return true
}

// stepThatTakes returns the address of the AggStep whose one argument is loaded at an address, or 0.
func (tr *trace) stepThatTakes(at int) int {
	load, step := tr.program[at], at+1
	if in := tr.program[step]; in.op == "CollSeq" && strings.HasPrefix(in.p4, "BINARY") {
		step++
	}
	in := tr.program[step]
	if in.op == "AggStep" && in.p5 == 1 && (load.op == "VColumn" && load.p3 == in.p2 || load.op == "Integer" && load.p2 == in.p2) {
		return step
	}
	return 0
}

func (s *summary) addAggregate(load, step instruction) (suits bool) {
	a := aggregate{function: strings.TrimSuffix(step.p4, "(1)"), column: everyRow}
	kind := record.Null
	if load.op == "VColumn" {
		a.column, kind = load.p2, s.scan.table.columns[load.p2].typ.Kind
	}
	s.aggregates = append(s.aggregates, a)
	switch a.function {
	case "sum", "avg":
		return kind >= record.Bool && kind <= record.Float
	case "min", "max":
		return a.column != everyRow && !s.scan.table.columns[a.column].asDigits
	default:
		return a.function == "count"
	}
}

// replaceAggregates makes the connection use s. It comes before the statement is prepared.
func (c *connection) replaceAggregates(s *summary) (err error) {
	c.summary = s
	for _, a := range s.aggregates {
		newResult := func() sqlite3.AggregateFunction { return &finished{c: c, isCount: a.function == "count"} }
		err = errors.Join(err, c.db.CreateWindowFunction(a.function, 1, sqlite3.DETERMINISTIC, newResult))
		if a.function == "count" {
			err = errors.Join(err, c.db.CreateWindowFunction(a.function, 0, sqlite3.DETERMINISTIC, newResult))
		}
	}
	return err
}

// finished is an aggregate of one row, whose result is in that row.
type finished struct {
	c       *connection
	isCount bool
	result  cell
}

func (f *finished) Step(sqlite3.Context, ...sqlite3.Value) {
	f.result, f.c.rest = storedCell(f.c.rest), f.c.rest.Next()
	f.result.bytes = slices.Clone(f.result.bytes)
}

func (f *finished) Value(call sqlite3.Context) {
	if f.isCount {
		f.result.kind = record.Int // of no rows too
	}
	f.result.giveTo(call)
}

// summarize returns a row for each group, in the order of the keys: the keys, and then the aggregates.
func (c *connection) summarize(s *summary) (*stream, error) {
	pairs := s.scan.table.source.Then(nil, func() engine.Step {
		return (&summarizer{s, newSelector(s.scan, c.query.trace)}).toPairs
	})
	op := shuffle.Op{Group: shuffle.EachKey, Combiner: s.newCombiner, Partitions: 1}
	if len(s.keys) == 0 {
		op.Group = shuffle.All
	}
	groups, err := shuffle.Run(c.ctx, pairs, op, c.share())
	if err != nil {
		return nil, err
	}
	rows := c.startStream(groups.Source.Then(nil, func() engine.Step { return s.toRows }), func() *selector { return nil })
	rows.sorted = groups
	return rows, nil
}

type summarizer struct {
	*summary
	*selector
}

// toPairs is the step that gives each row its group's key, and a List of the aggregates' arguments.
func (s *summarizer) toPairs(b *record.Batch) (*record.Batch, error) {
	err := b.Decode()
	s.out.Derive(b)
	return &s.out, cmp.Or(s.each(b, s.addPair), err)
}

func (s *summarizer) addPair(row []record.Value) error {
	rows, keys := &s.out.Rows, s.summary.keys //nolint:staticcheck // the selector has keys too
	key := rows.Next()
	if len(keys) != 1 {
		rows.Begin(record.List, record.Plain)
	}
	for _, column := range keys {
		if err := s.addCell(row[column], column, cell.unsignedZero); err != nil {
			return err
		}
	}
	if len(keys) != 1 {
		rows.End(key, len(keys))
	}
	arguments, count := rows.Begin(record.List, record.Plain), 0
	for _, a := range s.aggregates {
		if a.column != everyRow {
			if err := s.addCell(row[a.column], a.column, cell.withNaN); err != nil {
				return err
			}
			count++
		}
	}
	rows.AddRecord(key, rows.End(arguments, count))
	return nil
}

func (s *summary) toRows(b *record.Batch) (*record.Batch, error) {
	rows := &b.Rows
	for _, group := range rows.Drain() {
		row := rows.Begin(record.List, record.Plain)
		if len(s.keys) == 1 {
			rows.Add(group.Key)
		} else if len(s.keys) > 1 {
			for key := range group.Key.Elements() {
				rows.Add(key)
			}
		}
		for result := range group.Value.Elements() {
			rows.Add(result)
		}
		rows.AddRecord(record.NoKey, rows.End(row, len(s.keys)+len(s.aggregates)))
	}
	return b, nil
}
