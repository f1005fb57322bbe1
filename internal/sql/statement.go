package sql

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hfmt/hfmt/record"
)

// tokenPattern matches what SQLite takes as one token, closely enough to find calls and numbers.
var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	const blank, quoted = `\s+|--[^\n]*|/\*.*?(?:\*/|$)`, `'[^']*'|"[^"]*"|\[[^\]]*\]|` + "`[^`]*`"
	const number, word = `(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][-+]?\d+)?\w*`, `[\w$[:^ascii:]]+`
	return regexp.MustCompile(`(?s)(` + blank + `)|` + quoted + `|(` + number + `)|` + word + `|.`)
})

// statement is a query's text, with the few changes that keep its numbers exact.
type statement struct {
	written string
	tokens  []*token
}

type token struct {
	blank string // before it
	text  string
	// long is the origin of a number that SQLite would round, and that is given to it in quotes.
	long *origin
}

func parseStatement(text string) (*statement, error) {
	s, blank := &statement{written: text}, ""
	if strings.ContainsRune(text, 0) {
		return nil, record.Errorf(record.ErrUsage, "the query has a NUL character; save it as UTF-8")
	}
	for _, match := range tokenPattern().FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			blank += match[1]
			continue
		}
		s.tokens, blank = append(s.tokens, &token{blank: blank, text: match[0]}), ""
		if match[2] != "" {
			s.noteLongNumber()
		}
	}
	for len(s.tokens) > 0 && s.tokens[len(s.tokens)-1].text == ";" {
		s.tokens = s.tokens[:len(s.tokens)-1]
	}
	switch {
	case len(s.tokens) == 0:
		return nil, record.Errorf(record.ErrUsage, "the query is empty")
	case slices.ContainsFunc(s.tokens, func(t *token) bool { return t.text == ";" }):
		return nil, record.Errorf(record.ErrUsage, "a query is one statement, but this has several")
	case !slices.Contains([]string{"select", "with", "values"}, foldName(s.tokens[0].text)):
		return nil, record.Errorf(record.ErrUsage, "a query only reads: it starts with SELECT, WITH or VALUES, not %.40q", s.tokens[0].text)
	}
	return s, s.mendSpellings()
}

// noteLongNumber looks at the last token, which is a number. One with an exponent is meant as a float.
func (s *statement) noteLongNumber() {
	last := len(s.tokens) - 1
	number, signed := s.tokens[last], last > 0 && s.tokens[last-1].text == "-"
	digits := strings.ReplaceAll(number.text, "_", "")
	if strings.Trim(digits, "0123456789.") != "" {
		return
	}
	if signed {
		digits = "-" + digits
	}
	var tree record.Tree
	value := tree.Value(tree.AddString(record.Plain, digits))
	exact, err := value.ToDecimal(nil, 0, 0)
	if err != nil || asNumber(tree.Value(tree.AddBytes(record.Decimal, record.Plain, exact))).kind != record.Null {
		return
	}
	scale, _ := value.DecimalScale()
	number.long = &origin{name: string(exact), typ: decimalType(len(exact), scale), asDigits: true}
	if signed {
		s.tokens[last-1].text, number.text = "+", "-"+number.text
	}
}

func (s *statement) String() string {
	var text strings.Builder
	for _, t := range s.tokens {
		if text.WriteString(t.blank); t.long != nil {
			text.WriteString(" '" + t.long.name + "' ")
		} else {
			text.WriteString(t.text)
		}
	}
	return text.String()
}

// longNumbers returns the origins of the quoted numbers, by their digits.
func (s *statement) longNumbers() map[string]*origin {
	numbers := map[string]*origin{}
	for _, t := range s.tokens {
		if t.long != nil {
			numbers[t.long.name] = t.long
		}
	}
	return numbers
}

// unquoteWhereNeeded leaves a long number to SQLite if it meets floats or ordinary integers,
// and reports whether there was one. Arithmetic on a long integer stays, to be refused.
func (s *statement) unquoteWhereNeeded(tr *trace) (changed bool) {
	numbers := s.longNumbers()
	for _, t := range s.tokens {
		if t.long == nil {
			continue
		}
		if use := tr.uses[numbers[t.long.name]]; use&(computed|comparedAsNumber) != 0 || use&rounded != 0 && t.long.typ.Scale > 0 {
			t.long, changed = nil, true
		}
	}
	return changed
}

func (s *statement) has(keyword string) bool {
	return slices.ContainsFunc(s.tokens, func(t *token) bool { return foldName(t.text) == keyword })
}

// calls returns the tokens that name the function in a call.
func (s *statement) calls(function string) (names []*token) {
	for i := range s.tokens {
		if s.isCall(i, function) {
			names = append(names, s.tokens[i])
		}
	}
	return names
}

func (s *statement) isCall(i int, function string) bool {
	return i+1 < len(s.tokens) && s.tokens[i+1].text == "(" && foldName(strings.Trim(s.tokens[i].text, "\"`[]")) == function
}

// argumentCounts returns how many arguments the calls of a function have, if more than one.
func (s *statement) argumentCounts(function string) (counts []int) {
	for i := range s.tokens {
		if !s.isCall(i, function) {
			continue
		}
		count := 1
		for at, depth := i+2, 1; depth > 0 && at < len(s.tokens); at++ {
			switch text := s.tokens[at].text; {
			case text == "(":
				depth++
			case text == ")":
				depth--
			case text == "," && depth == 1:
				count++
			}
		}
		if count > 1 {
			counts = append(counts, count)
		}
	}
	return counts
}
