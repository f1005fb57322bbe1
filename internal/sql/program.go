package sql

import "slices"

// instruction is one step of a compiled statement: https://sqlite.org/opcode.html.
// Opcodes may change between versions of SQLite, and the tests of result types guard against that.
type instruction struct {
	op             string
	p1, p2, p3, p5 int
	p4             string
}

type program []instruction

// branches are the opcodes that go on to the next instruction, or to P2.
var branches = []string{
	"DecrJumpZero", "ElseEq", "Eq", "Filter", "Found", "Ge", "Gt", "IdxGE", "IdxGT", "IdxLE", "IdxLT", "If", "IfEmpty",
	"IfNoHope", "IfNot", "IfNotOpen", "IfNotZero", "IfNullRow", "IfPos", "IfSizeBetween", "IsNull", "IsType", "Last", "Le",
	"Lt", "MustBeInt", "Ne", "Next", "NoConflict", "NotExists", "NotFound", "NotNull", "Once", "Prev", "Rewind",
	"RowSetRead", "RowSetTest", "SeekGE", "SeekGT", "SeekLE", "SeekLT", "SeekRowid", "SeekScan", "SequenceTest", "Sort",
	"SorterCompare", "SorterNext", "SorterSort", "VFilter", "VNext",
}

func (c *connection) compile(text string) (p program, err error) {
	stmt, err := c.prepare("EXPLAIN " + text)
	if err != nil {
		return nil, err
	}
	for stmt.Step() {
		p = append(p, instruction{
			op: stmt.ColumnText(1), p1: stmt.ColumnInt(2), p2: stmt.ColumnInt(3), p3: stmt.ColumnInt(4),
			p4: stmt.ColumnText(5), p5: stmt.ColumnInt(6),
		})
	}
	return p, c.explain(stmt.Close())
}

// find returns the addresses of an opcode.
func (p program) find(op string) (addresses []int) {
	for at, in := range p {
		if in.op == op {
			addresses = append(addresses, at)
		}
	}
	return addresses
}

// successors returns, for each instruction, all that may run next.
func (p program) successors() [][]int {
	// By the register that holds the way back. A Yield with no P2 is inside the coroutine, and gives a row.
	next, calls, rows := make([][]int, len(p)), map[int][]int{}, map[int][]int{}
	for _, at := range slices.Concat(p.find("Gosub"), p.find("Yield")) {
		if in := p[at]; in.op == "Yield" && in.p2 == 0 {
			rows[in.p1] = append(rows[in.p1], at+1)
		} else {
			calls[in.p1] = append(calls[in.p1], at)
		}
	}
	// A window's last partition is flushed with no Gosub: the address of a call is loaded as a number.
	loaded := map[int][]int{}
	for _, at := range p.find("Integer") {
		loaded[p[at].p2] = append(loaded[p[at].p2], p[at].p1+1)
	}
	for at, in := range p {
		if in.op == "Return" {
			next[at] = slices.Clone(loaded[in.p1])
		} else if in.op == "Yield" && in.p2 != 0 {
			next[at] = slices.Clone(rows[in.p1])
		}
		for _, call := range calls[in.p1] {
			if in.op == "Return" || in.op == "Yield" && call != at {
				next[at] = append(next[at], call+1)
			} else if in.op == "EndCoroutine" {
				next[at] = append(next[at], p[call].p2)
			}
		}
		// Address 0 stands for no jump.
		next[at] = slices.DeleteFunc(append(next[at], in.ownSuccessors(at)...), func(to int) bool { return to <= 0 || to >= len(p) })
	}
	return next
}

func (in instruction) ownSuccessors(at int) []int {
	switch {
	case in.op == "Halt", in.op == "EndCoroutine", in.op == "Yield", in.op == "Return" && in.p3 == 0:
		return nil
	case in.op == "Init", in.op == "Goto", in.op == "Gosub":
		return []int{in.p2}
	case in.op == "Jump":
		return []int{in.p1, in.p2, in.p3}
	case in.op == "InitCoroutine" && in.p2 != 0:
		return []int{in.p2, in.p3}
	case in.op == "InitCoroutine":
		return []int{at + 1, in.p3}
	case slices.Contains(branches, in.op):
		return []int{at + 1, in.p2}
	default:
		return []int{at + 1}
	}
}

// repeats reports whether an instruction may lead back to itself.
func (p program) repeats(successors [][]int, start int) bool {
	type place struct {
		at     int
		called bool // inside a subroutine, which returns only to where it was called from
	}
	seen := map[place]bool{}
	for todo := []place{{at: start}}; len(todo) > 0; todo = todo[1:] {
		from, in := todo[0], p[todo[0].at]
		next := successors[from.at]
		switch {
		case in.op == "Gosub":
			next = []int{in.p2, from.at + 1}
		case in.op == "Return" && from.called:
			next = in.ownSuccessors(from.at)
		}
		for _, at := range next {
			if to := (place{at, from.called || in.op == "Gosub" && at == in.p2}); at == start {
				return true
			} else if !seen[to] {
				seen[to], todo = true, append(todo, to)
			}
		}
	}
	return false
}
