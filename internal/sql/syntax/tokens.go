package syntax

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// tokenPattern matches a token of SQLite's, or in its one group what lies between tokens.
var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		blank    = `[\s\x{feff}]+|--[^\n]*|/\*.*?(?:\*/|$)`
		quoted   = `[xX]?(?:'[^']*')+|(?:"[^"]*")+|\[[^\]]*\]|` + "(?:`[^`]*`)+"
		number   = `(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][-+]?\d+)?\w*`
		word     = `[:@?]?[\w$[:^ascii:]]+`
		operator = `->>?|\|\||<<|>>|<>|[<>=!]=`
	)
	return regexp.MustCompile(`(?s)(` + blank + `)|` + quoted + `|` + number + `|` + word + `|` + operator + `|.`)
})

// Tokens is a statement without its comments, and without the semicolons at its end.
type Tokens struct {
	text    string
	spans   [][2]int
	spelled []string // as Words, but strings keep their case
	// Words are the tokens in lower case.
	Words []string
}

// Split finds the tokens of any text.
func Split(text string) *Tokens {
	t := &Tokens{text: text}
	for _, match := range tokenPattern().FindAllStringSubmatchIndex(text, -1) {
		if match[2] >= 0 {
			continue
		}
		token := text[match[0]:match[1]]
		word := Fold(token)
		if token[0] != '\'' {
			token = word
		}
		t.spans, t.Words, t.spelled = append(t.spans, [2]int(match)), append(t.Words, word), append(t.spelled, token)
	}
	for len(t.Words) > 0 && t.Words[len(t.Words)-1] == ";" {
		t.Words = t.Words[:len(t.Words)-1]
	}
	return t
}

// parser is a place among tokens.
type parser struct {
	*Tokens
	at         int
	nodes      int
	subqueries int // in expressions, around the place
}

// word returns the token so far ahead, or "" beyond the last.
func (p *parser) word(ahead int) string {
	if at := p.at + ahead; at >= 0 && at < len(p.Words) {
		return p.Words[at]
	}
	return ""
}

func (p *parser) sees(words ...string) bool { return slices.Contains(words, p.word(0)) }

func (p *parser) node(form Form, operands ...*Node) *Node {
	p.nodes++
	return &Node{ID: p.nodes, Form: form, Parts: operands, Operands: slices.Clone(operands)}
}

// take adds the next token to n.
func (p *parser) take(n *Node) {
	n.Parts = append(n.Parts, &Node{Text: p.source(p.at, p.at+1)})
	p.at++
}

// accept takes the next token if it is one of words.
func (p *parser) accept(n *Node, words ...string) bool {
	seen := p.sees(words...)
	if seen {
		p.take(n)
	}
	return seen
}

// takeRest takes all up to the parenthesis that closes the one before the place, and that too.
func (p *parser) takeRest(n *Node) {
	for !p.accept(n, ")", "") {
		if p.accept(n, "(") {
			p.takeRest(n)
		} else {
			p.take(n)
		}
	}
}

// source returns tokens as they were written.
func (p *parser) source(start, end int) string {
	if end = min(end, len(p.Words)); start >= end {
		return ""
	}
	return p.text[p.spans[start][0]:p.spans[end-1][1]]
}

// Subscript finds the first of Spark's a[0] and m['k'], which SQLite takes for a column and its alias.
func (t *Tokens) Subscript() (name, element string, found bool) {
	for i := 1; i < len(t.Words); i++ {
		word, before, span := t.Words[i], t.Words[i-1], t.spans[i]
		if len(word) > 2 && word[0] == '[' && (isNumber(word[1:]) || word[1] == '\'') && span[0] == t.spans[i-1][1] && !strings.ContainsAny(before, "(,.=<>+-*/|") {
			return t.text[t.spans[i-1][0]:span[0]], t.text[span[0]+1 : span[1]-1], true
		}
	}
	return "", "", false
}

// ForSQLite returns the statement as it was written, but with CAST for Spark's TRY_CAST.
func (t *Tokens) ForSQLite() string {
	var text strings.Builder
	done := 0
	for i := 1; i < len(t.Words); i++ {
		if t.Words[i-1] == "try_cast" && t.Words[i] == "(" {
			text.WriteString(t.text[done:t.spans[i-1][0]])
			done = t.spans[i-1][0] + len("try_")
		}
	}
	return text.String() + t.text[done:]
}
