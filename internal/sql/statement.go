package sql

import (
	"slices"
	"strings"

	"github.com/hfmt/hfmt/internal/sql/syntax"
	"github.com/hfmt/hfmt/record"
)

// statement is a query as it was written, and as SQLite is given it.
type statement struct {
	*syntax.Tokens
	translated string
	// probes has, by the name of its probe, the origins of each operand whose type matters to the translation.
	probes map[string]origins
	// long has the numbers that SQLite would round, by their digits. They are given to it in quotes, or are nil.
	long map[string]*origin
}

// mostWords bounds the depth of the tree where SQLite's limit does not, as in 0 AND 0 AND 0, which it folds.
const mostWords = 1 << 20

func errTooLarge() error {
	return record.Errorf(record.ErrUsage, "the query is too large; put a long CASE or list of values in a file, and join that as a table")
}

func parseStatement(text string) (*statement, error) {
	s := &statement{Tokens: syntax.Split(text), probes: map[string]origins{}, long: map[string]*origin{}}
	switch {
	case strings.ContainsRune(text, 0):
		return nil, record.Errorf(record.ErrUsage, "the query has a NUL character; save it as UTF-8")
	case len(s.Words) == 0:
		return nil, record.Errorf(record.ErrUsage, "the query is empty")
	case len(s.Words) > mostWords:
		return nil, errTooLarge()
	case slices.Contains(s.Words, ";"):
		return nil, record.Errorf(record.ErrUsage, "a query is one statement, but this has several")
	case !slices.Contains([]string{"select", "with", "values"}, s.Words[0]):
		return nil, record.Errorf(record.ErrUsage, "a query only reads: it starts with SELECT, WITH or VALUES, not %.40q", s.Words[0])
	}
	if name, element, found := s.Subscript(); found {
		return nil, record.Errorf(record.ErrUsage, "%.40s[%.40s] is no element in SQLite; write %.40[1]s ->> %.40[2]s", name, element)
	}
	return s, nil
}

// quoteIfLong puts a number in quotes if SQLite would round it. One with an exponent is meant as a float.
func (s *statement) quoteIfLong(number *syntax.Node) {
	digits := strings.ReplaceAll(number.Text, "_", "")
	if strings.Trim(digits, "-0123456789.") != "" {
		return
	}
	var tree record.Tree
	value := tree.Value(tree.AddString(record.Plain, digits))
	exact, err := value.ToDecimal(nil, 0, 0)
	if err != nil || asNumber(tree.Value(tree.AddBytes(record.Decimal, record.Plain, exact))).kind != record.Null {
		return
	}
	digits = string(exact)
	if _, seen := s.long[digits]; !seen {
		scale, _ := value.DecimalScale()
		s.long[digits] = &origin{name: digits, typ: decimalType(len(digits), scale), asDigits: true}
	}
	if s.long[digits] != nil {
		number.Text = "'" + digits + "'"
	}
}

// unquoteWhereNeeded leaves a long number to SQLite if it meets floats or ordinary integers, and reports whether there was one.
func (s *statement) unquoteWhereNeeded(tr *trace) (changed bool) {
	for digits, number := range s.long {
		if tr.uses[number]&neededAsNumber != 0 {
			s.long[digits], changed = nil, true
		}
	}
	return changed
}
