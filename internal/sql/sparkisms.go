package sql

import (
	"slices"
	"strings"

	"github.com/hfmt/hfmt/record"
)

// SQLite takes some of Spark's spellings without complaint, and means something else by them.
// They are translated here, or refused.

// mendSpellings sees to casts, where SQLite makes a number of any type that it does not
// know, and to a[0], which it takes for a with the name 0.
func (s *statement) mendSpellings() error {
	var inCast []bool // for each open parenthesis
	for i, t := range s.tokens[1:] {
		before := foldName(s.tokens[i].text)
		switch {
		case t.text == "(":
			inCast = append(inCast, before == "cast")
		case t.text == ")" && len(inCast) > 0:
			inCast = inCast[:len(inCast)-1]
		case before == "as" && len(inCast) > 0 && inCast[len(inCast)-1]:
			if err := mendCast(t); err != nil {
				return err
			}
		case t.blank == "" && len(t.text) > 2 && t.text[0] == '[' && strings.ContainsRune("0123456789'", rune(t.text[1])) && !strings.ContainsAny(before, "(,.=<>+-*/|"):
			return record.Errorf(record.ErrUsage, "%.40s%.40s is no element in SQLite; write %.40[1]s ->> %.40[3]s", s.tokens[i].text, t.text, t.text[1:len(t.text)-1])
		}
	}
	return nil
}

func mendCast(typ *token) error {
	wayOut := ""
	switch foldName(typ.text) {
	case "string":
		typ.text = "TEXT"
	case "binary":
		typ.text = "BLOB"
	case "long", "short", "byte":
		typ.text = "INTEGER"
	case "date", "time":
		wayOut = "write " + foldName(typ.text) + "(x)"
	case "timestamp", "timestamp_ntz", "timestamp_ltz", "datetime":
		wayOut = "write datetime(x)"
	case "boolean", "bool":
		wayOut = "write a comparison, such as x <> 0"
	case "decimal", "dec":
		wayOut = "cast to REAL"
	}
	if wayOut == "" {
		return nil
	}
	return record.Errorf(record.ErrUsage, "SQLite cannot cast to %s; %s, or give the column its type with --columns", typ.text, wayOut)
}

// spellTimestamps respells each literal that is compared with a column of timestamps as that column
// is spelled, since the two are compared as text. It reports whether any changed.
func (s *statement) spellTimestamps(tables []*table) (changed bool) {
	var tree record.Tree
	var cells cellMaker
	for i, t := range s.tokens {
		if len(t.text) < 2 || t.text[0] != '\'' || !s.namesTimestamps(s.comparedWith(i), tables) {
			continue
		}
		if cells.moment(tree.Value(tree.AddString(record.Plain, t.text[1:len(t.text)-1])), record.Timestamp) == nil {
			spelled := "'" + string(cells.buf) + "'"
			t.text, changed = spelled, changed || spelled != t.text
		}
	}
	return changed
}

// comparedWith returns the name on the other side of the comparison, BETWEEN or IN that the literal at i is in, or "".
func (s *statement) comparedWith(i int) string {
	text := func(at int) string {
		if at < 0 || at >= len(s.tokens) {
			return ""
		}
		return foldName(s.tokens[at].text)
	}
	compares := func(at int) bool { return slices.Contains([]string{"=", "<", ">", "!"}, text(at)) }
	at := i - 1
	switch {
	case text(i+1) == "|" || text(at) == "|":
		return ""
	case compares(i + 1):
		for at = i + 1; compares(at); {
			at++
		}
		if text(at+1) == "." {
			at += 2
		}
		return text(at)
	case compares(at):
		for compares(at) {
			at--
		}
		return text(at)
	case text(at) == "and":
		at -= 2
	default:
		for text(at) == "," && strings.HasPrefix(text(at-1), "'") {
			at -= 2
		}
		if text(at) == "(" {
			at--
		}
	}
	if text(at) != "between" && text(at) != "in" {
		return ""
	}
	if text(at-1) == "not" {
		at--
	}
	return text(at - 1)
}

// namesTimestamps reports whether a name can only mean a column of timestamps.
func (s *statement) namesTimestamps(name string, tables []*table) (found bool) {
	bare := func(text string) string { return foldName(strings.Trim(text, "\"`[]")) }
	name = bare(name)
	for _, t := range tables {
		for _, column := range t.columns {
			if foldName(column.name) == name {
				if found = column.typ.Kind == record.Timestamp; !found {
					return false
				}
			}
		}
	}
	for i, t := range s.tokens[1:] {
		if before := foldName(s.tokens[i].text); found && bare(t.text) == name && (before == "as" || before == ")") {
			return false // the query gives the name to something else
		}
	}
	return found
}
