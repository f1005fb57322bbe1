package sql

import (
	"slices"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// The letters that stand for affinities in an instruction.
const (
	blobAffinity = 'A' + iota
	textAffinity

	affinityBits = 0x47
)

// step applies one instruction to the registers.
func (tr *trace) step(at int, r registers) {
	switch in := tr.program[at]; in.op {
	case "Integer", "Int64", "Count", "Sequence", "NewRowid", "Rowid", "IdxRowid", "ZeroOrNull":
		r[in.p2] = anInteger
	case "Real":
		r[in.p2] = aFraction
	case "String8", "String":
		if r[in.p2] = aString; tr.text.long[in.p4] != nil {
			r[in.p2] = origins{tr.text.long[in.p4]}
		}
	case "Variable":
		r[in.p2] = origins{tr.bound[in.p1-1].origin}
	case "Blob":
		r[in.p2] = aBlob
	case "Null", "BeginSubrtn":
		for n := in.p2; n <= max(in.p2, in.p3); n++ {
			delete(r, n)
		}
	case "SCopy", "IntCopy":
		r[in.p2] = r[in.p1]
	case "Copy":
		r.copy(in.p1, in.p2, in.p3+1)
	case "Move":
		r.copy(in.p1, in.p2, in.p3)
	case "ResultRow":
		tr.extend(&tr.results, r.span(in.p1, in.p2))
	case "Function", "PureFunc":
		r[in.p3] = tr.call(at, r)
	case "AggStep", "AggStep1", "AggInverse":
		r[in.p3] = r[in.p3].with(tr.call(at, r))
	case "AggValue":
		r[in.p3] = r[in.p1]
	default:
		tr.operate(in, r)
		tr.store(at, r)
	}
}

func (r registers) copy(from, to, count int) {
	for i := range count {
		r[to+i] = r[from+i]
	}
}

// operate is step for SQL's operators.
func (tr *trace) operate(in instruction, r registers) {
	switch in.op {
	case "Add", "Subtract": // the query's own are functions
		tr.mark(r[in.p1].with(r[in.p2]), inRange)
		r[in.p3] = sameSort(r[in.p1].with(r[in.p2]))
	case "BitAnd", "BitOr", "ShiftLeft", "ShiftRight", "And", "Or":
		tr.mark(r[in.p1].with(r[in.p2]), neededAsNumber)
		r[in.p3] = anInteger
	case "Not", "BitNot", "IsTrue":
		tr.mark(r[in.p1], neededAsNumber)
		r[in.p2] = anInteger
	case "AddImm":
		r[in.p1] = anInteger
	case "Concat":
		r[in.p3] = aString
	case "Cast":
		r[in.p1] = cast(in.p2)
	case "Affinity":
		tr.applyAffinities(in.p4, r.span(in.p1, in.p2))
	case "Eq", "Ne", "Lt", "Le", "Gt", "Ge":
		tr.compare(in, r[in.p1], r[in.p3])
	case "Compare":
		for i := range in.p3 {
			tr.order(r[in.p1+i].with(r[in.p2+i]), decimalCollation) // its sorter has the collation
		}
	}
}

func (tr *trace) compare(in instruction, a, b origins) {
	affinity, both := in.p5&affinityBits, a.with(b)
	if !strings.HasPrefix(in.p4, decimalCollation) || affinity > textAffinity || affinity < textAffinity && !both.allDigits() {
		tr.mark(both, neededAsNumber)
	}
	if in.op == "Eq" || in.op == "Ne" {
		tr.match(a, b, affinity <= textAffinity)
	}
}

// match notes an equality of different types, as USING leaves it, or a translation that keeps a lookup.
func (tr *trace) match(a, b origins, asText bool) {
	for range 2 {
		if a, b = b, a; a.are(record.Date) {
			tr.mark(b, metByDates)
		} else if asText && len(a) > 0 && a.all((*origin).isNumeric) && b.are(record.String) {
			tr.mark(b, metByNumbers)
		}
	}
}

// cast is for the three casts that a translation leaves.
func cast(affinity int) origins {
	switch affinity {
	case blobAffinity:
		return aBlob
	case textAffinity:
		return aString
	default:
		return anInteger
	}
}

func (tr *trace) applyAffinities(letters string, values []origins) {
	for i := range min(len(letters), len(values)) {
		if letters[i] > textAffinity {
			tr.mark(values[i], neededAsNumber)
		}
	}
}

// order notes that values are put in order under a collation, with no conversion.
func (tr *trace) order(values origins, collation string) {
	if slices.ContainsFunc(values, (*origin).isNumber) {
		tr.mark(values, amongNumbers)
	}
	if !strings.Contains(collation, decimalCollation) || !values.allDigits() {
		tr.mark(values, neededAsNumber)
	}
}

// store is step for rows, and the tables that hold them.
func (tr *trace) store(at int, r registers) {
	switch in := tr.program[at]; in.op {
	case "VColumn":
		if r[in.p3] = anything; tr.tables[in.p1] != nil {
			r[in.p3] = origins{tr.tables[in.p1].columns[in.p2]}
		}
	case "OpenEphemeral", "SorterOpen": // P4 is such as "k(2,B,-decimal)"
		tr.cursor(in.p1).collations = strings.Split(in.p4, ",")[1:]
	case "OpenDup":
		tr.cursors[in.p1] = tr.cursor(in.p2)
	case "OpenPseudo":
		tr.cursor(in.p1).register = in.p2
	case "MakeRecord":
		tr.applyAffinities(in.p4, r.span(in.p1, in.p2))
		tr.extend(&tr.madeAt(at).fields, r.span(in.p1, in.p2))
		r[in.p3] = origins{tr.madeAt(at)}
	case "Insert", "IdxInsert", "SorterInsert":
		into := tr.cursor(in.p1)
		for _, row := range r[in.p2] {
			tr.extend(&into.row.fields, row.fields)
		}
		for i := range min(len(into.collations), len(into.row.fields)) {
			tr.order(into.row.fields[i], into.collations[i])
		}
	case "Found", "NotFound", "SeekGE", "SeekGT", "SeekLE", "SeekLT":
		tr.probe(tr.cursor(in.p1), r.span(in.p3, atoi(in.p4)))
	case "SorterData", "RowData":
		r[in.p2] = origins{&tr.cursor(in.p1).row}
	case "Column":
		r[in.p3] = tr.column(tr.cursor(in.p1), in.p2, r)
	}
}

// probe notes that keys are looked up. The keys that are there may have been turned into text for it.
func (tr *trace) probe(in *contents, keys []origins) {
	for i, key := range keys {
		if i < len(in.row.fields) {
			tr.match(key, in.row.fields[i], false)
		}
		if i < len(in.collations) && strings.Contains(in.collations[i], decimalCollation) {
			tr.order(key, decimalCollation)
		} else if tr.mark(key, neededAsNumber); i < len(in.row.fields) {
			tr.mark(in.row.fields[i], neededAsNumber)
		}
	}
}

func (tr *trace) column(from *contents, n int, r registers) (values origins) {
	rows := origins{&from.row}
	if from.register != 0 {
		rows = slices.Concat(rows, r[from.register])
	}
	for _, row := range rows {
		if n < len(row.fields) {
			values = values.with(row.fields[n])
		}
	}
	return values
}
