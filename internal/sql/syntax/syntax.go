// Package syntax finds the expressions in a SELECT statement of SQLite's, so that they can be rewritten.
// It is for statements that SQLite has accepted, and so reports no mistakes of its own.
package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// Form says what a node is.
type Form uint8

// The forms of node.
const (
	Other      Form = iota // a keyword, a punctuation mark, or an expression with no form of its own
	Literal                // a number with its sign, a string, a blob or NULL
	Name                   // of a column, which Op gives without its table
	Same                   // its one operand, in parentheses or with the collation Op
	Row                    // of values; one that a subquery gives has no operands
	Operator               // arithmetic, ||, one on bits, LIKE or its kin; Op is "neg" for a sign
	Comparison             // of the first operand with each other one; Op is "=", or "<" if their order matters
	Call                   // of the function Op, whose name is the first part
	Cast                   // or TRY_CAST, which is the first part, to the type Op
	Subquery               // whose one part with a Query is its statement
)

// Node is a token, or a run of them.
type Node struct {
	ID       int // the same in each parse of a statement
	Form     Form
	Op       string // in lower case
	Text     string // of a token
	Source   string // of an expression, as it was written
	Parts    []*Node
	Operands []*Node // among the parts, or inside them
	Query    *Query  // if the node is a SELECT statement

	IsCondition bool // its truth is asked for
	IsTruth     bool // it gives 1, 0 or null
	IsWindow    bool // it is a call with OVER

	before, after string
	spelled       []string
}

// SameAs reports whether two expressions were written alike, but for spaces and the case of their words.
func (n *Node) SameAs(other *Node) bool { return slices.Equal(n.spelled, other.spelled) }

// Query is a SELECT statement.
type Query struct {
	Selects []*Select // several in a compound
	// InExpression says that it lies in an expression of another, whose columns it may use.
	InExpression bool
	Limit        *Node
}

// Select is one SELECT of a Query, or its VALUES.
type Select struct {
	Columns []Column
	Keys    []*Node // of GROUP BY
	Having  *Node
	Order   []*Node // unless ORDER BY is for a compound
}

// Column is one of a result.
type Column struct {
	*Node
	Alias string // in lower case, or ""
}

// ColumnNamed returns the column whose number or alias a term of GROUP BY or ORDER BY is, or nil.
func (s *Select) ColumnNamed(term *Node) *Node {
	term = term.Bare()
	counted := true // no star has come
	for i, c := range s.Columns {
		if counted = counted && !c.IsStar(); counted && term.Source == strconv.Itoa(i+1) || term.Form == Name && len(term.Parts) == 1 && term.Op == c.Alias {
			return c.Node
		}
	}
	return nil
}

// Wrap puts text around a node, outside any that is there.
func (n *Node) Wrap(before, after string) {
	n.before, n.after = before+n.before, n.after+after
}

// IsWrapped reports whether text has been put around n.
func (n *Node) IsWrapped() bool { return n.before != "" }

// Bare returns what is inside any parentheses and collations.
func (n *Node) Bare() *Node {
	for n.Form == Same {
		n = n.Operands[0]
	}
	return n
}

// Walk visits n and all inside it, inner nodes first.
func (n *Node) Walk(visit func(*Node)) {
	for _, part := range n.Parts {
		part.Walk(visit)
	}
	visit(n)
}

// String returns the node as SQL, with what has been changed in it.
func (n *Node) String() string {
	var text strings.Builder
	n.write(&text)
	return text.String()
}

func (n *Node) write(text *strings.Builder) {
	text.WriteString(n.before)
	text.WriteString(n.Text)
	for i, part := range n.Parts {
		if i > 0 {
			text.WriteByte(' ')
		}
		part.write(text)
	}
	text.WriteString(n.after)
}

// Fold gives one spelling to names that SQLite takes for the same.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// Quote returns any text as a name.
func Quote(name string) string {
	return `"` + strings.NewReplacer(`"`, `""`, "\x00", "\ufffd").Replace(name) + `"`
}

// Unquote returns what a name or a string stands for.
func Unquote(token string) string {
	if len(token) < 2 || !strings.Contains("'\"`[", token[:1]) {
		return token
	}
	return strings.ReplaceAll(token[1:len(token)-1], token[len(token)-1:]+token[len(token)-1:], token[len(token)-1:])
}
